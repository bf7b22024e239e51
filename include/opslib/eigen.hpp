/// Views of Eigen's matrices, arrays and tensors, and Eigen maps of views. No element is copied.
///
/// Only a caller who has tensors includes Eigen's Tensor module.
#pragma once

#include <Eigen/Core>

#include <array>
#include <utility>

#include <opslib/interop/checks.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

inline constexpr std::string_view to_eigen_name = "to_eigen";

template <class E>
concept eigen_matrix = (E::Flags & Eigen::DirectAccessBit) != 0 && requires(E& matrix) {
    matrix.data();
    matrix.rowStride();
};

// Tensor, TensorFixedSize and TensorMap. A TensorRef, whose data() may be null, has no Options.
template <class E>
concept eigen_tensor = requires(E& tensor) {
    E::NumIndices;
    E::Options;
    tensor.data();
};

template <class E>
using eigen_element_t = std::remove_pointer_t<decltype(std::declval<E&>().data())>;

template <class E>
inline constexpr bool owns_elements = std::derived_from<E, Eigen::PlainObjectBase<E>>;
template <eigen_tensor E>
inline constexpr bool owns_elements<E> = std::is_default_constructible_v<E>;
// It holds a copy of an expression that it cannot refer to.
template <class Plain, int Options, class Stride>
inline constexpr bool owns_elements<Eigen::Ref<const Plain, Options, Stride>> = true;

template <class E>
constexpr bool is_row_major() {
    if constexpr (eigen_tensor<E>)
        return static_cast<int>(E::Layout) == Eigen::RowMajor;
    else
        return E::IsRowMajor;
}

template <class E>
using dense_layout_of = std::conditional_t<is_row_major<E>(), row_major, col_major>;

// The indices are constants because Eigen's two kinds of dimensions differ in their signedness.
template <eigen_tensor E>
shape tensor_extents(const typename E::Dimensions& dimensions) {
    return [&]<std::size_t... Axes>(std::index_sequence<Axes...>) {
        return shape{dimensions[Axes]...};
    }(std::make_index_sequence<E::NumIndices>{});
}

template <eigen_tensor E>
auto view_of_eigen(E& tensor) {
    return view<eigen_element_t<E>, dense_layout_of<E>>(tensor.data(),
                                                        tensor_extents<E>(tensor.dimensions()));
}

template <eigen_matrix E>
auto view_of_eigen(E& matrix) {
    using element = eigen_element_t<E>;
    using type = std::remove_const_t<E>;
    constexpr bool dense = std::derived_from<type, Eigen::PlainObjectBase<type>>;
    if constexpr (E::IsVectorAtCompileTime && dense)
        return view<element>(matrix.data(), {matrix.size()});
    else if constexpr (E::IsVectorAtCompileTime)
        return view<element, strided>(matrix.data(), {matrix.size()}, {matrix.innerStride()});
    else if constexpr (dense)
        return view<element, dense_layout_of<E>>(matrix.data(), {matrix.rows(), matrix.cols()});
    else
        return view<element, strided>(matrix.data(), {matrix.rows(), matrix.cols()},
                                      {matrix.rowStride(), matrix.colStride()});
}

template <class Map>
inline constexpr bool is_eigen_map = eigen_tensor<Map> && !std::is_default_constructible_v<Map>;
template <class Plain, int Options, class Stride>
inline constexpr bool is_eigen_map<Eigen::Map<Plain, Options, Stride>> = true;

// `wanted` and `most` may be Eigen::Dynamic.
constexpr status check_eigen_extent(const shape& extents, std::size_t axis, int wanted, int most) {
    if (wanted != Eigen::Dynamic) return check_fixed_extent(extents, axis, wanted);
    if (most == Eigen::Dynamic || extents[axis] <= most) return {};
    return {errc::shape_mismatch, "axis {} has extent {}, but the type asked for holds at most {}",
            axis, extents[axis], most};
}

template <class Map>
constexpr status check_matrix_shape(const shape& extents) {
    if (const status same = check_rank(extents, Map::IsVectorAtCompileTime ? 1 : 2); !same)
        return same;
    if (const status fit = check_all_fit<Eigen::Index>(extents, "an extent"); !fit) return fit;
    if (Map::IsVectorAtCompileTime)
        return check_eigen_extent(extents, 0, Map::SizeAtCompileTime, Map::MaxSizeAtCompileTime);
    const status rows =
        check_eigen_extent(extents, 0, Map::RowsAtCompileTime, Map::MaxRowsAtCompileTime);
    return rows ? check_eigen_extent(extents, 1, Map::ColsAtCompileTime, Map::MaxColsAtCompileTime)
                : rows;
}

// Takes the numbers that the type leaves open.
template <class Stride>
Stride make_stride(Eigen::Index outer, Eigen::Index inner) {
    constexpr int fixed_outer = Stride::OuterStrideAtCompileTime;
    constexpr int fixed_inner = Stride::InnerStrideAtCompileTime;
    if (fixed_outer != Eigen::Dynamic) outer = fixed_outer;
    if (fixed_inner != Eigen::Dynamic) inner = fixed_inner;
    if constexpr (std::constructible_from<Stride, Eigen::Index, Eigen::Index>)
        return Stride(outer, inner);
    else
        return Stride(fixed_outer == 0 ? inner : outer);
}

