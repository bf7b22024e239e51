// For CPU devices, where a work-item is best given a block and plain loops: a block of two loops,
// the innermost of each side.
#pragma once

#include <opslib/opencl/kernels/loop_order.hpp>
#include <opslib/plan/simplify.hpp>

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
kernel void NAME(cpu_rows)(COMMON_ARGUMENTS, uint end, uint full_width, uint full_height,
                           uint zeros) {
    GET_NEST(end);
    const loop across = nest[0], down = nest[1];
    uint outer = GROUP;
    const uint left = take_digit(&outer, nest[2]) * full_width;
    const uint top = take_digit(&outer, nest[3]) * full_height;
    const uint width = min(full_width, across.extent - left);
    const uint height = min(full_height, down.extent - top);
    uint2 at = left * (uint2)(across.src, across.dst) + top * (uint2)(down.src, down.dst) +
               locate(nest, 4, end, outer);

    const long from = (int)across.src, to = across.dst;
    if (zeros) EACH_WORD(x * to, 0)
    else if (to == 1 && from == 1) EACH_WORD(x, in[x])
    else if (to == 1 && from == -1) EACH_WORD(x, in[-x])
    else if (to == 1 && from == 2) EACH_WORD(x, in[2 * x])
    else if (to == 1 && from == 3) EACH_WORD(x, in[3 * x])
    else if (to == 1 && from == 4) EACH_WORD(x, in[4 * x])
    else EACH_WORD(x * to, in[x * from])
}
#undef EACH_WORD
)CL";

inline fit rate(const piece&, const device_limits& limits) {
    return limits.is_cpu ? fit::good : fit::poor;
}

inline void prepare(launch& task, const device_limits&) {
    constexpr index_t block_bytes = index_t{16} * 1024;
    const piece& work = task.work;
    loop_list loops = work.loops;
    if (loops.size() == 1) loops.push_back({1, 0, 0});
    bring_forward(loops, partner_of_innermost(work), 1);
    const std::span<const loop> outer = std::span(loops).subspan(2);
    loop across = loops[0];
    loop down = loops[1];
    if (across.extent < 8 && across.extent * work.element < 64 && down.extent > across.extent)
        std::swap(across, down);

    // A short loop stays whole, so that its cache lines are visited by one work-item.
    const index_t words = block_bytes / work.element;
    const index_t width = std::min(across.extent, words / (down.extent < 8 ? down.extent : 1));
    const index_t height = std::min(down.extent, words / width);
    const index_t columns = divide_up(across.extent, width);
    const index_t bands = divide_up(down.extent, height);
    for (const loop& level : {across, down, loop{columns, 0, 0}, loop{bands, 0, 0}})
        task.add_loop(level);
    task.set({task.add_loops(outer), width, height, +work.writes_zeros});
    task.groups = columns * bands * count_of(outer);
}

inline constexpr kernel entry{"cpu_rows", source, false, rate, prepare};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl::cpu_rows
