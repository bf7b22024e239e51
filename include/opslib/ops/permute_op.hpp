#pragma once

#include <opslib/core/op.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

constexpr status permute_window(const axes& order, window& view) {
    if (given_size(order) != view.axes.size())
        return {errc::invalid_argument, "the order has {} axes, but the tensor has {}",
                given_size(order), view.axes.size()};
    const index_t rank = as_index(order.size());
    const auto before = view.axes;
    std::uint64_t seen = 0;
    for (index_t position = 0; position < rank; ++position) {
        const index_t given = order[position];
        if (given < -rank || given >= rank)
            return {errc::invalid_argument, "axis {} in the order is out of range for rank {}",
                    given, rank};
        const index_t axis = given < 0 ? given + rank : given;
        if (seen >> axis & 1U)
            return {errc::invalid_argument, "axis {} appears twice in the order", axis};
        seen |= std::uint64_t{1} << axis;
        view.axes[position] = before[axis];
    }
    return {};
}

}  // namespace detail::inline OPSLIB_ISA

/// Reorders axes: output axis `i` is input axis `order[i]`. Negative axes count from the end.
class permute_op : public detail::built_in_op<permute_op> {
public:
    static constexpr std::string_view name = "permute";

    OPSLIB_INLINE constexpr explicit permute_op(const axes& order) : order_(order) {}
    OPSLIB_INLINE constexpr explicit permute_op(std::initializer_list<detail::integer> order)
        : order_(order) {}
    OPSLIB_COPYABLE(permute_op);

    OPSLIB_INLINE constexpr const axes& order() const { return order_; }

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const { return detail::spliced({name, to_string(order_)}); }
    OPSLIB_INLINE constexpr status map_source(detail::window& view) const {
        return detail::permute_window(order_, view);
    }

    axes order_;
};

}  // namespace opslib
