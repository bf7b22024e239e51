#pragma once

#include <opslib/core/op.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

constexpr status flip_window(const axes& named, window& view) {
    axis_set flipped = 0;
    if (const status found = find_axes(named, view.axes.size(), flipped); !found) return found;
    for (std::size_t position = 0; position < view.axes.size(); ++position) {
        window_axis& axis = view.axes[position];
        if (!(flipped >> position & 1U) || axis.extent == 0) continue;
        move_origin(view, axis, axis.extent == unknown ? unknown : axis.extent - 1);
        axis.step = -axis.step;
    }
    return {};
}

}  // namespace detail::inline OPSLIB_ISA

/// Reverses the listed axes, as NumPy's `flip` does. Negative axes count from the end.
class flip_op : public detail::built_in_op<flip_op> {
public:
    static constexpr std::string_view name = "flip";

    OPSLIB_INLINE constexpr explicit flip_op(const axes& on_axes) : axes_(on_axes) {}
    OPSLIB_INLINE constexpr explicit flip_op(std::initializer_list<detail::integer> on_axes)
        : axes_(on_axes) {}
    template <detail::whole_number Axis>
    OPSLIB_INLINE constexpr explicit flip_op(Axis axis) : axes_{axis} {}
    OPSLIB_COPYABLE(flip_op);

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const { return detail::spliced({name, to_string(axes_)}); }
    OPSLIB_INLINE constexpr status map_source(detail::window& view) const {
        return detail::flip_window(axes_, view);
    }

    axes axes_;
};

}  // namespace opslib
