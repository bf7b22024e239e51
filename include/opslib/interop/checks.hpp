// The checks that all conversions to and from other libraries' tensors share.
#pragma once

#include <utility>

#include <opslib/core/view.hpp>
#include <opslib/numeric/element_types.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline status check_alignment(const void* first, std::size_t alignment) {
    if (const std::size_t excess = reinterpret_cast<std::uintptr_t>(first) % alignment)
        return {errc::invalid_argument, "the first element lies {} bytes past a multiple of {}",
                excess, alignment};
    return {};
}

// Whether every element of a view can be reached.
template <tensor_view V>
status check_reachable(const V& tensor) {
    static_assert(untyped_view<V> || has_strides<typename V::layout_type>,
                  "Strides cannot describe a blocked layout: copy the tensor to another first.");
    geometry placed;
    if (const status valid = place_view(tensor, placed); !valid) return valid;
    if constexpr (untyped_view<V>)
        if (tensor.type() == opaque)
            return {errc::unsupported, "the elements are opaque, so they have no type to export"};
    if (!placed.blocks.empty())
        return {errc::unsupported,
                "strides cannot describe a blocked layout: copy the tensor to another first"};
    if (placed.count == 0) return {};
    if (!tensor.data())
        return {errc::invalid_argument, "the tensor is a null pointer, with {} elements",
                placed.count};
    if constexpr (untyped_view<V>)
        return check_alignment(tensor.data(),
                               tensor.element_size() / (is_complex(tensor.type()) ? 2 : 1));
    else
        return check_alignment(tensor.data(), alignof(typename V::value_type));
}

// The strides of a valid view. One that never steps to an element may be anything, but other
// libraries look at it, so it becomes what a row-major tensor would have there.
template <tensor_view V>
opslib::strides conventional_strides(const V& tensor) {
    opslib::strides steps = tensor.strides();
    const bool empty = tensor.shape().count() == 0;
    index_t span = 1;
    for (std::size_t axis = steps.size(); axis-- > 0;) {
        const index_t extent = tensor.shape()[axis];
        if (empty || extent == 1) steps[axis] = span;
        span = magnitude(steps[axis]);
        if (!multiply(span, extent) || span == 0) span = 1;
    }
    return steps;
}

constexpr status check_rank(const shape& extents, std::size_t wanted) {
    if (extents.rank() == wanted) return {};
    return {errc::shape_mismatch, "the view has {} axes, but the type asked for has {}",
            extents.rank(), wanted};
}

constexpr status check_fixed_extent(const shape& extents, std::size_t axis, index_t wanted) {
    if (extents[axis] == wanted) return {};
    return {errc::shape_mismatch, "axis {} has extent {}, but the type asked for fixes it at {}",
            axis, extents[axis], wanted};
}

constexpr status check_stride(const shape& extents, const opslib::strides& steps, std::size_t axis,
                              index_t wanted) {
    if (extents[axis] == 1 || extents.count() == 0 || steps[axis] == wanted) return {};
    return {errc::unsupported, "axis {} has stride {}, but the type asked for needs {}", axis,
            steps[axis], wanted};
}

// `what` is a string literal, such as "an extent".
template <class Index>
constexpr status check_fits(index_t number, const char* what) {
    if (std::in_range<Index>(number)) return {};
    return with_text(status(errc::overflow, "{text} is {}, but the type asked for counts to {}",
                            number, std::numeric_limits<Index>::max()),
                     what);
}

template <class Index>
constexpr status check_all_fit(const inline_list<index_t, max_rank>& numbers, const char* what) {
    for (const index_t number : numbers)
        if (const status fits = check_fits<Index>(number, what); !fits) return fits;
    return {};
}

// Whether a view of `From` may be seen as elements of `To`.
template <class From, class To>
constexpr bool explain_element() {
    constexpr bool same = std::same_as<std::remove_cv_t<From>, std::remove_cv_t<To>>;
    static_assert(same, "Ask for a type with the view's element type: nothing is converted.");
    static_assert(!same || same_or_more_const<From, To>,
                  "The view is of const: ask for a type whose elements are const.");
    return same_or_more_const<From, To>;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
