// Moving on CPU devices: one work-item per patch of two loops, the innermost of each side.
#pragma once

#include <opslib/opencl/kernels/patches.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl::cpu_rows {

// Constant steps let the compiler vectorise.
inline constexpr std::string_view source = R"CL(
#define EACH_WORD(to, value)                         \
    for (uint y = 0; y < height; ++y) {              \
        global const WORD* in = SRC + (int)at.x;     \
        global WORD* out = DST + at.y;               \
        for (long x = 0; x < width; ++x) out[to] = value; \
        at += (uint2)(down.src, down.dst);           \
    }
kernel void NAME(PATCH_ARGUMENTS, uint zeros) {
    GET_NEST(end);
    FIND_PATCH;
    uint2 at = origin.xy;
    const long from = (int)across.src, to = across.dst;
    if (zeros) EACH_WORD(x * to, 0)
    else if (to == 1 && from == 1) EACH_WORD(x, in[x])
    else if (to == 1 && from == 0) EACH_WORD(x, in[0])
    else if (to == 1 && from == -1) EACH_WORD(x, in[-x])
    else if (to == 1 && from == 2) EACH_WORD(x, in[2 * x])
    else if (to == 1 && from == 3) EACH_WORD(x, in[3 * x])
    else if (to == 1 && from == 4) EACH_WORD(x, in[4 * x])
    else EACH_WORD(x * to, in[x * from])
}
)CL";

inline void prepare(launch& task, const device_limits&) {
    constexpr index_t patch_bytes = index_t{16} * 1024;
    const piece& work = task.work;
    const auto [across, down] = innermost_pair(work);
    // A short loop stays whole, so that its cache lines are visited by one work-item.
    const index_t words = patch_bytes / work.element;
    const index_t rows = extent_at(work, down);
    describe_patches(task, across, down, words / (rows < 8 ? rows : 1), words);
    task.set({+work.writes_zeros});
}

inline constexpr kernel entry{
    "cpu_rows", {patch_source, source}, made_for::cpus, suits_any, prepare};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl::cpu_rows
