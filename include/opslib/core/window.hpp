// The index map of a chain of linear ops. Each op edits a window, which starts as a whole tensor.
#pragma once

#include <opslib/core/shape.hpp>

namespace opslib::detail {

inline constexpr std::size_t no_axis = max_rank;

// Index i of this axis is index `origin[source] + i * step` of axis `source` of the tensor.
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

// Makes index `start` of one of a window's axes its first.
constexpr void move_origin(window& view, const window_axis& axis, index_t start) {
    if (axis.source == no_axis) return;
    index_t& origin = view.origin[axis.source];
    origin = origin == unknown || start == unknown ? unknown : origin + start * axis.step;
}

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
