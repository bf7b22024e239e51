// Long runs that are contiguous on both sides.
#pragma once

#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class V>
void copy_run(const job& task, const std::byte* src, std::byte* dst, index_t size) {
    constexpr index_t ahead = 2048;
    if (!task.notes<stretch_notes>().streaming) {
        std::memcpy(dst, src, as_size(size));
        return;
    }
    // Near the end of a row, the prefetch goes on in the row that is most likely next.
    const loop_list& loops = task.work.loops;
    const index_t lead = std::min(ahead, size);
    std::uintptr_t next = address_of(src, lead);
    std::uintptr_t end = address_of(src, size);
    stream_bytes<V>(dst, src, size, [&] {
        if (next >= end && loops.size() > 1) {
            next = address_of(src, loops[1].src);
            end = ~std::uintptr_t{0};
        }
        prefetch(next);
        next += cache_line;
    });
}

template <class V, index_t Granule>
struct rows_kernel {
    static constexpr std::string_view name = "rows";

    static fit rate(const job& task) {
        const nest& work = task.work;
        if (!only_moves(work)) return fit::cannot;
        if (work.loops.empty() || work.element >= 2048) return fit::good;
        return work.element >= cache_line ? fit::poor : fit::cannot;
    }

    static void prepare(job& task) {
        unfold_element(task.work);
        prepare_stretches(task, task.start_notes<stretch_notes>(), &copy_run<V>, 0, 4096);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
