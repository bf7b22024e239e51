// Gathers and scatters on CPU devices: one work-item per patch of the two innermost loops.
#pragma once

#include <opslib/opencl/kernels/packs.hpp>
#include <opslib/opencl/kernels/patches.hpp>
#include <opslib/opencl/kernels/picking.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl::cpu_pick {

// Constant steps let the compiler vectorise, and a constant length of tuple spares it a loop.
inline constexpr std::string_view source = R"CL(
#define PUT(place, x, given) (place) = converted(x, given, ACCUMULATES ? (place) : nothing)
#define EACH_ELEMENT(count)                                                       \
    SCALAR for (long x = 0; x < width; ++x) {                                     \
        const offsets here = at + (uint)x * STRIDES(across);                      \
        CHOOSE(nest + end, count, &here);                                         \
        if (SCATTERS && !valid[0]) continue;                                      \
        const pairs own = PAIRS_AT(table_offset + here.z);                        \
        PUT(SHIFTED_DST(0)[here.y], valid[0] ? SHIFTED_SRC(0)[(int)here.x] : zero, &own); \
    }
kernel void NAME(PATCH_ARGUMENTS, uint table_offset PICKING_ARGUMENTS CONVERTING_ARGUMENTS) {
    GET_NEST(end + members);
    FIND_PATCH;
    GET_TABLES;
    const IN zero = ZERO_ELEMENT;
    const OUT nothing = ZERO_ELEMENT;
    const long from = (int)across.src, to = across.dst;
    SCALAR for (uint y = 0; y < height; ++y) {
        const offsets at = origin + y * STRIDES(down);
        if (across.edge != 0) {
            if (members == 1) EACH_ELEMENT(1)
            else EACH_ELEMENT(members)
            continue;
        }
        CHOOSE(nest + end, members, &at);
        if (SCATTERS && !valid[0]) continue;
        global const IN* const in = SHIFTED_SRC(0) + (int)at.x;
        global OUT* const out = SHIFTED_DST(0) + at.y;
        if (valid[0] && from == 1 && to == 1 && across.table == 0) {
            const pairs shared = PAIRS_AT(table_offset + at.z);
#if CONVERSIONS
            VECTOR
#endif
            for (long x = 0; x < width; ++x) PUT(out[x], in[x], &shared);
            continue;
        }
        SCALAR for (long x = 0; x < width; ++x) {
            const pairs own = PAIRS_AT(table_offset + at.z + (uint)x * across.table);
            PUT(out[x * to], valid[0] ? in[x * from] : zero, &own);
        }
    }
}
)CL";

inline void prepare(launch& task, const device_limits&) {
    constexpr index_t patch_bytes = index_t{16} * 1024;
    constexpr index_t most_indices = 8192;  // Rusticl 22.3 bounds the turns of a work-item's loops
    const piece& work = task.work;
    const index_t volume =
        std::min(patch_bytes / work.read_size(), most_indices / as_index(work.indices.axes.size()));
    describe_patches(task, 0, 1, volume, volume);
    task.set({work.table_offset});
    add_chosen_axes(task);
}

inline constexpr kernel entry{"cpu_pick",
                              {pack_source, patch_source, picking_source, source},
                              made_for::cpus,
                              suits_any,
                              prepare};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl::cpu_pick
