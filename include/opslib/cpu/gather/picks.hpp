// The inner loops of a gather whose slices are single elements or rows, which they find in a table.
#pragma once

#include <opslib/cpu/moves.hpp>
#include <opslib/reference/gather.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// How many entries follow a table of source offsets, for prefetching.
inline constexpr index_t pick_lookahead = 32;

// Moves `count` elements of `size` bytes, once for each step of `repeats`.
struct picks {
    const std::byte* src;
    std::byte* dst;
    const index_t* from;
    const index_t* to;
    index_t count;
    index_t size;
    loop repeats;
    index_t first;  // of all the slices, the number of the first
    index_t pace;   // in bytes per slice, at which the next row of the source is prefetched
    // In place of `from`, for `pick_directly`.
    const std::byte* indices;
    index_t extent;
};
using pick_function = void(picks);

// To neighbouring elements, for which the first entry of `to` will do. The indices jump about in a
// row of the source, so the next one is fetched in order meanwhile.
template <index_t Size, class Offset>
OPSLIB_INLINE void pick_groups(const picks& work, Offset offset_of) {
    const loop rows = work.repeats;
    const index_t grouped = round_down(work.count, 8);
    std::byte* const first = work.dst + work.to[0];
    for (index_t row = 0; grouped != 0 && row < rows.extent; ++row) {
        const std::byte* const src = work.src + row * rows.src;
        for (index_t i = 0; i < grouped; i += 8) {
            prefetch(address_of(src, rows.src + (work.first + i) * work.pace));
            std::byte group[8 * Size];  // so that no store stands between the loads
            OPSLIB_UNROLL
            for (index_t k = 0; k < 8; ++k)
                std::memcpy(group + k * Size, src + offset_of(i + k), Size);
            std::memcpy(first + row * rows.dst + i * Size, group, sizeof group);
        }
    }
    // The last few go down the rows, which keeps the inner loop long when they are all there is.
    OPSLIB_NO_UNROLL
    for (index_t i = grouped; i < work.count; ++i) {
        const std::byte* const src = work.src + offset_of(i);
        for (index_t row = 0; row < rows.extent; ++row)
            std::memcpy(pinned(first + i * Size + row * rows.dst), src + row * rows.src, Size);
    }
}

template <index_t Size>
void pick_adjacent(picks work) {
    pick_groups<Size>(work, [&](index_t i) { return work.from[i]; });
}

// Where too few rows would share a table to pay for it. The source is contiguous.
template <index_t Size, class Index>
void pick_directly(picks work) {
    pick_groups<Size>(work, [&](index_t i) {
        const index_t value =
            load_index<Index>(work.indices + (work.first + i) * as_index(sizeof(Index)));
        return (value < 0 ? value + work.extent : value) * Size;
    });
}

// Elements of up to a cache line.
template <class Mover>
void pick_scattered(picks work) {
    for (index_t row = 0; row < work.repeats.extent; ++row) {
        const std::byte* const src = work.src + row * work.repeats.src;
        std::byte* const dst = work.dst + row * work.repeats.dst;
        for (index_t i = 0; i < work.count; ++i) {
            const std::uintptr_t later = address_of(src, work.from[i + pick_lookahead]);
            prefetch(later);
            if constexpr (Mover::most > 32) prefetch(later + as_size(work.size - 1));
            Mover::move(dst + work.to[i], src + work.from[i], work.size);
        }
    }
}

// Rows of a cache line or more. Each line that moves prefetches one of a later row.
template <class V, bool Streaming>
void pick_rows(picks work) {
    const index_t size = work.size;
    const index_t ahead = std::min(divide_up(4096, size), pick_lookahead);
    for (index_t row = 0; row < work.repeats.extent; ++row) {
        const std::byte* const src = work.src + row * work.repeats.src;
        std::byte* const dst = work.dst + row * work.repeats.dst;
        for (index_t i = 0; i < work.count; ++i) {
            const std::byte* const from = src + work.from[i];
            std::byte* const to = dst + work.to[i];
            const std::uintptr_t later = address_of(src, work.from[i + ahead]);
            // Lane by lane, the end of a row and the start of the next stream as one line.
            const bool streams = Streaming && (address_of(to) | as_size(size)) % lane_bytes == 0;
            index_t done = 0;
            for (; done + cache_line <= size; done += cache_line) {
                prefetch(later + as_size(done));
                OPSLIB_UNROLL
                for (index_t k = done; k < done + cache_line; k += V::width)
                    put<V>(to + k, V::load(from + k), streams);
            }
            prefetch(later + as_size(size - 1));
            if (streams)
                for (; done < size; done += lane_bytes)
                    V::narrow::stream(to + done, V::narrow::load(from + done));
            else if (done != size)
                long_move<V>::move_line(to + size - cache_line, from + size - cache_line);
        }
    }
    if constexpr (Streaming) finish_streaming();
}

}  // namespace opslib::detail::inline OPSLIB_ISA
