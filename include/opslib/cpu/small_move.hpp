// A direct call on a small tensor, for which choosing a kernel would take longer than the work.
#pragma once

#include <cstring>

#include <opslib/cpu/primitives.hpp>
#include <opslib/plan/lower.hpp>
#include <opslib/plan/odometer.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr index_t max_small_count = 384;

template <std::size_t Size>
OPSLIB_INLINE void move_small_matrix(const std::byte* src, std::byte* dst, loop inner, loop outer) {
    for (index_t j = 0; j < outer.extent; ++j) {
        const std::byte* const from = src + j * outer.src;
        std::byte* const to = dst + j * outer.dst;
        OPSLIB_NO_UNROLL
        for (index_t i = 0; i < inner.extent; ++i)
            std::memcpy(pinned(to + i * inner.dst), from + i * inner.src, Size);
    }
}

// The tensors have no blocks and do not overlap.
template <std::size_t Size>
OPSLIB_INLINE void move_small(const transfer& call, const std::byte* src, std::byte* dst) {
    nest work;
    lower_strided(call, work);
    loop_list& loops = work.loops;
    while (loops.size() < 3) loops.push_back({1, 0, 0});
    // The first cache does not mind the order, so the longest loop goes innermost.
    for (std::size_t i = 1; i < loops.size(); ++i)
        if (loops[i].extent > loops[0].extent) std::swap(loops[0], loops[i]);
    const auto outer = std::span(loops).subspan(3);
    const loop inner = loops[0], middle = loops[1], third = loops[2];
    odometer at(outer);
    for (index_t left = count_of(outer); left > 0; --left, at.advance())
        for (index_t k = 0; k < third.extent; ++k)
            move_small_matrix<Size>(src + work.src_offset + at.src + k * third.src,
                                    dst + work.dst_offset + at.dst + k * third.dst, inner, middle);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
