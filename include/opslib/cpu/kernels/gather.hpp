// Any nest, one element at a time, in the order of the destination.
#pragma once

#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class Mover>
struct gather_row {
    loop row;
    index_t size;

    explicit gather_row(const job& task) : row(task.work.loops[0]), size(task.work.element) {}

    OPSLIB_INLINE void operator()(stretch part) const {
        index_t done = 0;
        if constexpr (Mover::is_short) {
            // Memory serves the four quarters of a long row faster side by side than in turn.
            const index_t rounds = part.count / 4;
            const bool in_quarters = part.count >= 4096;
            const index_t apart = in_quarters ? rounds : 1;
            const index_t step = in_quarters ? 1 : 4;
            for (index_t i = 0; i < rounds; ++i) {
                const std::byte* const src = pinned(part.src + i * step * row.src);
                std::byte* const dst = pinned(part.dst + i * step * row.dst);
                prefetch(address_of(src, part.hints.src_ahead));
                OPSLIB_UNROLL
                for (index_t k = 0; k < 4; ++k)
                    Mover::move(dst + k * apart * row.dst, src + k * apart * row.src, size);
            }
            done = 4 * rounds;
        }
        OPSLIB_NO_UNROLL
        for (; done < part.count; ++done)
            Mover::move(pinned(part.dst + done * row.dst), part.src + done * row.src, size);
    }
};

template <class V, index_t Granule>
struct gather_kernel {
    static constexpr std::string_view name = "gather";

    static fit rate(const job& task) { return only_moves(task.work) ? fit::good : fit::cannot; }

    OPSLIB_PLANNING static void prepare(job& task) {
        prepare_stretches(
            task, task.start_notes<stretch_notes>(),
            for_mover<stretch_function, V, Granule>(
                task.work.element,
                [](auto mover) { return &repeat_stretch<gather_row<decltype(mover)>>; }),
            0, task.work.element >= cache_line ? 1 : cache_line);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
