// Runs of a cache line or more that are contiguous on both sides, in the order of the destination.
#pragma once

#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class V>
struct copy_row {
    explicit copy_row(const job&) {}

    OPSLIB_INLINE void operator()(stretch part) const {
        copy_aligned<V>(part.dst, part.src, part.count, [&](index_t done) {
            if (!part.hints.prefetches()) return;
            prefetch_to_read(address_of(part.src, done + part.hints.src_ahead));
            prefetch_to_write(address_of(part.dst, done + part.hints.dst_ahead));
        });
    }
};

template <class V>
struct unaligned_row {
    explicit unaligned_row(const job&) {}

    OPSLIB_INLINE void operator()(stretch part) const {
        copy_row_ahead<V>(part.dst, part.src, part.count,
                          {part.hints.src_ahead, part.hints.dst_ahead}, false);
    }
};

template <class V>
struct stream_row {
    explicit stream_row(const job&) {}

    OPSLIB_INLINE void operator()(stretch part) const {
        const auto fetch = [&](index_t done) {
            prefetch(address_of(part.src, done + part.hints.src_ahead));
        };
        if (part.count < 2048 && (address_of(part.dst) | as_size(part.count)) % lane_bytes == 0)
            return stream_lanes<V>(part.dst, part.src, part.count, fetch);
        // The line that two rows share is stored plainly.
        if (part.count < 2048) prefetch_to_write(address_of(part.dst, 3 * part.count));
        index_t done = 0;
        stream_bytes<V>(part.dst, part.src, part.count, [&] { fetch(done += cache_line); });
    }
};

struct memcpy_row {
    explicit memcpy_row(const job&) {}

    OPSLIB_INLINE void operator()(stretch part) const {
        std::memcpy(part.dst, part.src, as_size(part.count));
    }
};

template <class V, index_t Granule>
struct rows_kernel {
    static constexpr std::string_view name = "rows";
    static constexpr cost planning = 0;

    // Such rows, as of sliding windows, come from a small source that is soon in the first cache.
    static bool have_overlap(const nest& work) {
        for (const loop& level : work.loops)
            if (level.src != 0 && magnitude(level.src) < work.element) return true;
        return false;
    }

    static bool streams_rows(const nest& work) {
        constexpr index_t least_overlapping = 20 << 20;  // as they have more of the last cache
        const index_t size = work.element;
        if (have_overlap(work) && work.bytes() < least_overlapping) return false;
        // A short row that ends within a lane has too few whole lines.
        return size % lane_bytes == 0 || size >= 12 * cache_line;
    }

    OPSLIB_PLANNING static cost rate(const job& task) {
        const nest& work = task.work;
        if (!only_moves(work) || (work.element < cache_line && !work.loops.empty())) return cannot;
        if (work.loops.empty()) return 0;
        const bool streams =
            streams_rows(work) &&
            (work.element >= least_streamed_run ? task.policy.streams_runs : streams_from(task, 0));
        return as_cost(work.count()) * (0.023 * as_cost(work.element) + 5.2) +
               stretches_cost(work, 0, 53) + traffic_in_order(task, streams);
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        const index_t size = task.work.element;
        auto& notes = task.start_notes<stretch_notes>();
        const bool is_one_run = task.work.loops.empty();
        const bool may_stream = streams_rows(task.work);
        const bool needs_hints = is_far(task) || !have_overlap(task.work);
        const auto [least, most] = task.policy.by_memcpy;
        unfold_element(task.work);
        prepare_stretches(task, notes, &repeat_stretch<copy_row<V>>, 0, 4096);
        if (!needs_hints) notes.hints = {};
        notes.hints.streaming &= may_stream;
        if (notes.hints.streaming)
            notes.function = &repeat_stretch<stream_row<V>>;
        else if (size < cache_line || (least <= size && size <= most) ||
                 (size > long_row && is_one_run && !notes.hints.prefetches()))
            notes.function = &repeat_stretch<memcpy_row>;
        else if (size <= task.policy.longest_unaligned && notes.hints.prefetches())
            notes.function = &repeat_stretch<unaligned_row<V>>;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
