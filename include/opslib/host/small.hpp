// Shortcuts for direct calls on small tensors.
#pragma once

#include <opslib/core/backend.hpp>
#include <opslib/core/overlap.hpp>
#include <opslib/cpu/kernel.hpp>
#include <opslib/cpu/small_move.hpp>
#include <opslib/host/addresses.hpp>
#include <opslib/lower/linear.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

OPSLIB_INLINE bool is_small_and_simple(const transfer& call, const std::byte* src,
                                       const std::byte* dst) {
    return call.count > 0 && call.count <= max_small_count && call.element_size <= cache_line &&
           !call.has_blocks() && src && dst && !danger_zone(call).holds(distance_between(src, dst));
}

template <index_t Size>
void move_small_transfer(const transfer& call, const std::byte* src, std::byte* dst) {
    nest work;
    lower_strided(call, work);
    move_small<Size>(work.loops, src + work.src_offset, dst + work.dst_offset);
}

template <class Backend, class Src, class Dst>
concept dense_on_tuned_backend =
    std::derived_from<Backend, reference_t> && !std::same_as<Backend, reference_t> &&
    std::same_as<typename Src::layout_type, row_major> &&
    std::same_as<typename Dst::layout_type, row_major> &&
    sizeof(typename Src::value_type) <= cache_line;

// Checks and runs a permutation of a small dense tensor in two passes over its axes. Returns false,
// having written nothing, if the tensor is not small or anything is wrong.
template <class Src, class Dst>
OPSLIB_INLINE bool try_small_permute(const Src& src, const Dst& dst, const axes& order) {
    constexpr index_t size = sizeof(typename Src::value_type);
    const shape& in = src.shape();
    const std::size_t rank = given_size(in);
    if (rank > max_rank || given_size(dst.shape()) != rank || given_size(order) != rank)
        return false;

    index_t src_strides[max_rank];
    index_t count = 1;
    for (std::size_t axis = rank; axis-- > 0;) {
        src_strides[axis] = count * size;
        if (in[axis] < 1 || in[axis] > max_small_count || (count *= in[axis]) > max_small_count)
            return false;
    }
    loop loops[max_rank];
    std::size_t depth = 0;
    std::uint64_t seen = 0;
    index_t bytes = size;
    for (std::size_t position = rank; position-- > 0;) {
        const std::size_t axis = as_size(order[position]) + (order[position] < 0 ? rank : 0);
        if (axis >= rank || (seen >> axis & 1U) || dst.shape()[position] != in[axis]) return false;
        seen |= std::uint64_t{1} << axis;
        if (in[axis] > 1) loops[depth++] = {in[axis], src_strides[axis], bytes};
        bytes *= in[axis];
    }
    if (!src.data() || !dst.data() || bounds_of(src).end < count || bounds_of(dst).end < count ||
        magnitude(distance_between(src.data(), dst.data())) < bytes)
        return false;
    move_small<size>({loops, depth}, reinterpret_cast<const std::byte*>(src.data()),
                     reinterpret_cast<std::byte*>(dst.data()));
    return true;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
