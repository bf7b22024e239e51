// Applying an op to a view instead of to its elements.
#pragma once

#include <opslib/core/transfer.hpp>
#include <opslib/core/view.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

// Elements of a tensor without blocks. Only `tensor.axes` is kept up to date.
struct strided_part {
    geometry tensor;
    index_t offset = 0;

    constexpr void look_through(const window& view) {
        const geometry before = tensor;
        const bool empty = before.extents().count() == 0 || view.extents().count() == 0;
        offset = empty ? 0 : offset + before.offset(view.origin);
        tensor.axes.clear();
        for (const window_axis& axis : view.axes)
            tensor.axes.push_back({axis.extent, before.count == 0 ? 0 : stride_of(before, axis)});
    }
};

// How an op changes a view. This is the way of linear ops. That of the others is in
// call/view_of.hpp, which only their headers include.
template <class Op, bool Linear = is_linear<Op>()>
struct viewer {
    static constexpr status apply(const Op& operation, const auto& /*tensor*/, strided_part& part) {
        window view;
        view.cover(part.tensor.extents());
        if (const status mapped = detail::map_source(operation, view); !mapped) return mapped;
        const status known = check_known(view.extents());
        if (known) part.look_through(view);
        return known;
    }
};

}  // namespace detail::inline OPSLIB_ISA

inline namespace OPSLIB_ISA {

/// A `strided` view of what `operation` would give. Moves no data. What no strides can describe is
/// refused as `unsupported`: a layout with blocks, a reshape that NumPy would copy, and a pad's
/// border.
template <fusable_op Op, detail::tensor_view V>
constexpr auto view_of(const Op& operation, const V& tensor)
    -> result<decltype(detail::internals::window_of(tensor, 0, shape(), strides()))> {
    static_assert(!detail::writes_part<Op>, "into_op has no view: pass its slice_op instead.");
    const std::string_view& name = *detail::facts_of_op(operation).name;
    detail::strided_part part;
    if (const status checked = detail::place_source(tensor, part.tensor); !checked)
        return detail::blame(checked, name);
    if (!part.tensor.blocks.empty())
        return detail::blame(
            status(errc::unsupported,
                   "strides cannot describe a window of a blocked layout: axis {} has "
                   "blocks of {}",
                   part.tensor.blocks[0].axis, part.tensor.blocks[0].size),
            name);
    if (const status applied = detail::viewer<Op>::apply(operation, tensor, part); !applied)
        return detail::blame(applied, name);
    strides steps;
    for (const detail::dimension& axis : part.tensor.axes) steps.push_back(axis.stride);
    return detail::internals::window_of(tensor, part.offset, part.tensor.extents(), steps);
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
