// Tensors in host memory whose element type is known only at run time.
#pragma once

#include <opslib/call/describe.hpp>
#include <opslib/core/view.hpp>

namespace opslib {
namespace detail {

// The first argument of an `any_view`.
template <class Void>
struct any_storage {
    Void* data;
    index_t bytes = unknown;

    template <class P>
        requires pointer_to<std::remove_cvref_t<P>, Void>
    OPSLIB_INLINE any_storage(P&& pointer) : data(pointer) {}

    template <lasting_range_of<Void> R>
    OPSLIB_INLINE any_storage(R&& elements)
        : data(std::ranges::data(elements)),
          bytes(as_index(std::ranges::size(elements) * sizeof(range_element_t<R>))) {}

    OPSLIB_INLINE bounds limits(std::size_t size) const {
        return bytes == unknown || size == 0 ? unbounded : bounds{0, bytes / as_index(size)};
    }
};

}  // namespace detail

/// In place of a `dtype`: elements of so many bytes that are no numbers, and can only be moved.
struct opaque_element {
    std::uint32_t size;
};

/// A `view` whose element type and layout are chosen at run time: see `any_view`.
template <class Void>
class basic_any_view : public detail::any_arrangement {
    static_assert(std::is_void_v<Void>, "Use any_view or any_const_view.");

public:
    using element_type = Void;
    using memory_space = detail::host_memory;

    OPSLIB_INLINE basic_any_view(detail::any_storage<Void> memory, dtype type,
                                 const opslib::shape& extents,
                                 const any_layout& layout = row_major{})
        : basic_any_view(memory, type, detail::size_if_listed(type), extents, layout) {}

    /// Its `type()` is `dtype{}`, which is not listed.
    OPSLIB_INLINE basic_any_view(detail::any_storage<Void> memory, opaque_element element,
                                 const opslib::shape& extents,
                                 const any_layout& layout = row_major{})
        : basic_any_view(memory, detail::opaque, element.size, extents, layout) {}

    /// From a view of mutable elements.
    template <detail::same_or_more_const<Void> Other>
    OPSLIB_INLINE basic_any_view(const basic_any_view<Other>& other)
        : any_arrangement(other), data_(other.data()) {}

    /// From a view of any element type that has a `dtype`.
    template <detail::same_or_more_const<Void> T, class Layout>
        requires(detail::dtype_of<std::remove_cv_t<T>> != detail::opaque)
    OPSLIB_INLINE basic_any_view(const view<T, Layout>& typed)
        : any_arrangement(typed), data_(typed.data()) {}

    OPSLIB_COPYABLE(basic_any_view);

    OPSLIB_INLINE Void* data() const { return data_; }

private:
    friend detail::internals;

    using read_only = basic_any_view<const void>;

    OPSLIB_INLINE basic_any_view(detail::any_storage<Void> memory, dtype type, std::size_t size,
                                 const opslib::shape& extents, const any_layout& layout)
        : any_arrangement(type, size, extents, layout, memory.limits(size)), data_(memory.data) {}

    OPSLIB_INLINE basic_any_view moved_to(Void* copy) const {
        basic_any_view moved = *this;
        moved.data_ = copy;
        return moved;
    }
    OPSLIB_INLINE basic_any_view window(index_t offset, const opslib::shape& extents,
                                        const opslib::strides& steps) const {
        auto* const first = static_cast<std::byte*>(const_cast<void*>(data_));
        return {first ? first + offset * detail::element_size_of(*this) : nullptr, type(),
                element_size(), extents, steps};
    }

    Void* data_;
};

/// A pointer, a `dtype`, a shape in logical order and a layout. It owns nothing.
///
/// The first argument is a pointer to element (0, 0, ...) or a contiguous range of any type, whose
/// bytes every call checks. Strides count elements. Construction never fails: the call that uses a
/// view reports what is wrong with it.
using any_view = basic_any_view<void>;
using any_const_view = basic_any_view<const void>;

}  // namespace opslib
