// A view without its address, in one form for every element type, layout and kind of memory.
#pragma once

#include <opslib/core/any_layout.hpp>
#include <opslib/core/arrangement.hpp>
#include <opslib/numeric/element_types.hpp>

namespace opslib::detail {
namespace bases {

class any_arrangement : public arrangement<any_layout> {
public:
    using value_type = void;
    using element_type = void;
    using memory_space = void;

    template <tensor_view V>
        requires(!untyped_view<V>)
    OPSLIB_INLINE constexpr any_arrangement(const V& tensor)
        : arrangement(tensor.shape(), tensor.layout(), bounds_of(tensor)),
          type_(dtype_of<typename V::value_type>),
          element_size_(sizeof(typename V::value_type)) {}

    OPSLIB_INLINE constexpr any_arrangement(dtype type, std::size_t size,
                                            const opslib::shape& extents, const any_layout& layout,
                                            bounds limits)
        : arrangement(extents, layout, limits), type_(type), element_size_(size) {}

    OPSLIB_COPYABLE(any_arrangement);

    OPSLIB_INLINE dtype type() const { return type_; }

    /// In bytes, and 0 for a number that `dtype` does not list.
    OPSLIB_INLINE std::size_t element_size() const { return element_size_; }

    /// The strides in logical order. Empty if the layout has blocks or the view is not valid.
    OPSLIB_INLINE opslib::strides strides() const {
        const chosen_layout& chosen = internals::of(layout());
        return chosen.is_strided() ? chosen.steps.strides() : placed_strides(layout(), shape());
    }

private:
    dtype type_;
    std::size_t element_size_;
};

}  // namespace bases
using bases::any_arrangement;

inline namespace OPSLIB_ISA {

constexpr std::size_t size_if_listed(dtype type) {
    return is_listed(type) ? as_size(size_of(type)) : 0;
}

// Another shape of the same elements, in row-major order.
inline any_arrangement dense(const any_arrangement& like, const shape& extents) {
    return {like.type(), like.element_size(), extents, row_major{}, unbounded};
}

// For a view that has been placed.
inline status check_destination_type(dtype type, index_t size, const any_arrangement& dst) {
    if (type == dst.type() && size == element_size_of(dst)) return {};
    return with_copied_text({errc::invalid_argument, "the result's elements are {text}"},
                            {text_of(type), ", but the destination's are ", text_of(dst.type())});
}

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
