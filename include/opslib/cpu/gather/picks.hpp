// The kernels of a gather whose slices are single elements or rows, which they find in a table.
#pragma once

#include <opslib/cpu/moves.hpp>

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
};
using pick_function = void(picks);

// From a source in the caches to neighbouring elements. Reads only the first entry of `to`.
template <index_t Size>
void pick_adjacent(picks work) {
    for (index_t row = 0; row < work.repeats.extent; ++row) {
        const std::byte* const src = work.src + row * work.repeats.src;
        std::byte* const dst = work.dst + row * work.repeats.dst + work.to[0];
        index_t i = 0;
        for (; i + 8 <= work.count; i += 8) {
            std::byte group[8 * Size];  // so that no store stands between the loads
            OPSLIB_UNROLL
            for (index_t k = 0; k < 8; ++k)
                std::memcpy(group + k * Size, src + work.from[i + k], Size);
            std::memcpy(dst + i * Size, group, sizeof group);
        }
        OPSLIB_NO_UNROLL
        for (; i < work.count; ++i) std::memcpy(pinned(dst + i * Size), src + work.from[i], Size);
    }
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
            if constexpr (!Mover::is_short) prefetch(later + as_size(work.size - 1));
            Mover::move(dst + work.to[i], src + work.from[i], work.size);
        }
    }
}

// Rows of a cache line or more. Each line that moves prefetches one of a later row.
template <class V, bool Streaming>
void pick_rows(picks work) {
    const index_t size = work.size;
    const index_t ahead = std::min(divide_up(3072, size), pick_lookahead);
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

// Those of one architecture, for elements whose size is a multiple of a granule.
struct pick_kernels {
    pick_function* (*adjacent)(index_t size);  // null for most sizes
    pick_function* (*any)(index_t size, bool streaming);
};

template <class V, index_t Granule>
inline constexpr pick_kernels pick_kernels_of{
    [](index_t size) {
        return for_size<pick_function, Granule, 1, 2, 4, 8>(
            size, [](auto bytes) { return &pick_adjacent<bytes>; });
    },
    [](index_t size, bool streaming) {
        return for_mover<pick_function, V, Granule>(size, [&]<class Mover>(Mover) {
            if constexpr (std::same_as<Mover, long_move<V>>)
                return streaming ? &pick_rows<V, true> : &pick_rows<V, false>;
            else
                return &pick_scattered<Mover>;
        });
    }};

}  // namespace opslib::detail::inline OPSLIB_ISA
