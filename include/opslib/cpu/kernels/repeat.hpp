// One element many times in a row: fills, borders and broadcasts.
#pragma once

#include <opslib/cpu/networks.hpp>
#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class V>
struct repeat_row {
    index_t size;

    explicit repeat_row(index_t element) : size(element) {}
    explicit repeat_row(const job& task) : size(task.work.element) {}

    OPSLIB_INLINE void operator()(stretch part) const {
        const index_t bytes = part.count * size;
        if (size > lane_bytes || (size & (size - 1)) != 0) return by_doubling(part, bytes);
        std::byte pattern[lane_bytes];
        spread(part.src, pattern);
        const typename V::vector all = V::broadcast(pattern);
        if (bytes < V::width) {
            std::byte run[cache_line];
            V::store(run, all);
            return copy_short(part.dst, run, bytes);
        }
        const bool prefetches = part.hints.dst_ahead != 0 && !part.hints.streaming;
        if (prefetches) prefetch_to_write(address_of(part.dst, part.hints.dst_ahead));
        V::store(part.dst, all);
        index_t done = bytes_to_boundary(part.dst, cache_line);
        const bool in_phase = (done & (size - 1)) == 0 && done + cache_line <= bytes;
        if (!in_phase) done = 0;
        for (index_t i = V::width; i < done; i += V::width) V::store(part.dst + i, all);
        for (; done + cache_line <= bytes; done += cache_line) {
            if (prefetches) prefetch_to_write(address_of(part.dst, part.hints.dst_ahead + done));
            OPSLIB_UNROLL
            for (index_t i = done; i < done + cache_line; i += V::width)
                if (part.hints.streaming && in_phase)
                    V::stream(part.dst + i, all);
                else
                    V::store(part.dst + i, all);
        }
        OPSLIB_NO_UNROLL
        for (; done < bytes; done += V::width)
            V::store(part.dst + std::min(done, bytes - V::width), all);
    }

    // Fills a lane with an element whose size divides it.
    OPSLIB_INLINE void spread(const std::byte* element, std::byte (&pattern)[lane_bytes]) const {
        using words = vector_type<std::uint64_t, lane_bytes>::type;
        words halves{};
        if (size == 1) halves += read<std::uint8_t>(element) * 0x0101010101010101U;
        if (size == 2) halves += read<std::uint16_t>(element) * 0x0001000100010001U;
        if (size == 4) halves += read<std::uint32_t>(element) * 0x0000000100000001U;
        if (size >= 8)
            halves = words{read<std::uint64_t>(element), read<std::uint64_t>(element + size - 8)};
        std::memcpy(pattern, &halves, lane_bytes);
    }

    template <class Word>
    OPSLIB_INLINE static std::uint64_t read(const std::byte* from) {
        Word word = 0;
        std::memcpy(&word, from, sizeof word);
        return word;
    }

    // Copies what has been written, up to a length that stays in the first cache.
    OPSLIB_NOINLINE void by_doubling(stretch part, index_t bytes) const {
        std::memcpy(part.dst, part.src, as_size(size));
        for (index_t done = size, length = size; done < bytes; done += length) {
            if (done <= 4096) length = done;
            std::memcpy(part.dst + done, part.dst, as_size(std::min(length, bytes - done)));
        }
    }
};

template <class V, index_t Granule>
struct repeat_kernel {
    static constexpr std::string_view name = "repeat";
    static constexpr cost planning = 0;
    // The ends of a row are stored plainly, which holds up the streaming of a shorter one.
    static constexpr index_t least_streamed = 65536;

    OPSLIB_PLANNING static cost rate(const job& task) {
        const nest& work = task.work;
        if (!only_moves(work) || work.loops.empty() || work.loops[0].src != 0 ||
            work.loops[0].dst != work.element || work.element >= cache_line)
            return cannot;
        const index_t count = work.loops[0].extent;
        const bool spreads = lane_bytes % work.element == 0;
        const index_t doublings = log2_of(power_of_two_within(count)) + 1;
        const cost row =
            0.029 * as_cost(count * work.element) + (spreads ? 11 : 18 * as_cost(doublings));
        const bool streams =
            spreads && task.policy.streams_runs && count * work.element >= least_streamed;
        return stretches_cost(work, 0, row) + traffic_in_order(task, streams);
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        auto& notes = task.start_notes<stretch_notes>();
        prepare_stretches(task, notes, &repeat_stretch<repeat_row<V>>, 0, 4096);
        notes.hints.streaming &= task.work.loops[0].extent * task.work.element >= least_streamed;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
