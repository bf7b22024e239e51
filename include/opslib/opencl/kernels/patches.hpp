// For CPU devices, where a work-item is best given a patch of two loops to go through by itself.
#pragma once

#include <opslib/opencl/kernels/loop_order.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Also of the loop after the last, which stands in where a piece has only one.
constexpr index_t extent_at(const piece& work, std::size_t position) {
    return position < work.loops.size() ? work.loops[position].extent : 1;
}

// Gives a launch the loops and the settings that PATCH_ARGUMENTS names. A patch has up to `widest`
// indices of the loop at `across`, and up to `volume` in all.
constexpr void describe_patches(launch& task, std::size_t across, std::size_t down, index_t widest,
                                index_t volume) {
    const piece& work = task.work;
    const index_t width = std::min(extent_at(work, across), widest);
    const index_t height = std::min(extent_at(work, down), volume / width);
    const index_t columns = divide_up(extent_at(work, across), width);
    const index_t bands = divide_up(extent_at(work, down), height);
    task.add_own_loop(across);
    if (down < work.loops.size())
        task.add_own_loop(down);
    else
        task.add_loop({1, 0, 0});
    task.add_loop({columns, 0, 0});
    task.add_loop({bands, 0, 0});
    task.groups = columns * bands;
    for (std::size_t i = 0; i < work.loops.size(); ++i) {
        if (i == across || i == down) continue;
        task.add_own_loop(i);
        task.groups *= work.loops[i].extent;
    }
    task.set({task.loop_count, width, height});
}

// The innermost loop of each side. The destination's comes first, unless it is short.
constexpr std::pair<std::size_t, std::size_t> innermost_pair(const piece& work) {
    const std::size_t partner = partner_of_innermost(work);
    const index_t extent = work.loops[0].extent;
    if (extent < 8 && extent * work.element < 64 && extent_at(work, partner) > extent)
        return {partner, 0};
    return {0, partner};
}

inline constexpr std::string_view patch_source = R"CL(
#define PATCH_ARGUMENTS COMMON_ARGUMENTS, uint end, uint full_width, uint full_height

// The work-item's patch: `width` indices of `across` and `height` of `down`, from `origin` on.
#define FIND_PATCH                                              \
    const loop across = nest[0], down = nest[1];                \
    uint outer = GROUP;                                         \
    const uint left = take_digit(&outer, nest[2]) * full_width; \
    const uint top = take_digit(&outer, nest[3]) * full_height; \
    const long width = min(full_width, across.extent - left);   \
    const long height = min(full_height, down.extent - top);    \
    const offsets origin =                                      \
        left * STRIDES(across) + top * STRIDES(down) + locate_all(nest, 4, end, outer)

// Left to itself, the compiler would unroll every loop, and take several times as long to build.
#if ON_KNOWN_CPU
#define SCALAR _Pragma("clang loop vectorize(disable) interleave(disable) unroll(disable)")
#define BY_FOURS _Pragma("clang loop vectorize(disable) interleave(disable) unroll_count(4)")
#define VECTOR _Pragma("clang loop vectorize_width(8) interleave(disable) unroll(disable)")
#define WIDE_VECTOR _Pragma("clang loop vectorize_width(16) interleave(disable) unroll(disable)")
#define PREFETCH(place) __builtin_prefetch((void*)(size_t)(place))
#else
#define SCALAR
#define BY_FOURS
#define VECTOR
#define WIDE_VECTOR
#define PREFETCH(place)
#endif
)CL";

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
