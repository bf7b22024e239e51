// The inner loops of a gather or a scatter whose slices are shorter than a cache line. Each
// writes the slices of one repeat in order, so that the last of equal indices wins.
#pragma once

#include <opslib/cpu/moves.hpp>
#include <opslib/cpu/picks/index_reader.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// How many entries follow a table of offsets, for prefetching.
inline constexpr index_t pick_lookahead = 32;

// Moves `count` slices of `size` bytes, once for each step of `repeats`.
struct picks {
    const std::byte* src;
    std::byte* dst;
    const index_t* from;
    const index_t* to;
    index_t count;
    index_t size;
    loop repeats;
    index_t first;  // of all the slices, the number of the first
    index_t pace;   // in bytes per slice, at which the next row of the chosen tensor is prefetched
    index_t ahead;  // slices, to the row that is prefetched
};
using pick_function = void(picks);

inline constexpr index_t pick_group = 8;

// Moves so many elements between neighbouring places and those at `offset_of(k)`.
template <index_t Size, bool Scatters, class Offset>
OPSLIB_INLINE void move_group(const std::byte* src, std::byte* dst, Offset offset_of) {
    if constexpr (Scatters) {
        OPSLIB_UNROLL
        for (index_t k = 0; k < pick_group; ++k)
            std::memcpy(dst + offset_of(k), src + k * Size, Size);
    } else {
        std::byte group[pick_group * Size];  // so that no store stands between the loads
        OPSLIB_UNROLL
        for (index_t k = 0; k < pick_group; ++k)
            std::memcpy(group + k * Size, src + offset_of(k), Size);
        std::memcpy(dst, group, sizeof group);
    }
}

// The indices jump about in a row of the chosen tensor, so the next row is fetched in order.
template <bool Scatters>
OPSLIB_INLINE void fetch_next_row(const std::byte* src, const std::byte* dst, const loop& rows,
                                  index_t offset) {
    prefetch(address_of(Scatters ? dst : src, chosen_side(Scatters, rows) + offset));
}

// For neighbouring elements on the other side, for which the first entry of its table will do.
template <index_t Size, bool Scatters>
void pick_adjacent(picks work) {
    const loop rows = work.repeats;
    const index_t grouped = round_down(work.count, pick_group);
    const index_t* const chosen = Scatters ? work.to : work.from;
    const std::byte* const first_src = work.src + (Scatters ? work.from[0] : 0);
    std::byte* const first_dst = work.dst + (Scatters ? 0 : work.to[0]);
    for (index_t row = 0; grouped != 0 && row < rows.extent; ++row) {
        const std::byte* const src = first_src + row * rows.src;
        std::byte* const dst = first_dst + row * rows.dst;
        for (index_t i = 0; i < grouped; i += pick_group) {
            fetch_next_row<Scatters>(src, dst, rows, (work.first + i) * work.pace);
            move_group<Size, Scatters>(src + (Scatters ? i * Size : 0),
                                       dst + (Scatters ? 0 : i * Size),
                                       [&](index_t k) { return chosen[i + k]; });
        }
    }
    // The last few go down the rows, which keeps the inner loop long when they are all there is.
    OPSLIB_NO_UNROLL
    for (index_t i = grouped; i < work.count; ++i) {
        const std::byte* const src = first_src + (Scatters ? i * Size : chosen[i]);
        std::byte* const dst = first_dst + (Scatters ? chosen[i] : i * Size);
        for (index_t row = 0; row < rows.extent; ++row)
            std::memcpy(pinned(dst + row * rows.dst), src + row * rows.src, Size);
    }
}

template <class Mover, bool Scatters>
void pick_scattered(picks work) {
    for (index_t row = 0; row < work.repeats.extent; ++row) {
        const std::byte* const src = work.src + row * work.repeats.src;
        std::byte* const dst = work.dst + row * work.repeats.dst;
        for (index_t i = 0; i < work.count; ++i) {
            const std::uintptr_t later = Scatters ? address_of(dst, work.to[i + pick_lookahead])
                                                  : address_of(src, work.from[i + pick_lookahead]);
            prefetch(later);
            if constexpr (Mover::most > 32) prefetch(later + as_size(work.size - 1));
            Mover::move(dst + work.to[i], src + work.from[i], work.size);
        }
    }
}

}  // namespace opslib::detail::inline OPSLIB_ISA
