// The points of a pipeline at which a stage may end, on any device.
#pragma once

#include <opslib/lower/regions.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline bool can_have_stages(const pipeline& whole) {
    for (const step& each : whole.steps)
        if (each.in.count() == 0) return false;
    return whole.count != 0 && !whole.steps.empty() && !whole.scaling && !has_nibbles(whole);
}

inline bool keeps_order(const window& view) {
    std::size_t next = 0;
    for (const window_axis& axis : view.axes)
        if (axis.source != no_axis &&
            (axis.source < std::exchange(next, axis.source) || axis.step != 1))
            return false;
    return true;
}

inline bool is_whole(const window& view, const shape& extents) {
    if (view.axes.size() != extents.size()) return false;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        const auto [extent, step, source] = view.axes[axis];
        if (extent != extents[axis] || (extent != 1 && (source != axis || step != 1))) return false;
    }
    return true;
}

// Whether the result takes enough of a region on the way for a stage to make all of it.
inline bool is_worth_making(const pipeline& whole, const region& part) {
    return part.count() / 64 <= whole.count;
}

// Whether a cut leaves work on both sides, and no stage that only copies. `at` has the region of
// each point.
inline bool divides_work(const pipeline& whole, const region* at, std::size_t point) {
    const std::size_t k = point / 2;
    const window& view = window_at(whole, k);
    const bool changes = !is_whole(view, k == 0 ? whole.src.extents() : whole.steps[k - 1].out);
    if (point % 2 == 1) {
        // A buffer holds only what is needed, so such a window leaves it as it is.
        const bool only_crops = at[point].count() == at[point - 1].count() && keeps_order(view);
        return changes && !(k != 0 && only_crops && divides_work(whole, at, point - 1));
    }
    const step& before = whole.steps[k - 1];
    return before.kind != step_kind::reshape && before.rule.kind != formula::accumulate &&
           (changes || k < whole.steps.size());
}

}  // namespace opslib::detail::inline OPSLIB_ISA
