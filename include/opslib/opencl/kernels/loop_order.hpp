// Questions about the order of a piece's loops, which several kernels ask.
#pragma once

#include <opslib/lower/odometer.hpp>
#include <opslib/lower/simplify.hpp>
#include <opslib/opencl/launch.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Positions in a list of loops.
using loop_order = inline_list<std::size_t, max_piece_loops>;

constexpr loop_order destination_order(list_view<const loop> loops) {
    loop_order order;
    for (std::size_t i = 0; i < loops.size(); ++i) order.push_back(i);
    return order;
}

// A loop that rereads the same words comes last.
constexpr loop_order source_order(list_view<const loop> loops) {
    const auto key = [&](std::size_t i) {
        return loops[i].src == 0 ? max_index : magnitude(loops[i].src);
    };
    loop_order order = destination_order(loops);
    sort_loops(order.begin(), order.end(), key);
    return order;
}

// How many words lie together on both sides.
constexpr index_t shared_run(const piece& work) {
    const loop& inner = work.loops[0];
    return inner.src == work.element && inner.dst == work.element ? inner.extent : 1;
}

constexpr list_view<const loop> loops_around_run(const piece& work) {
    return list_view<const loop>(work.loops).from(shared_run(work) > 1 ? 1 : 0);
}

// Whether the two sides run along different loops.
constexpr bool transposes(list_view<const loop> loops) {
    return loops.size() > 1 && source_order(loops)[0] != 0;
}

// The position of the source's innermost loop, or 1 if that is the destination's too.
constexpr std::size_t partner_of_innermost(const piece& work) {
    return std::max<std::size_t>(source_order(work.loops)[0], 1);
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
