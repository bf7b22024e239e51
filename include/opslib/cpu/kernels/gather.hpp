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
        const std::byte* src = part.src;
        std::byte* dst = part.dst;
        index_t left = part.count;
        for (; Mover::is_short && left > 4; left -= 4, src += 4 * row.src, dst += 4 * row.dst) {
            prefetch(address_of(src, part.ahead));
            OPSLIB_UNROLL
            for (index_t i = 0; i < 4; ++i)
                Mover::move(pinned(dst) + i * row.dst, pinned(src) + i * row.src, size);
        }
        OPSLIB_NO_UNROLL
        for (index_t i = 0; i < left; ++i)
            Mover::move(pinned(dst + i * row.dst), src + i * row.src, size);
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
