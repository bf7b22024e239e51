// Gathers and scatters on CPU devices: one work-item per patch of the two innermost loops.
#pragma once

#include <opslib/opencl/kernels/packs.hpp>
#include <opslib/opencl/kernels/patches.hpp>
#include <opslib/opencl/kernels/picking.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl::cpu_pick {

// Constant steps let the compiler vectorise, and a constant length of tuple spares it a loop.
inline constexpr std::string_view source = R"CL(
#define PUT(place, x, given) (place) = converted(x, given, ACCUMULATES ? (place) : nothing)
#define EACH_ELEMENT(count)                                                     \
    SCALAR for (long x = 0; x < width; ++x) {                                   \
        offsets tuple = 0;                                                      \
        tuple.w = at.w + (uint)x * across.edge;                                 \
        CHOOSE(nest + end, count, &tuple);                                      \
        const pairs own = PAIRS_AT(first_pair + (uint)x * across.table);        \
        global OUT* const place = SHIFTED_DST(0) + at.y + x * to;               \
        if (valid[0]) PUT(*place, SHIFTED_SRC(0)[(int)at.x + x * from], &own);  \
        else if (!SCATTERS) PUT(*place, zero, &own);                            \
    }
kernel void NAME(PATCH_ARGUMENTS, uint table_offset PICKING_ARGUMENTS CONVERTING_ARGUMENTS) {
    GET_NEST(end + members);
    FIND_PATCH;
    GET_TABLES;
    const IN zero = ZERO_ELEMENT;
    const OUT nothing = ZERO_ELEMENT;
    const long from = (int)across.src, to = across.dst;
#if ON_KNOWN_CPU
    // What the processor cannot guess, and would wait for: a row's claim, or the start of a row.
    const bool looks_ahead =
        across.edge == 0 && down.edge != 0 && (SCATTERS ? has_claims : from == 1);
    SCALAR for (uint y = 0; y < height && looks_ahead; ++y) {
        const offsets at = origin + y * STRIDES(down);
        FOLLOW_TUPLES(nest + end, members, &at);
        if (!valid[0]) continue;
        if (SCATTERS) PREFETCH(claims + slice[0]);
        else SCALAR for (long i = 0; i < min(width * IN_BYTES, 512L); i += 64)
            PREFETCH((global const uchar*)(SHIFTED_SRC(0) + (int)at.x) + i);
    }
#endif
    SCALAR for (uint y = 0; y < height; ++y) {
        const offsets at = origin + y * STRIDES(down);
        const uint first_pair = table_offset + at.z;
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
            const pairs shared = PAIRS_AT(first_pair);
#if CONVERSIONS
            WIDE_VECTOR
#endif
            for (long x = 0; x < width; ++x) PUT(out[x], in[x], &shared);
            continue;
        }
        SCALAR for (long x = 0; x < width; ++x) {
            const pairs own = PAIRS_AT(first_pair + (uint)x * across.table);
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

inline constexpr kernel gathering_entry{"cpu_gather",
                                        {pack_source, patch_source, picking_source, source},
                                        made_for::cpus,
                                        suits_any,
                                        prepare};
inline constexpr kernel scattering_entry{"cpu_scatter", gathering_entry.sources,
                                         gathering_entry.devices, suits_any, prepare};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl::cpu_pick
