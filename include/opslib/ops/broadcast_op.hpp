#pragma once

#include <opslib/core/op.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

// Puts axes of extent 1 in front of a window's, until it has `rank` of them.
constexpr void raise_rank(window& view, std::size_t rank) {
    if (rank > view.axes.size())
        add_unit_axes((axis_set{1} << (rank - view.axes.size())) - 1, view);
}

// With `two_way`, the target is broadcast to the tensor too.
constexpr status broadcast_window(const shape& target, bool two_way, window& view) {
    if (const status valid = check_shape(target); !valid) return with_text(valid, "target");
    const std::size_t rank = view.axes.size();
    if (!two_way && target.rank() < rank)
        return {errc::invalid_argument, "the target has {} axes, but the tensor has {}",
                target.rank(), rank};
    raise_rank(view, target.rank());
    for (std::size_t back = 1; back <= target.rank(); ++back) {
        window_axis& axis = view.axes[view.axes.size() - back];
        const index_t wanted = target[target.rank() - back];
        if (wanted == axis.extent || (two_way && wanted == 1)) continue;
        if (axis.extent == 1)
            axis = {wanted, 1, no_axis};
        else if (axis.extent == unknown)
            axis.extent = wanted;
        else if (wanted != unknown)
            return {errc::invalid_argument,
                    "axis {} has extent {}, which is neither 1 nor the target's {}", rank - back,
                    axis.extent, wanted};
    }
    return {};
}

}  // namespace detail::inline OPSLIB_ISA

/// Repeats a tensor to a target shape, as NumPy's `broadcast_to` does: the last axes are matched,
/// and each extent must be 1 or the target's.
class broadcast_op : public detail::built_in_op<broadcast_op> {
public:
    static constexpr std::string_view name = "broadcast";

    OPSLIB_INLINE constexpr explicit broadcast_op(const shape& target) : target_(target) {}
    OPSLIB_INLINE constexpr explicit broadcast_op(std::initializer_list<detail::integer> target)
        : target_(target) {}
    OPSLIB_COPYABLE(broadcast_op);

    /// ONNX Expand, in which the target may have fewer axes, and its 1s keep the input's extents.
    OPSLIB_INLINE static constexpr broadcast_op from_onnx(const shape& target) {
        broadcast_op made(target);
        made.two_way_ = true;
        return made;
    }

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const {
        return detail::spliced({name, two_way_ ? "::from_onnx" : "", to_string(target_)});
    }
    OPSLIB_INLINE constexpr status map_source(detail::window& view) const {
        return detail::broadcast_window(target_, two_way_, view);
    }

    shape target_;
    bool two_way_ = false;
};

}  // namespace opslib
