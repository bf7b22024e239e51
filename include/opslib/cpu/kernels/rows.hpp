// Long runs that are contiguous on both sides.
#pragma once

#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class V>
struct copy_run {
    explicit copy_run(const job&) {}

    OPSLIB_INLINE void operator()(stretch part) const {
        if (!part.hints.streaming) return through_caches(part);
        std::uintptr_t next = address_of(part.src, part.hints.src_ahead);
        stream_bytes<V>(part.dst, part.src, part.count, [&] {
            prefetch(next);
            next += cache_line;
        });
    }

    // Below a few pages, aligned stores and prefetching across rows beat memcpy.
    OPSLIB_INLINE static void through_caches(stretch part) {
        if (part.count < cache_line) return copy_short(part.dst, part.src, part.count);
        if (part.count > 8192) {
            std::memcpy(part.dst, part.src, as_size(part.count));
            return;
        }
        copy_aligned<V>(part.dst, part.src, part.count, [&](index_t done) {
            prefetch(address_of(part.src, done + part.hints.src_ahead));
            prefetch(address_of(part.dst, done + part.hints.dst_ahead));
        });
    }
};

template <class V, index_t Granule>
struct rows_kernel {
    static constexpr std::string_view name = "rows";

    static fit rate(const job& task) {
        const nest& work = task.work;
        if (!only_moves(work)) return fit::cannot;
        if (work.loops.empty() || work.element >= 2048) return fit::good;
        return work.element >= cache_line ? fit::poor : fit::cannot;
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        unfold_element(task.work);
        prepare_stretches(task, task.start_notes<stretch_notes>(), &repeat_stretch<copy_run<V>>, 0,
                          4096);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
