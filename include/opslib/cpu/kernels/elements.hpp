// Any nest, one element at a time, in the order of the destination.
#pragma once

#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Memory serves the four quarters of a row this long faster side by side than in turn.
inline constexpr index_t least_quartered = 4096;

template <class Mover, bool Quarters = true>
struct element_row {
    loop row;
    index_t size;

    explicit element_row(const job& task) : row(task.work.loops[0]), size(task.work.element) {}

    OPSLIB_INLINE void operator()(stretch part) const {
        index_t done = 0;
        if constexpr (Mover::most <= 32) {
            const index_t rounds = part.count / 4;
            const bool in_quarters = Quarters && part.count >= least_quartered;
            const index_t apart = in_quarters ? rounds : 1;
            const index_t step = in_quarters ? 1 : 4;
            for (index_t i = 0; i < rounds; ++i) {
                const std::byte* const src = pinned(part.src + i * step * row.src);
                std::byte* const dst = pinned(part.dst + i * step * row.dst);
                prefetch_to_read(address_of(src, part.hints.src_ahead));
                OPSLIB_UNROLL
                for (index_t k = 0; k < 4; ++k)
                    Mover::move(dst + k * apart * row.dst, src + k * apart * row.src, size);
            }
            done = 4 * rounds;
        }
        OPSLIB_NO_UNROLL
        for (; done < part.count; ++done) {
            const std::byte* const src = pinned(part.src + done * row.src);
            std::byte* const dst = pinned(part.dst + done * row.dst);
            if constexpr (Mover::most > 32 && Mover::most <= 2 * cache_line) {
                if (part.hints.prefetches()) {
                    prefetch_lines<Mover::most, prefetch_to_read>(src, part.hints.src_ahead);
                    prefetch_lines<Mover::most, prefetch_to_write>(dst, part.hints.dst_ahead);
                }
            }
            Mover::move(dst, src, size);
        }
    }
};

template <class V, index_t Granule>
struct elements_kernel {
    static constexpr std::string_view name = "gather";
    static constexpr cost planning = 0;

    OPSLIB_PLANNING static cost rate(const job& task) {
        const nest& work = task.work;
        if (!only_moves(work)) return cannot;
        const cost each =
            work.element > 32 ? 0.042 * as_cost(work.element) : 1.05 * moving_cost(work.element);
        const bool gains = task.level == residence::memory && work.element <= 32 &&
                           !work.loops.empty() && work.loops[0].extent >= least_quartered &&
                           magnitude(work.loops[0].src) > 4 * work.element;
        return as_cost(work.count()) * each + stretches_cost(work, 0, 5.8) +
               (gains ? 0.75 : 1) * traffic_in_order(task, false);
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        stretch_notes& notes = task.start_notes<stretch_notes>();
        prepare_stretches(
            task, notes,
            for_mover<stretch_function, V, Granule>(
                task.work.element,
                [](auto mover) { return &repeat_stretch<element_row<decltype(mover)>>; }),
            0, task.work.element >= cache_line ? 1 : cache_line);
        const index_t size = task.work.element;
        if (!notes.hints.streaming || !task.policy.streams_words || task.work.loops[0].dst != size)
            return;
        // Not in quarters: lines that fill slowly would leave in pieces.
        if (size == 4) notes.function = &repeat_stretch<element_row<streamed_move<4>, false>>;
        if (size == 8) notes.function = &repeat_stretch<element_row<streamed_move<8>, false>>;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
