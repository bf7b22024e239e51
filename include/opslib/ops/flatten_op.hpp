#pragma once

#include <opslib/ops/reshape_op.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

constexpr status flatten_trace(index_t given_axis, trace& view) {
    const std::size_t rank = view.axes.size();
    std::size_t first_inner = rank;
    if (given_axis != as_index(rank))
        if (const status found = find_axis(given_axis, rank, first_inner); !found) return found;
    element_count sides[2];
    for (std::size_t axis = 0; axis < rank; ++axis)
        sides[axis < first_inner ? 0 : 1].include(view.axes[axis].extent);
    shape out;
    for (const element_count& side : sides) {
        if (side.overflows()) return extent_overflows(out.size());
        out.push_back(side.value());
    }
    return reshape_trace(out, false, view);
}

}  // namespace detail::inline OPSLIB_ISA

/// Gives a matrix, as ONNX Flatten does: the axes before `axis` count its rows, and the others its
/// columns. `axis` may equal the rank.
class flatten_op : public detail::built_in_op<flatten_op> {
public:
    static constexpr std::string_view name = "flatten";

    OPSLIB_INLINE constexpr explicit flatten_op(detail::integer axis = 1) : axis_(axis.value) {}
    OPSLIB_COPYABLE(flatten_op);

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const {
        return detail::spliced({name, "(axis ", std::to_string(axis_), ")"});
    }
    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return detail::flatten_trace(axis_, view);
    }

    index_t axis_;
};

}  // namespace opslib
