// Rows that are read backwards.
#pragma once

#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The source points at the last element of the row, which has one lane or more.
template <class V, index_t Size>
struct reverse_row {
    explicit reverse_row(const job&) {}

    // Goes up the source and down the destination: memory minds the order of reads more.
    OPSLIB_INLINE void operator()(stretch part) const {
        using narrow = typename V::narrow;
        const std::byte* const last_lane = part.src + Size - lane_bytes;
        const index_t size = part.count * Size;
        const bool streaming =
            part.hints.streaming && (address_of(part.dst) | as_size(size)) % lane_bytes == 0;
        const auto move_lane = [&](index_t at) {
            put<narrow>(part.dst + at, reverse_lanes<V, Size>(narrow::load(last_lane - at)),
                        streaming);
        };
        index_t left = size;
        const index_t unaligned = static_cast<index_t>(address_of(part.dst, size) % cache_line);
        if (size >= 4 * cache_line && unaligned % Size == 0) {
            OPSLIB_NO_UNROLL
            for (index_t done = 0; done < unaligned; done += lane_bytes)
                move_lane(size - done - lane_bytes);
            left -= unaligned;
        }
        for (; left >= cache_line; left -= cache_line) {
            const index_t at = left - cache_line;
            if (part.hints.prefetches()) {
                prefetch_to_read(address_of(part.src, part.hints.src_ahead - at));
                if (!streaming) prefetch_to_write(address_of(part.dst, part.hints.dst_ahead + at));
            }
            OPSLIB_UNROLL
            for (index_t i = at; i < left; i += V::width)
                put<V>(part.dst + i,
                       reverse_lanes<V, Size>(load_lanes<V>(last_lane - i, -lane_bytes)),
                       streaming);
        }
        OPSLIB_NO_UNROLL
        for (; left > 0; left -= lane_bytes) move_lane(std::max<index_t>(left - lane_bytes, 0));
    }
};

template <class V, index_t Granule>
struct reverse_kernel {
    static constexpr std::string_view name = "reverse";
    static constexpr cost planning = 0;
    // A row runs backwards, so the line that it shares with the next is streamed in two parts.
    static constexpr index_t least_streamed = 1024;

    static stretch_function* function(index_t size) {
        return for_size<stretch_function, Granule, 1, 2, 4, 8, 16>(
            size, [](auto bytes) { return &repeat_stretch<reverse_row<V, bytes>>; });
    }

    OPSLIB_PLANNING static cost rate(const job& task) {
        const nest& work = task.work;
        if (!only_moves(work) || work.loops.empty() || !function(work.element)) return cannot;
        const loop& row = work.loops[0];
        if (row.dst != work.element || row.src != -work.element ||
            row.extent * row.dst < lane_bytes)
            return cannot;
        const index_t bytes = row.extent * row.dst;
        return stretches_cost(work, 0, 0.037 * as_cost(bytes) + 11) +
               traffic_in_order(task, bytes >= least_streamed && streams_from(task, 0));
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        auto& notes = task.start_notes<stretch_notes>();
        prepare_stretches(task, notes, function(task.work.element), 0, cache_line);
        // Rows run from their ends, so what lies ahead within one lies the other way.
        const loop& row = task.work.loops[0];
        if (row.extent * row.dst > long_row) {
            notes.hints.src_ahead *= -1;
            notes.hints.dst_ahead *= -1;
        }
        notes.hints.streaming &= row.extent * row.dst >= least_streamed;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
