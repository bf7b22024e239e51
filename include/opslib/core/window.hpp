// The index map of a chain of built-in ops. Each op edits a window, which starts as a whole tensor.
#pragma once

#include <opslib/core/shape.hpp>

namespace opslib::detail {

inline constexpr std::size_t no_axis = max_rank;

// Index i of this axis is index `origin[source] + i * step` of axis `source` of the tensor.
struct window_axis {
    index_t extent;
    index_t step;
    std::size_t source;  // `no_axis` for a new axis, whose extent is 1 or 0
};

inline namespace OPSLIB_ISA {

struct window {
    inline_list<window_axis, max_rank> axes;
    inline_list<index_t, max_rank> origin;  // per axis of the tensor; `unknown` until it is known
    bool unbound = false;                   // a deferred bound has no value yet

    OPSLIB_INLINE constexpr void cover(const shape& whole) {
        resize(axes, whole.size());
        resize(origin, whole.size());
        for (std::size_t axis = 0; axis < whole.size(); ++axis) {
            axes[axis] = {whole[axis], 1, axis};
            origin[axis] = whole[axis] == unknown ? unknown : 0;
        }
    }

    constexpr shape extents() const {
        shape all;
        for (const window_axis& axis : axes) all.push_back(axis.extent);
        return all;
    }
};

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
