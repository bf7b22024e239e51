/// Views of mdspans, and mdspans of views. No element is copied.
///
/// Works with `std::mdspan`, `cuda::std::mdspan` and Kokkos's implementation, and includes none.
#pragma once

#include <array>
#include <utility>

#include <opslib/interop/checks.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

inline constexpr std::string_view to_mdspan_name = "to_mdspan";

// The mdspan with the default layout and accessor. It gives `layout_right` and `default_accessor`
// of whichever implementation is in use.
template <class Mdspan>
struct with_defaults {};
template <template <class...> class Template, class T, class Extents, class Layout, class Accessor>
struct with_defaults<Template<T, Extents, Layout, Accessor>>
    : std::type_identity<Template<T, Extents>> {};

template <class M>
concept mdspan_like = requires(const M& span) {
    span.data_handle();
    span.mapping();
    typename with_defaults<M>::type;
};

template <mdspan_like M>
constexpr bool explain_mdspan() {
    constexpr bool plain = std::convertible_to<typename M::accessor_type,
                                               typename with_defaults<M>::type::accessor_type>;
    static_assert(plain, "A view reads plain memory: use an mdspan with the default accessor.");
    static_assert(M::is_always_strided(),
                  "Strides must describe the mdspan: use layout_right, layout_left or "
                  "layout_stride.");
    return plain && M::is_always_strided();
}

// CUDA's mappings take only CUDA's own array, which is what their `strides()` gives.
template <class M>
struct mdspan_numbers : std::type_identity<std::array<typename M::index_type, M::rank()>> {};
template <class M>
    requires requires(M span) { span.mapping().strides().fill(0); }
struct mdspan_numbers<M> : std::decay<decltype(std::declval<M>().mapping().strides())> {};

template <class M, class List>
constexpr List as_mdspan_numbers(const inline_list<index_t, max_rank>& numbers) {
    return [&]<std::size_t... Axes>(std::index_sequence<Axes...>) {
        return List{static_cast<typename M::index_type>(numbers[Axes])...};
    }(std::make_index_sequence<M::rank()>{});
}

template <class Mapping>
constexpr opslib::strides strides_of_mapping(const Mapping& mapping) {
    opslib::strides steps;
    if constexpr (constexpr std::size_t rank = Mapping::extents_type::rank(); rank != 0)
        for (std::size_t axis = 0; axis < rank; ++axis)
            steps.push_back(integer(mapping.stride(axis)).value);
    return steps;
}

template <class M, class T, class Layout>
status check_mdspan_extents(const view<T, Layout>& tensor) {
    const shape& extents = tensor.shape();
    if (const status valid = check_reachable(tensor); !valid) return valid;
    if (const status same = check_rank(extents, M::rank()); !same) return same;
    for (std::size_t axis = 0; axis != M::rank(); ++axis) {
        if (M::static_extent(axis) == std::dynamic_extent) continue;
        if (const status same = check_fixed_extent(extents, axis, as_index(M::static_extent(axis)));
            !same)
            return same;
    }
    using index = typename M::index_type;
    if (const status fit = check_all_fit<index>(extents, "an extent"); !fit) return fit;
    if (const status fits = check_fits<index>(extents.count(), "the size"); !fits) return fits;
    return check_fits<index>(tensor.storage_size(), "the span");
}

// The preconditions of `layout_stride::mapping`.
template <class Index>
constexpr status check_layout_stride(const shape& extents, const opslib::strides& steps) {
    for (std::size_t axis = 0; axis < extents.rank() && extents.count() != 0; ++axis) {
        if (extents[axis] == 1) continue;
        if (steps[axis] <= 0)
            return {errc::unsupported, "axis {} has stride {}, but layout_stride needs 1 or more",
                    axis, steps[axis]};
        for (std::size_t outer = 0; outer < extents.rank(); ++outer)
            if (outer != axis && extents[outer] != 1 && steps[outer] >= steps[axis] &&
                steps[outer] < steps[axis] * extents[axis])
                return {errc::unsupported,
                        "axis {} has stride {}, but layout_stride needs at least {}, the stride "
                        "times the extent of axis {}",
                        outer,
                        steps[outer],
                        steps[axis] * extents[axis],
                        axis};
    }
    return check_all_fit<Index>(steps, "a stride");
}

template <class M>
constexpr result<typename M::mapping_type> mapping_for(const shape& extents,
                                                       const opslib::strides& steps) {
    using mapping = typename M::mapping_type;
    using numbers = typename mdspan_numbers<M>::type;
    const auto sizes = as_mdspan_numbers<M, typename M::extents_type>(extents);
    if constexpr (std::constructible_from<mapping, decltype(sizes), numbers>) {
        if (const status valid = check_layout_stride<typename M::index_type>(extents, steps);
            !valid)
            return valid;
        return mapping(sizes, as_mdspan_numbers<M, numbers>(steps));
    } else {
        const mapping implied(sizes);
        if (extents.count() == 0) return implied;
        const opslib::strides needed = strides_of_mapping(implied);
        for (std::size_t axis = 0; axis != M::rank(); ++axis)
            if (const status same = check_stride(extents, steps, axis, needed[axis]); !same)
                return same;
        return implied;
    }
}

}  // namespace detail::inline OPSLIB_ISA

inline namespace OPSLIB_ISA {

/// A view of an mdspan's elements: `row_major` for `layout_right`, else `strided`.
template <detail::mdspan_like Mdspan>
constexpr auto from_mdspan(const Mdspan& span) {
    static_assert(detail::explain_mdspan<Mdspan>());
    using element = typename Mdspan::element_type;
    using layout_right = typename detail::with_defaults<Mdspan>::type::layout_type;
    return [&]<std::size_t... Axes>(std::index_sequence<Axes...>) {
        const shape extents{span.extent(Axes)...};
        element* first = span.data_handle();
        if constexpr (std::same_as<typename Mdspan::layout_type, layout_right>) {
            return view<element>(first, extents);
        } else {
            // A strided layout need not put its first element at offset 0.
            if (extents.count() != 0) first += span.mapping()((Axes * 0)...);
            return view<element, strided>(first, extents,
                                          detail::strides_of_mapping(span.mapping()));
        }
    }(std::make_index_sequence<Mdspan::rank()>{});
}

/// An `Mdspan` of a view's elements. Refuses a view whose rank, extents, strides or alignment that
/// type cannot hold.
template <detail::mdspan_like Mdspan, class T, class Layout>
result<Mdspan> to_mdspan(const view<T, Layout>& tensor) {
    static_assert(detail::explain_mdspan<Mdspan>() &&
                  detail::explain_element<T, typename Mdspan::element_type>());
    status valid = detail::check_mdspan_extents<Mdspan>(tensor);
    if constexpr (requires { Mdspan::accessor_type::byte_alignment; })
        if (valid)
            valid = detail::check_alignment(tensor.data(), Mdspan::accessor_type::byte_alignment);
    if (!valid) return detail::blame(valid, detail::to_mdspan_name);
    const auto mapping =
        detail::mapping_for<Mdspan>(tensor.shape(), detail::conventional_strides(tensor));
    if (!mapping) return detail::blame(mapping.error(), detail::to_mdspan_name);
    return Mdspan(tensor.data(), *mapping);
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
