// Rows that are read backwards.
#pragma once

#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The source points at the last element of the row, which has one lane or more.
template <class V, index_t Size>
struct reverse_row {
    explicit reverse_row(const job&) {}

    OPSLIB_INLINE void operator()(stretch part) const {
        using narrow = typename V::narrow;
        const std::byte* const last_lane = part.src + Size - lane_bytes;
        const index_t size = part.count * Size;
        const bool streaming =
            part.hints.streaming && (address_of(part.dst) | as_size(size)) % lane_bytes == 0;
        index_t done = 0;
        for (; done + cache_line <= size; done += cache_line) {
            prefetch(address_of(part.src, part.hints.src_ahead - done));
            if (!streaming) prefetch(address_of(part.dst, part.hints.dst_ahead + done));
            OPSLIB_UNROLL
            for (index_t i = 0; i < cache_line; i += V::width)
                put<V>(part.dst + done + i,
                       reverse_lanes<V, Size>(load_lanes<V>(last_lane - done - i, -lane_bytes)),
                       streaming);
        }
        OPSLIB_NO_UNROLL
        for (; done < size; done += lane_bytes) {
            const index_t at = std::min(done, size - lane_bytes);
            put<narrow>(part.dst + at, reverse_lanes<V, Size>(narrow::load(last_lane - at)),
                        streaming);
        }
    }
};

template <class V, index_t Granule>
struct reverse_kernel {
    static constexpr std::string_view name = "reverse";

    static stretch_function* function(index_t size) {
        return for_size<stretch_function, Granule, 1, 2, 4, 8, 16>(
            size, [](auto bytes) { return &repeat_stretch<reverse_row<V, bytes>>; });
    }

    static fit rate(const job& task) {
        const nest& work = task.work;
        if (!only_moves(work) || work.loops.empty() || !function(work.element)) return fit::cannot;
        const loop& row = work.loops[0];
        if (row.dst != work.element || row.src != -work.element ||
            row.extent * row.dst < lane_bytes)
            return fit::cannot;
        return row.extent * row.dst > cache_line ? fit::good : fit::poor;
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        prepare_stretches(task, task.start_notes<stretch_notes>(), function(task.work.element), 0,
                          cache_line);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
