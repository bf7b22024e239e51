#pragma once

#include <opslib/ops/rearrange_op.hpp>
#include <opslib/ops/tile_op.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

constexpr status repeat_trace(const amounts& counts, trace& view) {
    shape out;
    if (const status counted = multiply_extents(counts, view, out); !counted) return counted;
    if (view.call)
        if (const status added = add_step(view, step_kind::repeat, out); !added) return added;
    view.cover(out);
    return {};
}

}  // namespace detail::inline OPSLIB_ISA

/// Repeats each element so many times along each axis, as NumPy's `repeat` does. The counts belong
/// to the last axes, and more counts than axes add axes in front.
class repeat_op : public detail::built_in_op<repeat_op> {
    template <detail::string_literal Pattern>
    class by_pattern;

public:
    static constexpr std::string_view name = detail::repeat_name;

    OPSLIB_INLINE constexpr explicit repeat_op(const detail::amounts& counts) : counts_(counts) {}
    OPSLIB_INLINE constexpr explicit repeat_op(std::initializer_list<detail::integer> counts)
        : counts_(counts) {}
    OPSLIB_COPYABLE(repeat_op);

    /// An op for a pattern of einops' `repeat`. It is one of `rearrange_op`, whose right side may
    /// also have numbers and new names: `from_einops<"h w -> h (w r) 3">({{"r", 2}})`.
    template <detail::string_literal Pattern>
    OPSLIB_INLINE static constexpr by_pattern<Pattern> from_einops(
        std::initializer_list<detail::axis_length> lengths = {}) {
        return by_pattern<Pattern>(lengths);
    }

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const { return detail::spliced({name, to_string(counts_)}); }
    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return detail::repeat_trace(counts_, view);
    }

    detail::amounts counts_;
};

template <detail::string_literal Pattern>
class repeat_op::by_pattern : public detail::built_in_op<by_pattern<Pattern>>,
                              detail::pattern_op<Pattern, detail::pattern_kind::repeat> {
public:
    static constexpr std::string_view name = detail::repeat_name;

    OPSLIB_INLINE constexpr explicit by_pattern(std::initializer_list<detail::axis_length> lengths)
        : by_pattern::pattern_op(lengths) {}
    OPSLIB_COPYABLE(by_pattern);

private:
    friend detail::op_access;
};

}  // namespace opslib
