// Tensors in host memory.
#pragma once

#include <opslib/core/arrangement.hpp>

namespace opslib {
namespace detail {

struct host_memory {};

template <class From, class To>
concept same_or_more_const = std::is_convertible_v<From (*)[], To (*)[]> ||
                             (std::is_void_v<To> && std::is_convertible_v<From*, To*>);

template <class R>
using range_element_t = std::remove_reference_t<std::ranges::range_reference_t<R>>;

template <class R, class T>
concept lasting_range_of =
    std::ranges::contiguous_range<R> && std::ranges::sized_range<R> &&
    std::ranges::borrowed_range<R> && same_or_more_const<range_element_t<R>, T>;

template <class P, class T>
concept pointer_to = std::is_null_pointer_v<P> ||
                     (std::is_pointer_v<P> && same_or_more_const<std::remove_pointer_t<P>, T>);

// The first argument of a view: a pointer, or a range that outlives the expression.
template <class T>
struct host_storage {
    T* data;
    bounds limits;

    OPSLIB_INLINE constexpr host_storage(T* first, bounds extent) : data(first), limits(extent) {}

    template <class P>
        requires pointer_to<std::remove_cvref_t<P>, T>
    OPSLIB_INLINE constexpr host_storage(P&& pointer) : data(pointer), limits(unbounded) {}

    template <lasting_range_of<T> R>
    OPSLIB_INLINE constexpr host_storage(R&& elements)
        : data(std::ranges::data(elements)),
          limits{0, static_cast<index_t>(std::ranges::size(elements))} {}
};

template <class Storage>
struct element_of {};
template <class P>
    requires std::is_pointer_v<std::remove_cvref_t<P>>
struct element_of<P> : std::remove_pointer<std::remove_cvref_t<P>> {};
template <std::ranges::contiguous_range R>
struct element_of<R> : std::type_identity<range_element_t<R>> {};

inline namespace OPSLIB_ISA {

template <class Layout, std::size_t Rank>
constexpr index_t offset_of(const arrangement<Layout>& tensor, const index_t (&index)[Rank]) {
    index_t offset = 0;
    if constexpr (std::same_as<Layout, row_major> || is_fixed<Layout>) {
        for (std::size_t axis = 0; axis < Rank; ++axis)
            offset = offset * tensor.shape()[axis] + index[axis];
    } else if constexpr (std::same_as<Layout, strided>) {
        for (std::size_t axis = 0; axis < Rank; ++axis)
            offset += index[axis] * tensor.layout().strides()[axis];
    } else {
        geometry placed;
        place(tensor.layout(), tensor.shape(), placed).check();
        for (std::size_t axis = 0; axis < placed.axes.size() && axis < Rank; ++axis)
            offset += placed.offset(axis, index[axis]);
    }
    return offset;
}

}  // namespace OPSLIB_ISA
}  // namespace detail

/// A pointer, a shape in logical order and a layout. It owns nothing.
///
/// The first argument is a pointer to element (0, 0, ...) or a contiguous range, whose size every
/// call checks. Construction never fails: the call that uses a view reports what is wrong with it.
template <class T, class Layout = row_major>
class view : public detail::arrangement<Layout> {
    static_assert(std::is_trivially_copyable_v<T>,
                  "opslib moves bytes, so the element type must be trivially copyable.");
    using base = detail::arrangement<Layout>;

public:
    using element_type = T;
    using value_type = std::remove_cv_t<T>;
    using memory_space = detail::host_memory;

    OPSLIB_INLINE constexpr view(detail::host_storage<T> memory, const opslib::shape& extents)
        requires(std::is_empty_v<Layout> && !detail::is_fixed<Layout>)
        : base(extents, Layout{}, memory.limits), data_(memory.data) {}

    /// For layouts that hold values: the strides of `strided`, or a `blocked`.
    OPSLIB_INLINE constexpr view(detail::host_storage<T> memory, const opslib::shape& extents,
                                 const Layout& layout)
        requires(!detail::is_fixed<Layout>)
        : base(extents, layout, memory.limits), data_(memory.data) {}

    OPSLIB_INLINE constexpr explicit view(detail::host_storage<T> memory)
        requires detail::is_fixed<Layout>
        : base(Layout::extents, Layout{}, memory.limits), data_(memory.data) {}

    /// From a view of mutable elements.
    template <detail::same_or_more_const<T> U>
    OPSLIB_INLINE constexpr view(const view<U, Layout>& other) : base(other), data_(other.data()) {}

    /// A `strided` view from a view in any other layout without blocks.
    template <detail::same_or_more_const<T> U, class Other>
        requires(std::same_as<Layout, strided> && !std::same_as<Other, strided> &&
                 detail::has_strides<Other>)
    OPSLIB_INLINE constexpr view(const view<U, Other>& other)
        : base(other.shape(), other.strides(), detail::bounds_of(other)), data_(other.data()) {}

    OPSLIB_COPYABLE(view);

    OPSLIB_INLINE constexpr T* data() const { return data_; }

    /// The element at a logical index, which is not checked.
    template <detail::whole_number... Indices>
    OPSLIB_INLINE constexpr T& operator()(Indices... indices) const {
        if constexpr (sizeof...(Indices) == 0)
            return *data_;
        else
            return data_[detail::offset_of(*this, {static_cast<index_t>(indices)...})];
    }

private:
    friend detail::internals;

    using read_only = view<const T, Layout>;

    OPSLIB_INLINE constexpr view moved_to(T* copy) const {
        view moved = *this;
        moved.data_ = copy;
        return moved;
    }
    OPSLIB_INLINE constexpr view<T, strided> window(index_t offset, const opslib::shape& extents,
                                                    const opslib::strides& steps) const {
        return {data_ ? data_ + offset : nullptr, extents, steps};
    }

    T* data_;
};

template <class Storage>
view(Storage&&, const shape&) -> view<typename detail::element_of<Storage>::type>;
template <class Storage>
view(Storage&&, const shape&, const strides&)
    -> view<typename detail::element_of<Storage>::type, strided>;
template <class Storage, class Layout>
    requires(!detail::integer_range<Layout>)
view(Storage&&, const shape&, const Layout&)
    -> view<typename detail::element_of<Storage>::type, Layout>;

}  // namespace opslib
