// What host and device views have in common: a shape, a layout and how much memory is behind them.
#pragma once

#include <opslib/core/formats.hpp>

namespace opslib::detail {

// The offsets, in elements, that a view may touch. A bare pointer has no limits.
struct bounds {
    index_t lowest;
    index_t end;
};
inline constexpr bounds unbounded{-max_index, max_index};

// A fixed layout needs no shape of its own, which keeps its views in registers.
struct no_shape {
    OPSLIB_INLINE constexpr no_shape(const shape&) {}
};

// Empty if there are blocks, or the shape does not suit the layout.
template <class Layout>
OPSLIB_INLINE constexpr strides placed_strides(const Layout& layout, const shape& extents) {
    strides steps;
    if (geometry placed; place(layout, extents, placed) && placed.blocks.empty())
        for (const dimension& axis : placed.axes) steps.push_back(axis.stride);
    return steps;
}

namespace bases {

template <class Layout>
class arrangement {
public:
    using layout_type = Layout;

    OPSLIB_COPYABLE(arrangement);

    /// The extents in logical order.
    OPSLIB_INLINE constexpr const opslib::shape& shape() const {
        if constexpr (is_fixed<Layout>)
            return Layout::extents;
        else
            return shape_;
    }

    OPSLIB_INLINE constexpr const Layout& layout() const { return layout_; }

    /// The strides in logical order, for layouts without blocks. Empty if the view is not valid.
    OPSLIB_INLINE constexpr opslib::strides strides() const
        requires has_strides<Layout>
    {
        if constexpr (std::same_as<Layout, strided>)
            return layout_.strides();
        else
            return placed_strides(layout_, shape());
    }

    /// The elements from the lowest address to the highest, padding and gaps included.
    /// `unknown` if the view is not valid.
    OPSLIB_INLINE constexpr index_t storage_size() const {
        geometry placed;
        return place(layout_, shape(), placed) ? placed.end - placed.lowest : unknown;
    }

protected:
    OPSLIB_INLINE constexpr arrangement(const opslib::shape& extents, const Layout& layout,
                                        bounds limits)
        : shape_(extents), layout_(layout), bounds_(limits) {}

private:
    friend detail::internals;

    OPSLIB_INLINE constexpr bounds inner() const { return bounds_; }

    [[no_unique_address]] std::conditional_t<is_fixed<Layout>, no_shape, opslib::shape> shape_;
    [[no_unique_address]] Layout layout_;
    bounds bounds_;
};

}  // namespace bases
using bases::arrangement;

template <class Layout>
OPSLIB_INLINE constexpr bounds bounds_of(const arrangement<Layout>& tensor) {
    return internals::of(tensor);
}

// A host or a device view. `memory_space` is a tag that backends name too.
template <class V>
concept tensor_view = std::derived_from<V, arrangement<typename V::layout_type>> && requires {
    typename V::value_type;
    typename V::element_type;
    typename V::memory_space;
};

// Its element type is known only at run time.
template <class V>
concept untyped_view = tensor_view<V> && std::is_void_v<typename V::value_type>;

// Or else the call checks that.
template <class First, class... Rest>
concept same_elements =
    untyped_view<First> || (untyped_view<Rest> || ...) ||
    (std::same_as<typename First::value_type, typename Rest::value_type> && ...);

inline namespace OPSLIB_ISA {

template <tensor_view V>
OPSLIB_INLINE constexpr index_t element_size_of(const V& tensor) {
    if constexpr (untyped_view<V>)
        return as_index(tensor.element_size());
    else
        return sizeof(typename V::value_type);
}

template <class Layout>
OPSLIB_INLINE constexpr bool may_alias(const Layout& layout) {
    if constexpr (requires { internals::of(layout).is_strided(); })
        return internals::of(layout).is_strided();
    else
        return std::same_as<Layout, strided>;
}

template <class Tensor>
[[gnu::cold]] constexpr status why_outside(const Tensor& placed, bounds limits) {
    if (placed.lowest < limits.lowest)
        return {errc::buffer_too_small,
                "the {text} reaches {} elements below its first, but its memory has {} there",
                -placed.lowest, -limits.lowest};
    return {errc::buffer_too_small, "the {text} needs {} elements, but its memory holds {}",
            placed.end, limits.end};
}

[[gnu::cold]] constexpr status why_too_large(const geometry& placed, index_t most) {
    return {errc::overflow, "the {text} has {} elements and spans {}, but the most is {}",
            placed.count, placed.end - placed.lowest, most};
}

// Gives the geometry of a view that is fit to be read.
template <tensor_view V>
OPSLIB_INLINE constexpr status place_view(const V& tensor, geometry& out) {
    if constexpr (untyped_view<V>)
        if (tensor.element_size() == 0)
            return {errc::unsupported,
                    "the {text} has dtype {}, which is not the number of a supported element type",
                    static_cast<std::int32_t>(tensor.type())};
    if (const status placed = place(tensor.layout(), tensor.shape(), out); !placed) return placed;
    const index_t most = max_span_bytes / element_size_of(tensor);
    const bounds limits = bounds_of(tensor);
    if (out.count == 0) return {};
    if (out.lowest < limits.lowest || out.end > limits.end) return why_outside(out, limits);
    if (out.end - out.lowest > most || out.count > most) return why_too_large(out, most);
    return {};
}

template <tensor_view V>
OPSLIB_INLINE constexpr status place_source(const V& tensor, geometry& out) {
    if (const status placed = place_view(tensor, out); !placed) return with_text(placed, "source");
    return {};
}

template <tensor_view V>
OPSLIB_INLINE constexpr status place_destination(const V& tensor, geometry& out) {
    if (const status placed = place_view(tensor, out); !placed)
        return with_text(placed, "destination");
    if (detail::may_alias(tensor.layout())) return check_no_aliasing(out);
    return {};
}

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
