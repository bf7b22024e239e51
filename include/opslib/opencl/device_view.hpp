// Tensors in OpenCL buffers.
#pragma once

#include <algorithm>
#include <utility>

#include <opslib/core/view.hpp>
#include <opslib/opencl/boost_compute.hpp>

namespace opslib {

/// A buffer, and the offset in elements of a tensor's element (0, 0, ...) in it.
template <class T>
struct device_ptr {
    boost::compute::buffer buffer;
    index_t offset = 0;

    OPSLIB_INLINE device_ptr() = default;
    OPSLIB_INLINE device_ptr(boost::compute::buffer memory, detail::integer elements = 0)
        : buffer(std::move(memory)), offset(elements.value) {}

    /// From a pointer to mutable elements. A `device_ptr<void>` is from any, and keeps its offset.
    template <detail::same_or_more_const<T> U>
    OPSLIB_INLINE device_ptr(const device_ptr<U>& other)
        : buffer(other.buffer), offset(other.offset) {}
};

namespace detail {

struct device_memory {};

// A boost::compute::vector or array, without their headers.
template <class V>
concept device_container = requires(V& elements) {
    typename V::value_type;
    { elements.get_buffer() } -> std::convertible_to<const boost::compute::buffer&>;
    elements.size();
};

template <device_container V>
using device_element_t =
    std::conditional_t<std::is_const_v<V>, const typename V::value_type, typename V::value_type>;

inline namespace OPSLIB_ISA {

// An offset that no buffer holds stays one, and sums of such offsets cannot overflow.
constexpr index_t limited_offset(index_t offset) {
    return std::clamp(offset, -2 * max_span_bytes, 2 * max_span_bytes);
}

// `unknown` if it is null or does not say.
inline index_t bytes_in(const boost::compute::buffer& memory) {
    std::size_t bytes = 0;
    const bool says = memory.get() && clGetMemObjectInfo(memory.get(), CL_MEM_SIZE, sizeof bytes,
                                                         &bytes, nullptr) == CL_SUCCESS;
    return says ? as_index(bytes) : unknown;
}

constexpr bounds bounds_within(index_t capacity, index_t offset) {
    return {-limited_offset(offset), capacity - limited_offset(offset)};
}

}  // namespace OPSLIB_ISA

// The first argument of a device view.
template <class T>
struct device_storage {
    device_ptr<T> first;
    // The elements of a vector, whose buffer may be larger. Calls check the buffer's own size.
    index_t capacity = unknown;

    OPSLIB_INLINE device_storage(std::nullptr_t) {}
    OPSLIB_INLINE device_storage(const boost::compute::buffer& memory)
        : device_storage(device_ptr<T>(memory)) {}

    template <same_or_more_const<T> U>
    OPSLIB_INLINE device_storage(const device_ptr<U>& pointer) : first(pointer) {
        if (const index_t bytes = bytes_in(first.buffer); bytes != unknown)
            capacity = bytes / as_index(sizeof(T));
    }

    template <device_container V>
        requires same_or_more_const<device_element_t<V>, T>
    OPSLIB_INLINE device_storage(V& elements)
        : first(elements.get_buffer()), capacity(as_index(elements.size())) {}

    template <class U>
    OPSLIB_INLINE device_storage(const device_storage<U>& other, index_t further)
        : first(other.first.buffer, limited_offset(other.first.offset) + limited_offset(further)),
          capacity(other.capacity) {}

    OPSLIB_INLINE bounds limits() const {
        return capacity == unknown ? unbounded : bounds_within(capacity, first.offset);
    }
};

}  // namespace detail

/// A place in an OpenCL buffer, a shape in logical order and a layout. It keeps the buffer alive.
///
/// The first argument is a `boost::compute::buffer` or `vector`, a `device_ptr`, or `nullptr` for
/// `make_plan`. Construction never fails: the call that uses a view reports what is wrong with it.
template <class T, class Layout = row_major>
class device_view : public detail::arrangement<Layout> {
    static_assert(std::is_trivially_copyable_v<T>,
                  "opslib moves bytes, so the element type must be trivially copyable.");
    using base = detail::arrangement<Layout>;
    using storage = detail::device_storage<T>;

public:
    using element_type = T;
    using value_type = std::remove_cv_t<T>;
    using memory_space = detail::device_memory;

    OPSLIB_INLINE device_view(const storage& memory, const opslib::shape& extents)
        requires(std::is_empty_v<Layout> && !detail::is_fixed<Layout>)
        : device_view(std::in_place, extents, Layout{}, memory) {}

    /// For layouts that hold values: the strides of `strided`, or a `blocked`.
    OPSLIB_INLINE device_view(const storage& memory, const opslib::shape& extents,
                              const Layout& layout)
        requires(!detail::is_fixed<Layout>)
        : device_view(std::in_place, extents, layout, memory) {}

    OPSLIB_INLINE explicit device_view(const storage& memory)
        requires detail::is_fixed<Layout>
        : device_view(std::in_place, Layout::extents, Layout{}, memory) {}

    /// From a view of mutable elements.
    template <detail::same_or_more_const<T> U>
    OPSLIB_INLINE device_view(const device_view<U, Layout>& other)
        : device_view(std::in_place, other.shape(), other.layout(), storage(other.memory_, 0)) {}

    /// A `strided` view from a view in any other layout without blocks.
    template <detail::same_or_more_const<T> U, class Other>
        requires(std::same_as<Layout, strided> && !std::same_as<Other, strided> &&
                 detail::has_strides<Other>)
    OPSLIB_INLINE device_view(const device_view<U, Other>& other)
        : device_view(std::in_place, other.shape(), other.strides(), storage(other.memory_, 0)) {}

    /// The buffer, and where element (0, 0, ...) lies in it.
    OPSLIB_INLINE device_ptr<T> data() const { return memory_.first; }

    /// The same shape and layout, so many elements further into the buffer.
    OPSLIB_INLINE device_view at_offset(detail::integer elements) const {
        return {std::in_place, this->shape(), this->layout(), storage(memory_, elements.value)};
    }

private:
    template <class, class>
    friend class device_view;
    friend detail::internals;

    using read_only = device_view<const T, Layout>;

    OPSLIB_INLINE device_view(std::in_place_t, const opslib::shape& extents, const Layout& layout,
                              const storage& memory)
        : base(extents, layout, memory.limits()), memory_(memory) {}

    OPSLIB_INLINE device_view moved_to(const device_ptr<T>& copy) const {
        return {std::in_place, this->shape(), this->layout(), storage(copy)};
    }
    OPSLIB_INLINE device_view<T, strided> window(index_t offset, const opslib::shape& extents,
                                                 const opslib::strides& steps) const {
        return {storage(memory_, offset), extents, steps};
    }

    storage memory_;
};

template <detail::device_container V>
device_view(V&, const shape&) -> device_view<detail::device_element_t<V>>;
template <detail::device_container V>
device_view(V&, const shape&, const strides&) -> device_view<detail::device_element_t<V>, strided>;
template <detail::device_container V, class Layout>
    requires(!detail::integer_range<Layout>)
device_view(V&, const shape&, const Layout&) -> device_view<detail::device_element_t<V>, Layout>;

}  // namespace opslib
