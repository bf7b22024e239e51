// Moving a small tensor, for which choosing a kernel would take longer than the work.
#pragma once

#include <algorithm>
#include <cstring>

#include <opslib/cpu/networks.hpp>
#include <opslib/lower/odometer.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr index_t max_small_count = 512;

// Whether tiles of one lane can transpose these loops.
constexpr bool fits_small_tiles(const loop& rows, const loop& columns, index_t size) {
    return size < lane_bytes && lane_bytes % size == 0 && rows.dst == size && columns.src == size &&
           rows.extent * size >= lane_bytes && columns.extent * size >= lane_bytes;
}

template <index_t Size>
OPSLIB_INLINE void transpose_small(const std::byte* src, std::byte* dst, loop rows, loop columns) {
    using V = registers_for<xsimd::default_arch>::narrow;
    constexpr index_t side = lane_bytes / Size;
    for (index_t next_column = 0; next_column < columns.extent; next_column += side) {
        const index_t column = std::min(next_column, columns.extent - side);
        for (index_t next_row = 0; next_row < rows.extent; next_row += side) {
            const index_t row = std::min(next_row, rows.extent - side);
            const std::byte* const from = pinned(src + row * rows.src + column * Size);
            std::byte* const to = pinned(dst + column * columns.dst + row * Size);
            lane tile[side];
            OPSLIB_UNROLL
            for (index_t i = 0; i < side; ++i) tile[i] = V::load(from + i * rows.src);
            transpose_lanes<Size>(tile);
            OPSLIB_UNROLL
            for (index_t i = 0; i < side; ++i) V::store(to + i * columns.dst, tile[i]);
        }
    }
}

template <index_t Size>
OPSLIB_INLINE void move_small_matrix(const std::byte* src, std::byte* dst, loop inner, loop outer) {
    if constexpr (Size < lane_bytes && lane_bytes % Size == 0)
        if (fits_small_tiles(inner, outer, Size))
            return transpose_small<Size>(src, dst, inner, outer);
    // The first cache does not mind the order, so the longer loop goes inside.
    if (inner.extent < outer.extent) std::swap(inner, outer);
    for (index_t j = 0; j < outer.extent; ++j) {
        const std::byte* const from = src + j * outer.src;
        std::byte* const to = dst + j * outer.dst;
        index_t i = 0;
        for (; i + 4 <= inner.extent; i += 4) {
            OPSLIB_UNROLL
            for (index_t k = 0; k < 4; ++k)
                std::memcpy(pinned(to + i * inner.dst) + k * inner.dst,
                            pinned(from + i * inner.src) + k * inner.src, Size);
        }
        OPSLIB_NO_UNROLL
        for (; i < inner.extent; ++i)
            std::memcpy(pinned(to + i * inner.dst), from + i * inner.src, Size);
    }
}

// The loops run from the innermost of the destination outwards, and get reordered.
template <index_t Size>
OPSLIB_NOINLINE void move_small(list_view<loop> loops, const std::byte* src, std::byte* dst) {
    const auto loop_at = [&](std::size_t i) {
        return i < loops.size() ? loop{loops[i].extent, loops[i].src, loops[i].dst} : loop{1, 0, 0};
    };
    // Second comes a loop that makes tiles, or else the longest.
    for (std::size_t i = 2; i < loops.size() && !fits_small_tiles(loops[0], loops[1], Size); ++i)
        if (loops[i].extent > loops[1].extent || fits_small_tiles(loops[0], loops[i], Size))
            std::swap(loops[1], loops[i]);
    const loop inner = loop_at(0);
    const loop middle = loop_at(1);
    const loop third = loop_at(2);
    const auto outer = loops.from(std::min<std::size_t>(loops.size(), 3));
    odometer at(outer);
    for (index_t left = count_of(outer); left > 0; --left, at.advance())
        for (index_t k = 0; k < third.extent; ++k)
            move_small_matrix<Size>(src + at.src + k * third.src, dst + at.dst + k * third.dst,
                                    inner, middle);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
