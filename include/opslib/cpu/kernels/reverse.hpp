// Rows that are read backwards.
#pragma once

#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// `src` points at the last element of the row, which has one lane or more.
template <class V, index_t Size>
void reverse_stretch(const job& task, const std::byte* src, std::byte* dst, index_t count) {
    using narrow = typename V::narrow;
    const std::byte* const last_lane = src + Size - lane_bytes;
    const index_t size = count * Size;
    const bool streaming =
        task.notes<stretch_notes>().streaming && address_of(dst) % lane_bytes == 0;
    index_t done = 0;
    for (; done + cache_line <= size; done += cache_line) {
        prefetch(address_of(src, -done - 1024));
        OPSLIB_UNROLL
        for (index_t i = 0; i < cache_line; i += V::width)
            put<V>(dst + done + i,
                   reverse_lanes<V, Size>(load_lanes<V>(last_lane - done - i, -lane_bytes)),
                   streaming);
    }
    for (; done < size; done += lane_bytes) {
        const index_t at = std::min(done, size - lane_bytes);
        narrow::store(dst + at, reverse_lanes<V, Size>(narrow::load(last_lane - at)));
    }
}

template <class V, index_t Granule>
struct reverse_kernel {
    static constexpr std::string_view name = "reverse";

    static stretch_function* function(index_t size) {
        return for_size<stretch_function, Granule, 1, 2, 4, 8, 16>(
            size, [](auto bytes) { return &reverse_stretch<V, bytes>; });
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

    static void prepare(job& task) {
        prepare_stretches(task, task.start_notes<stretch_notes>(), function(task.work.element), 0);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
