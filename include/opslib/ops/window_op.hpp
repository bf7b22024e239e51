#pragma once

#include <opslib/core/op.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

// Both axes of the result come from the same axis of the tensor.
constexpr status unfold_window(index_t given_axis, integer size, index_t step, window& view) {
    std::size_t position = 0;
    if (const status found = find_axis(given_axis, view.axes.size(), position); !found)
        return found;
    if (size.saturated) return {errc::overflow, "the size overflows a 64-bit index"};
    if (size.value < 1 || step < 1)
        return {errc::invalid_argument,
                "the size is {} and the step is {}, but both must be positive", size.value, step};
    if (view.axes.size() == max_rank)
        return {errc::invalid_argument, "the result has {} axes, but the most is {}", max_rank + 1,
                max_rank};
    window_axis& axis = view.axes[position];
    if (axis.extent != unknown && axis.extent < size.value)
        return {errc::invalid_argument, "axis {} has extent {}, which is less than the size {}",
                position, axis.extent, size.value};
    view.axes.push_back({size.value, axis.step, axis.source});
    if (axis.extent == unknown) return {};
    axis.extent = (axis.extent - size.value) / step + 1;
    // With two windows or more, the step is smaller than the tensor and cannot overflow.
    if (axis.extent > 1) axis.step *= step;
    return {};
}

}  // namespace detail::inline OPSLIB_ISA

/// Takes `size` elements of an axis at every `step`, as PyTorch's `unfold` does. The axis then
/// counts these windows, and a new last axis runs along each. Elements after the last whole window
/// are left out.
class window_op : public detail::built_in_op<window_op> {
public:
    static constexpr std::string_view name = "window";

    OPSLIB_INLINE constexpr window_op(detail::integer axis, detail::integer size,
                                      detail::integer step)
        : axis_(axis.value), size_(size), step_(step.value) {}
    OPSLIB_COPYABLE(window_op);

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const {
        return detail::spliced({name, "(axis ", std::to_string(axis_), ", size ",
                                std::to_string(size_.value), ", step ", std::to_string(step_),
                                ")"});
    }
    OPSLIB_INLINE constexpr status map_source(detail::window& view) const {
        return detail::unfold_window(axis_, size_, step_, view);
    }

    index_t axis_;
    detail::integer size_;
    index_t step_;
};

}  // namespace opslib
