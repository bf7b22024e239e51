// Applying an op to a view instead of to its elements.
#pragma once

#include <opslib/core/transfer.hpp>
#include <opslib/core/view.hpp>

namespace opslib::inline OPSLIB_ISA {

/// A `strided` view of what `operation` would give. Moves no data.
/// A layout with blocks has no such view, and is refused as `unsupported`.
template <fusable_op Op, detail::tensor_view V>
constexpr auto view_of(const Op& operation, const V& tensor)
    -> result<decltype(window_of(tensor, 0, shape(), strides()))> {
    static_assert(!detail::writes_part<Op>, "into_op has no view: pass its slice_op instead.");
    const std::string_view& name = detail::name_of<Op>;
    detail::geometry placed;
    if (const status checked = detail::place_source(tensor, placed); !checked)
        return blame(checked, name);
    if (!placed.blocks.empty())
        return blame(status(errc::unsupported,
                            "strides cannot describe a window of a blocked layout: axis {} has "
                            "blocks of {}",
                            placed.blocks[0].axis, placed.blocks[0].size),
                     name);
    detail::window part;
    part.cover(tensor.shape());
    if (const status mapped = detail::map_source(operation, part); !mapped) return mapped;
    if (part.unbound) return blame(detail::unbound_window(), name);

    const shape extents = part.extents();
    const bool empty = extents.count() == 0;
    strides steps;
    for (const detail::window_axis& axis : part.axes)
        steps.push_back(placed.count == 0 ? 0 : detail::stride_of(placed, axis));
    return window_of(tensor, empty ? 0 : placed.offset(part.origin), extents, steps);
}

}  // namespace opslib::inline OPSLIB_ISA
