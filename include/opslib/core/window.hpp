// The index map of a chain of linear ops. Each op edits a window, which starts as a whole tensor.
#pragma once

#include <opslib/core/shape.hpp>

namespace opslib::detail {

inline constexpr std::size_t no_axis = max_rank;

// Index i of this axis is index `origin[source] + i * step` of axis `source` of the tensor. Several
// axes may have the same source, as after `window_op`, and their steps then add up.
struct window_axis {
    index_t extent;
    index_t step;
    std::size_t source;  // `no_axis` for a new or a broadcast axis
};

struct window {
    inline_list<window_axis, max_rank> axes;
    inline_list<index_t, max_rank> origin;  // per axis of the tensor; `unknown` until it is known
    bool is_sketch = false;  // never runs, so extents may be `unknown` and bounds deferred

    OPSLIB_INLINE constexpr window() = default;
    OPSLIB_COPYABLE(window);

    OPSLIB_INLINE void fields(auto& visit) { visit(axes, origin, is_sketch); }

    OPSLIB_INLINE constexpr void cover(const shape& whole) {
        resize(axes, whole.size());
        resize(origin, whole.size());
        for (std::size_t axis = 0; axis < whole.size(); ++axis) {
            axes[axis] = {whole[axis], 1, axis};
            origin[axis] = whole[axis] == unknown ? unknown : 0;
        }
    }

    OPSLIB_INLINE constexpr shape extents() const {
        shape all;
        for (const window_axis& axis : axes) all.push_back(axis.extent);
        return all;
    }
};

struct pipeline;

// What the ops that are not linear edit. Each records a step, and starts a new window on its
// result.
struct trace : window {
    pipeline* call = nullptr;  // null when only the shape is wanted
    // An op fails with these, if they are not null, and so gives them its name and its place in a
    // chain: any op that converts, and the one that would record the step at `refused_step`.
    const status* on_conversion = nullptr;
    const status* on_step = nullptr;
    std::size_t refused_step = 0;

    OPSLIB_INLINE constexpr trace() = default;
    OPSLIB_COPYABLE(trace);
};

inline namespace OPSLIB_ISA {

// An axis number, which may count from the end, as a position.
constexpr status find_axis(index_t given, std::size_t rank, std::size_t& position) {
    if (given < -as_index(rank) || given >= as_index(rank))
        return {errc::invalid_argument, "axis {} is out of range for rank {}", given, rank};
    position = as_size(given < 0 ? given + as_index(rank) : given);
    return {};
}

// Bit i stands for axis i.
using axis_set = std::uint64_t;

// The same for a list, in which no axis may be twice.
constexpr status find_axes(const axes& named, std::size_t rank, axis_set& found) {
    if (given_size(named) > max_rank)
        return {errc::invalid_argument, "{} axes are listed, but the tensor has {}",
                given_size(named), rank};
    for (const index_t given : named) {
        std::size_t position = 0;
        if (const status valid = find_axis(given, rank, position); !valid) return valid;
        if (found >> position & 1U)
            return {errc::invalid_argument, "axis {} is listed twice", position};
        found |= axis_set{1} << position;
    }
    return {};
}

// Leaves only their index 0.
constexpr void drop_axes(axis_set dropped, window& view) {
    for (std::size_t axis = view.axes.size(); axis-- > 0;)
        if (dropped >> axis & 1U) erase(view.axes, axis);
}

// `added` has their places in the result.
constexpr void add_unit_axes(axis_set added, window& view) {
    const auto before = view.axes;
    view.axes.clear();
    for (std::size_t next = 0; added != 0 || next < before.size(); added >>= 1)
        view.axes.push_back(added & 1U ? window_axis{1, 1, no_axis} : before[next++]);
}

// Whether two of its axes move along the same one of the tensor.
constexpr bool slides(const window& view) {
    axis_set seen = 0;
    for (const window_axis& axis : view.axes) {
        if (axis.source == no_axis || axis.extent == 1) continue;
        if (seen >> axis.source & 1U) return true;
        seen |= axis_set{1} << axis.source;
    }
    return false;
}

// Makes index `start` of one of a window's axes its first.
constexpr void move_origin(window& view, const window_axis& axis, index_t start) {
    if (axis.source == no_axis) return;
    index_t& origin = view.origin[axis.source];
    origin = origin == unknown || start == unknown ? unknown : origin + start * axis.step;
}

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
