// Tensors in OpenCL buffers whose element type is known only at run time.
#pragma once

#include <opslib/call/describe.hpp>
#include <opslib/opencl/device_view.hpp>

namespace opslib {
namespace detail {

// The first argument of an `any_device_view`.
template <class Void>
struct any_device_storage {
    device_ptr<Void> first;
    index_t bytes = unknown;  // of a vector, or else of the buffer

    OPSLIB_INLINE any_device_storage(std::nullptr_t) {}
    OPSLIB_INLINE any_device_storage(const boost::compute::buffer& memory)
        : first(memory), bytes(bytes_in(memory)) {}

    // The offset of a typed pointer would count in other elements.
    template <same_or_more_const<Void> Other>
        requires std::is_void_v<Other>
    OPSLIB_INLINE any_device_storage(const device_ptr<Other>& pointer)
        : first(pointer), bytes(bytes_in(pointer.buffer)) {}

    template <device_container V>
        requires same_or_more_const<device_element_t<V>, Void>
    OPSLIB_INLINE any_device_storage(V& elements)
        : first(elements.get_buffer()),
          bytes(as_index(elements.size() * sizeof(typename V::value_type))) {}

    OPSLIB_INLINE bounds limits(std::size_t size) const {
        return bytes == unknown || size == 0 ? unbounded
                                             : bounds_within(bytes / as_index(size), first.offset);
    }
};

}  // namespace detail

/// A `device_view` whose element type and layout are chosen at run time: see `any_device_view`.
template <class Void>
class basic_any_device_view : public detail::any_arrangement {
    static_assert(std::is_void_v<Void>, "Use any_device_view or any_const_device_view.");

public:
    using element_type = Void;
    using memory_space = detail::device_memory;

    OPSLIB_INLINE basic_any_device_view(const detail::any_device_storage<Void>& memory, dtype type,
                                        const opslib::shape& extents,
                                        const any_layout& layout = row_major{})
        : any_arrangement(type, detail::size_if_listed(type), extents, layout,
                          memory.limits(detail::size_if_listed(type))),
          first_(memory.first) {}

    /// From a view of mutable elements.
    template <detail::same_or_more_const<Void> Other>
    OPSLIB_INLINE basic_any_device_view(const basic_any_device_view<Other>& other)
        : any_arrangement(other), first_(other.data()) {}

    /// From a view of any element type that has a `dtype`.
    template <detail::same_or_more_const<Void> T, class Layout>
        requires(detail::dtype_of<std::remove_cv_t<T>> != detail::opaque)
    OPSLIB_INLINE basic_any_device_view(const device_view<T, Layout>& typed)
        : any_arrangement(typed), first_(typed.data()) {}

    /// The buffer, and how many elements into it element (0, 0, ...) lies.
    OPSLIB_INLINE device_ptr<Void> data() const { return first_; }

    /// The same shape and layout, so many elements further into the buffer.
    OPSLIB_INLINE basic_any_device_view at_offset(detail::integer elements) const {
        return shifted(elements.value, shape(), layout());
    }

private:
    friend detail::internals;

    using read_only = basic_any_device_view<const void>;

    OPSLIB_INLINE basic_any_device_view shifted(index_t further, const opslib::shape& extents,
                                                const any_layout& arranged) const {
        detail::any_device_storage<Void> memory(nullptr);
        memory.first = {first_.buffer,
                        detail::limited_offset(first_.offset) + detail::limited_offset(further)};
        if (const detail::bounds old = detail::bounds_of(*this); old.end != detail::unbounded.end)
            memory.bytes = (old.end - old.lowest) * detail::element_size_of(*this);
        return {memory, type(), extents, arranged};
    }
    OPSLIB_INLINE basic_any_device_view moved_to(const device_ptr<Void>& copy) const {
        return {copy, type(), shape(), layout()};
    }
    OPSLIB_INLINE basic_any_device_view window(index_t offset, const opslib::shape& extents,
                                               const opslib::strides& steps) const {
        return shifted(offset, extents, steps);
    }

    device_ptr<Void> first_;
};

/// A place in an OpenCL buffer, a `dtype`, a shape in logical order and a layout. It keeps the
/// buffer alive.
///
/// The first argument is a `boost::compute::buffer`, a `vector` of any type, a `device_ptr<void>`
/// whose offset counts elements of the `dtype`, or `nullptr` for `make_plan`.
using any_device_view = basic_any_device_view<void>;
using any_const_device_view = basic_any_device_view<const void>;

}  // namespace opslib
