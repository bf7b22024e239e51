// A small permutation whose shapes are known at compile time, as straight-line code.
#pragma once

#include <array>

#include <opslib/cpu/networks.hpp>
#include <opslib/lower/odometer.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr index_t max_fixed_count = 64;
inline constexpr index_t max_fixed_bytes = 512;

// For each element of the destination, the position of its source.
template <std::size_t Count>
using source_positions = std::array<index_t, Count>;

// The nest's elements are 1 byte, and its destination is dense.
template <std::size_t Count>
constexpr source_positions<Count> positions_of(const nest& work) {
    source_positions<Count> positions{};
    odometer at(work.loops);
    for (std::size_t i = 0; i < Count; ++i, at.advance()) positions[as_size(at.dst)] = at.src;
    return positions;
}

// The rows of the source if the permutation transposes a matrix of whole tiles, else 0.
template <std::size_t Count>
constexpr index_t tiled_rows(const source_positions<Count>& positions, index_t size) {
    if (Count < 2 || size >= lane_bytes || lane_bytes % size != 0) return 0;
    const index_t columns = positions[1 % Count];
    const index_t rows = as_index(Count) / columns;
    for (index_t i = 0; i < as_index(Count); ++i)
        if (positions[as_size(i)] != i % rows * columns + i / rows) return 0;
    return rows * size % lane_bytes == 0 && columns * size % lane_bytes == 0 ? rows : 0;
}

// Reads all before it writes any, so the tensors may overlap.
template <class Arch, index_t Size, auto Positions>
OPSLIB_INLINE void move_fixed(const std::byte* src, std::byte* dst) {
    constexpr index_t count = Positions.size();
    if constexpr (constexpr index_t rows = tiled_rows(Positions, Size); rows != 0) {
        using V = typename registers_for<Arch>::narrow;
        constexpr index_t side = lane_bytes / Size;
        constexpr index_t columns = count / rows;
        constexpr index_t across = columns / side;
        lane tiles[count / (side * side)][side];
        OPSLIB_UNROLL
        for (index_t tile = 0; tile < count / (side * side); ++tile) {
            OPSLIB_UNROLL
            for (index_t i = 0; i < side; ++i)
                tiles[tile][i] = V::load(src + (tile / across * side + i) * columns * Size +
                                         tile % across * lane_bytes);
            transpose_lanes<Size>(tiles[tile]);
        }
        OPSLIB_UNROLL
        for (index_t tile = 0; tile < count / (side * side); ++tile) {
            OPSLIB_UNROLL
            for (index_t i = 0; i < side; ++i)
                V::store(
                    dst + (tile % across * side + i) * rows * Size + tile / across * lane_bytes,
                    tiles[tile][i]);
        }
    } else {
        std::byte held[count][Size];
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            (std::memcpy(held[I], src + std::get<I>(Positions) * Size, Size), ...);
            (std::memcpy(dst + I * Size, held[I], Size), ...);
        }(std::make_index_sequence<count>{});
    }
}

}  // namespace opslib::detail::inline OPSLIB_ISA
