// The layouts that strides alone describe. Each layout has an overload of `detail::place`, which
// checks a shape and gives its geometry.
#pragma once

#include <opslib/core/geometry.hpp>
#include <opslib/core/printer.hpp>

namespace opslib {

/// Dense, with the last axis contiguous, as in C and NumPy.
struct row_major {};

/// Dense, with the first axis contiguous, as in Fortran and Eigen.
struct col_major {};

/// One stride per axis, in elements. Strides may be negative or, in a source, zero.
class strided {
public:
    OPSLIB_INLINE constexpr strided(std::initializer_list<detail::integer> steps)
        : strides_(steps) {}
    template <detail::integer_range R>
    OPSLIB_INLINE constexpr strided(R&& steps) : strides_(steps) {}
    OPSLIB_COPYABLE(strided);

    OPSLIB_INLINE constexpr const opslib::strides& strides() const { return strides_; }

private:
    opslib::strides strides_;
};

/// Row-major, with extents known at compile time.
template <index_t... Extents>
struct fixed {
    static_assert(((Extents >= 0) && ...), "The extents of fixed<...> must not be negative.");
    static_assert(sizeof...(Extents) <= max_rank, "fixed<...> takes at most 32 extents.");

    static constexpr shape extents{Extents...};
};

namespace detail::inline OPSLIB_ISA {

template <class Layout>
inline constexpr bool is_fixed = false;
template <index_t... Extents>
inline constexpr bool is_fixed<fixed<Extents...>> = true;

// The rank that a layout's type demands, or `unknown`.
template <class Layout>
inline constexpr index_t static_rank = unknown;
template <index_t... Extents>
inline constexpr index_t static_rank<fixed<Extents...>> = sizeof...(Extents);

// Whether the layout's type guarantees that strides describe it.
template <class Layout>
inline constexpr bool has_strides = true;

OPSLIB_INLINE constexpr status place(row_major, const shape& extents, geometry& out) {
    return set_extents(extents, out) ? status() : why_not_runnable(extents);
}

template <index_t... Extents>
constexpr status place(fixed<Extents...>, const shape& extents, geometry& out) {
    return place(row_major{}, extents, out);
}

constexpr status place(col_major, const shape& extents, geometry& out) {
    if (!set_extents(extents, out)) return why_not_runnable(extents);
    index_t product = 1;
    for (dimension& axis : out.axes) {
        axis.stride = product;
        multiply(product, axis.extent);  // can overflow only in an empty tensor
    }
    return {};
}

constexpr status place(const strided& layout, const shape& extents, geometry& out) {
    if (!set_extents(extents, out)) return why_not_runnable(extents);
    if (given_size(layout.strides()) != extents.size())
        return {errc::invalid_argument, "the {text} has {} axes but {} strides", extents.size(),
                given_size(layout.strides())};
    if (out.count == 0) return {};
    out.end = 1;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        // The stride of an axis with one element is never used, and may be anything.
        const index_t stride = extents[axis] == 1 ? 0 : layout.strides()[axis];
        out.axes[axis].stride = stride;
        index_t reach = stride;
        if (!multiply(reach, extents[axis] - 1) || !add(stride < 0 ? out.lowest : out.end, reach) ||
            out.lowest < -max_span_bytes || out.end > max_span_bytes)
            return {errc::overflow, "the span of the {text} overflows: axis {} has stride {}", axis,
                    stride};
    }
    return {};
}

template <>
struct printer<row_major> {
    static std::string text(row_major) { return "row_major"; }
};

template <>
struct printer<col_major> {
    static std::string text(col_major) { return "col_major"; }
};

template <std::same_as<strided> Layout>
struct printer<Layout> {
    static std::string text(const Layout& layout) {
        return spliced({"strided", opslib::to_string(layout.strides())});
    }
};

template <index_t... Extents>
struct printer<fixed<Extents...>> {
    static std::string text(fixed<Extents...> layout) {
        return spliced({"fixed", opslib::to_string(layout.extents)});
    }
};

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
