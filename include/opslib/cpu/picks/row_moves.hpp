// The inner loops of a gather or a scatter whose slices are rows of a cache line or more. Each line
// that moves prefetches one of a later row.
#pragma once

#include <opslib/cpu/picks/moves.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Calls `move(to, from, later_to, later_from)`, in order within each repeat.
template <class Move>
OPSLIB_INLINE void for_each_picked_row(const picks& work, Move move) {
    for (index_t row = 0; row < work.repeats.extent; ++row) {
        const std::byte* const src = work.src + row * work.repeats.src;
        std::byte* const dst = work.dst + row * work.repeats.dst;
        for (index_t i = 0; i < work.count; ++i)
            move(dst + work.to[i], src + work.from[i], address_of(dst, work.to[i + work.ahead]),
                 address_of(src, work.from[i + work.ahead]));
    }
}

template <class V, bool FetchesSource, bool FetchesDestination>
void move_picked_rows(picks work) {
    const index_t last = work.size - cache_line;
    for_each_picked_row(work, [&](std::byte* to, const std::byte* from, std::uintptr_t later_to,
                                  std::uintptr_t later_from) {
        const auto fetch = [&](index_t offset) {
            if constexpr (FetchesSource) prefetch_to_read(later_from + as_size(offset));
            if constexpr (FetchesDestination) prefetch_to_write(later_to + as_size(offset));
        };
        index_t done = 0;
        OPSLIB_NO_UNROLL
        for (; done < last; done = in_register(done + cache_line)) {
            fetch(done);
            long_move<V>::move_line(to + done, from + done);
        }
        fetch(done);
        fetch(last + cache_line - 1);
        long_move<V>::move_line(to + last, from + last);
    });
}

// Where rows follow each other, the end of one and the start of the next stream as one line.
// Otherwise the lines that a row writes only a part of are fetched.
template <class V, bool Follow>
void stream_picked_rows(picks work) {
    const index_t size = work.size;
    for_each_picked_row(work, [&](std::byte* to, const std::byte* from, std::uintptr_t later_to,
                                  std::uintptr_t later_from) {
        prefetch(later_from + as_size(size - 1));
        if (Follow && (address_of(to) | as_size(size)) % lane_bytes == 0)
            return stream_lanes<V>(to, from, size,
                                   [&](index_t done) { prefetch(later_from + as_size(done)); });
        for (const std::uintptr_t end : {later_to, later_to + as_size(size)})
            if (end % cache_line != 0) prefetch_to_write(end);
        prefetch(later_from);
        stream_bytes<V>(to, from, size, [&] { prefetch(later_from += cache_line); });
    });
}

}  // namespace opslib::detail::inline OPSLIB_ISA
