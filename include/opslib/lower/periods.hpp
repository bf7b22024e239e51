// Finding the axes along which a pipeline's result repeats itself, as after `tile_op`.
#pragma once

#include <opslib/lower/regions.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// For each axis of a tensor, a distance at which its elements are equal. 0 if none is known.
using period_list = inline_list<index_t, max_rank>;

// The fewest steps that make whole periods.
inline index_t steps_for(index_t period, index_t step) {
    return period == 0 ? 0 : period / common_divisor(period, magnitude(step));
}

inline period_list periods_after(const window& view, const period_list& before) {
    period_list after;
    for (const window_axis& axis : view.axes)
        after.push_back(axis.source == no_axis ? 1 : steps_for(before[axis.source], axis.step));
    return after;
}

// Of each group, only the outermost axis keeps its period.
inline period_list periods_after_reshape(const step& reshape, const period_list& before) {
    period_list after;
    while (after.size() < reshape.out.size()) after.push_back(0);
    for (reshape_group group; group.advance(reshape);) {
        std::size_t in = group.first_in, out = group.first_out;
        if (group.count == 1) continue;
        while (reshape.in[in] == 1) ++in;
        while (reshape.out[out] == 1) ++out;
        if (before[in] >= reshape.in[in]) continue;
        after[out] =
            steps_for(before[in] * (group.count / reshape.in[in]), group.count / reshape.out[out]);
    }
    return after;
}

inline period_list periods_after(const step& next, period_list periods) {
    if (next.kind == step_kind::reshape) return periods_after_reshape(next, periods);
    for (std::size_t axis = 0; axis < next.in.size(); ++axis) {
        const index_t extent = next.in[axis];
        index_t& period = periods[axis];
        if (next.kind == step_kind::repeat)
            period = period < extent ? period * copies_along(next, axis) : 0;
        else if (axis == next.axis || (next.out[axis] != extent && next.mode != pad_mode::wrap))
            period = 0;
        else if (next.out[axis] != extent && (period == 0 || extent % period != 0))
            period = extent;
    }
    return periods;
}

// Leaves one period of each such axis, and adds a broadcast axis for its copies. A piece of the
// result can then be made once for all of them. No tensor on the way may be empty.
OPSLIB_PLANNING inline void fold_periods(pipeline& whole) {
    constexpr index_t least_bytes = 1024;  // a shorter period is not worth folding
    period_list periods;
    while (periods.size() < whole.from.origin.size()) periods.push_back(0);
    periods = periods_after(whole.from, periods);
    for (const step& next : whole.steps)
        periods = periods_after(next.after, periods_after(next, periods));

    window& last = whole.steps.back().after;
    for (std::size_t axis = 0; axis < periods.size() && last.axes.size() < max_rank; ++axis) {
        const index_t period = periods[axis];
        const auto [extent, step, written] = whole.to.axes[axis];
        if (period == 0 || period >= extent || extent % period != 0 ||
            last.axes[axis].source == no_axis || whole.dst.block_extent(written) != 1 ||
            magnitude(period * step * whole.dst.axes[written].stride) * whole.output_size <
                least_bytes)
            continue;
        last.axes[axis].extent = whole.to.axes[axis].extent = period;
        last.axes.push_back({extent / period, 0, no_axis});
        whole.to.axes.push_back({extent / period, period * step, written});
    }
}

// Whether `fold_periods` added an axis of the destination's window.
inline bool is_copies(const window& to, std::size_t axis) {
    for (std::size_t earlier = 0; earlier < axis; ++earlier)
        if (to.axes[earlier].source == to.axes[axis].source) return true;
    return false;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
