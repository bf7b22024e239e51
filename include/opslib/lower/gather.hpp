// The tasks of a gather. As offsets are a sum over axes, every slice is the first one with both
// pointers shifted.
#pragma once

#include <opslib/call/gather.hpp>
#include <opslib/lower/linear.hpp>
#include <opslib/lower/task.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Moves index 0 of the axis to the place of the first index.
inline transfer first_slice(const pipeline& whole) {
    transfer slice = whole;
    slice.count /= whole.indices.count;
    slice.clears_padding = false;
    erase(slice.from.axes, whole.axis);
    for (std::size_t i = 0; i < whole.indices.axes.size(); ++i) erase(slice.to.axes, whole.axis);
    return slice;
}

// From slice to slice, with `src` stepping through the indices. Not simplified, and right only if
// `has_linear_indices`.
inline nest index_nest(const pipeline& whole) {
    nest walk;
    for (std::size_t i = whole.indices.axes.size(); i-- > 0;)
        if (const index_t extent = whole.indices.axes[i].extent; extent != 1)
            walk.loops.push_back({extent, whole.indices.offset(i, 1) * whole.index_size,
                                  whole.dst.offset(whole.axis + i, 1) * whole.element_size});
    return walk;
}

inline bool has_linear_indices(const pipeline& whole) {
    for (std::size_t i = 0; i < whole.indices.axes.size(); ++i)
        if (whole.indices.axes[i].extent != 1 &&
            (whole.indices.block_extent(i) != 1 || whole.dst.block_extent(whole.axis + i) != 1))
            return false;
    return true;
}

// A `lowering`.
OPSLIB_PLANNING inline bool lower_gather(const pipeline& whole, task_budget budget,
                                         task_sink emit) {
    const transfer slice = first_slice(whole);
    index_t count = 0;
    const auto fits = [&](const nest&) { return ++count <= budget.nests; };
    if (whole.src.count == 0 || budget.nests == 0 || (slice.has_blocks() && !lower(slice, fits)))
        return emit_per_element(whole, budget, false, emit);
    lower(slice, [&](const nest& work) {
        emit({action::pick, whole, work});
        return true;
    });
    return false;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