template <class Plain, int Options, class Stride, class T>
auto make_map(std::type_identity<Eigen::Map<Plain, Options, Stride>>, T* first,
              const shape& extents, const opslib::strides& steps)
    -> result<Eigen::Map<Plain, Options, Stride>> {
    using map = Eigen::Map<Plain, Options, Stride>;
    if (const status valid = check_matrix_shape<map>(extents); !valid) return valid;
    if constexpr (map::IsVectorAtCompileTime) {
        const map vector(first, extents[0], make_stride<Stride>(extents[0] * steps[0], steps[0]));
        if (const status same = check_stride(extents, steps, 0, vector.innerStride()); !same)
            return same;
        return vector;
    } else {
        // A BLAS behind Eigen checks the outer stride even where it is never used.
        constexpr std::size_t inner = map::IsRowMajor ? 1 : 0;
        constexpr std::size_t outer = 1 - inner;
        const bool empty = extents.count() == 0;
        const index_t inner_step = empty || extents[inner] == 1 ? 1 : steps[inner];
        const index_t outer_step =
            empty || extents[outer] == 1 ? extents[inner] * inner_step : steps[outer];
        const map matrix(first, extents[0], extents[1],
                         make_stride<Stride>(outer_step, inner_step));
        if (const status same = check_stride(extents, steps, inner, matrix.innerStride()); !same)
            return same;
        if (const status same = check_stride(extents, steps, outer, matrix.outerStride()); !same)
            return same;
        return matrix;
    }
}

template <eigen_tensor Map, class T>
result<Map> make_map(std::type_identity<Map>, T* first, const shape& extents,
                     const opslib::strides& steps) {
    using index = typename Map::Index;
    constexpr std::size_t rank = Map::NumIndices;
    if (const status same = check_rank(extents, rank); !same) return same;
    if (const status fit = check_all_fit<index>(extents, "an extent"); !fit) return fit;
    if (const status fits = check_fits<index>(extents.count(), "the size"); !fits) return fits;
    const opslib::strides dense = view<T, dense_layout_of<Map>>(first, extents).strides();
    // The default is all zeros, unless the type fixes the extents.
    const shape fixed_extents = tensor_extents<Map>({});
    std::array<index, rank> sizes{};
    for (std::size_t axis = 0; axis != rank; ++axis) {
        if (const index_t wanted = fixed_extents[axis]; wanted != 0)
            if (const status same = check_fixed_extent(extents, axis, wanted); !same) return same;
        if (const status same = check_stride(extents, steps, axis, dense[axis]); !same) return same;
        sizes[axis] = static_cast<index>(extents[axis]);
    }
    return Map(first, sizes);
}

// In bytes.
template <class Map>
inline constexpr int map_alignment = Map::Options & Eigen::AlignedMask;
template <class Plain, int Options, class Stride>
inline constexpr int map_alignment<Eigen::Map<Plain, Options, Stride>> =
    Options & Eigen::AlignedMask;

}  // namespace detail::inline OPSLIB_ISA

inline namespace OPSLIB_ISA {

/// A view of a matrix, array, map, block, transpose or `Ref`, or of a `Tensor`, `TensorFixedSize`
/// or `TensorMap`. A type that is a vector gives one axis. The elements are const if `data()` gives
/// them so. Types that own their elements and all tensors give a dense layout; others, `strided`.
template <class E>
auto from_eigen(E&& object) {
    using type = std::remove_cvref_t<E>;
    constexpr bool in_memory = detail::eigen_matrix<type> || detail::eigen_tensor<type>;
    static_assert(in_memory,
                  "This is no Eigen object whose elements lie in memory: assign it to a matrix or "
                  "a tensor first.");
    if constexpr (in_memory) {
        static_assert(std::is_lvalue_reference_v<E> || !detail::owns_elements<type>,
                      "The view would outlive this temporary's elements: give it a name first.");
        return detail::view_of_eigen(object);
    }
}

/// An `Eigen::Map` or `Eigen::TensorMap` of a view's elements. Refuses a view whose rank, extents,
/// strides or alignment that type cannot hold. Never bind the map of a broadcast view to an
/// `Eigen::Ref`, which takes a stride of 0 for "dense" and reads past the tensor: pass `eval()`.
template <class Map, class T, class Layout>
result<Map> to_eigen(const view<T, Layout>& tensor) {
    static_assert(detail::is_eigen_map<Map>,
                  "Ask to_eigen for an Eigen::Map or an Eigen::TensorMap, which copies nothing.");
    static_assert(detail::explain_element<T, detail::eigen_element_t<Map>>());
    status valid = detail::check_reachable(tensor);
    if constexpr (detail::map_alignment<Map> != 0)
        if (valid) valid = detail::check_alignment(tensor.data(), detail::map_alignment<Map>);
    if (!valid) return detail::blame(valid, detail::to_eigen_name);
    result<Map> map = detail::make_map(std::type_identity<Map>{}, tensor.data(), tensor.shape(),
                                       detail::conventional_strides(tensor));
    if (!map) return detail::blame(map.error(), detail::to_eigen_name);
    return map;
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
