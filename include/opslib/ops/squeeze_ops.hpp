#pragma once

#include <opslib/core/op.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

constexpr status squeeze_window(const axes& named, window& view) {
    axis_set dropped = 0;
    if (const status found = find_axes(named, view.axes.size(), dropped); !found) return found;
    for (std::size_t axis = 0; axis < view.axes.size(); ++axis) {
        const index_t extent = view.axes[axis].extent;
        if (named.empty() && extent == unknown)
            return {errc::not_known, "the extent of axis {} is not known: list the axes to drop",
                    axis};
        if (named.empty() && extent == 1) dropped |= axis_set{1} << axis;
        if ((dropped >> axis & 1U) && extent != 1 && extent != unknown)
            return {errc::invalid_argument, "axis {} has extent {}, not 1", axis, extent};
    }
    drop_axes(dropped, view);
    return {};
}

constexpr status unsqueeze_window(const axes& named, window& view) {
    const std::size_t rank = view.axes.size() + given_size(named);
    if (rank > max_rank)
        return {errc::invalid_argument, "the result has {} axes, but the most is {}", rank,
                max_rank};
    axis_set added = 0;
    if (const status found = find_axes(named, rank, added); !found) return found;
    add_unit_axes(added, view);
    return {};
}

}  // namespace detail::inline OPSLIB_ISA

/// Drops the listed axes, which must have extent 1, as ONNX Squeeze does. Without any, it drops all
/// that have.
class squeeze_op : public detail::built_in_op<squeeze_op> {
public:
    static constexpr std::string_view name = "squeeze";

    OPSLIB_INLINE constexpr squeeze_op() = default;
    OPSLIB_INLINE constexpr explicit squeeze_op(const axes& on_axes) : axes_(on_axes) {}
    OPSLIB_INLINE constexpr explicit squeeze_op(std::initializer_list<detail::integer> on_axes)
        : axes_(on_axes) {}
    template <detail::whole_number Axis>
    OPSLIB_INLINE constexpr explicit squeeze_op(Axis axis) : axes_{axis} {}
    OPSLIB_COPYABLE(squeeze_op);

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const { return detail::spliced({name, to_string(axes_)}); }
    OPSLIB_INLINE constexpr status map_source(detail::window& view) const {
        return detail::squeeze_window(axes_, view);
    }

    axes axes_;
};

/// Adds axes of extent 1, as ONNX Unsqueeze does. The list has their places in the result, in any
/// order.
class unsqueeze_op : public detail::built_in_op<unsqueeze_op> {
public:
    static constexpr std::string_view name = "unsqueeze";

    OPSLIB_INLINE constexpr explicit unsqueeze_op(const axes& new_axes) : axes_(new_axes) {}
    OPSLIB_INLINE constexpr explicit unsqueeze_op(std::initializer_list<detail::integer> new_axes)
        : axes_(new_axes) {}
    template <detail::whole_number Axis>
    OPSLIB_INLINE constexpr explicit unsqueeze_op(Axis axis) : axes_{axis} {}
    OPSLIB_COPYABLE(unsqueeze_op);

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const { return detail::spliced({name, to_string(axes_)}); }
    OPSLIB_INLINE constexpr status map_source(detail::window& view) const {
        return detail::unsqueeze_window(axes_, view);
    }

    axes axes_;
};

}  // namespace opslib
