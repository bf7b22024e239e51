// A plan for a few hundred elements: the source offset of each is worked out in advance,
// unless they are one matrix that tiles fit.
#pragma once

#include <opslib/cpu/cost.hpp>
#include <opslib/cpu/moves.hpp>
#include <opslib/cpu/small_move.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct tiny_notes {
    static constexpr index_t max_count = 256;

    std::int32_t offsets[max_count];
};

template <index_t Size>
void run_tiny(const job& task, const std::byte* src, std::byte* dst, index_t first, index_t last) {
    const std::int32_t* offset = task.notes<tiny_notes>().offsets + first;
    dst += first * Size;
    index_t left = last - first;
    for (; left >= 8; left -= 8, offset += 8, dst += 8 * Size) {
        OPSLIB_UNROLL
        for (index_t i = 0; i < 8; ++i) std::memcpy(dst + i * Size, src + offset[i], Size);
    }
    OPSLIB_NO_UNROLL
    for (index_t i = 0; i < left; ++i) std::memcpy(pinned(dst + i * Size), src + offset[i], Size);
}

template <index_t Size>
void run_tiny_matrix(const job& task, const std::byte* src, std::byte* dst, index_t, index_t) {
    transpose_small<Size>(src, dst, task.work.loops[0], task.work.loops[1]);
}

template <class V, index_t Granule>
struct tiny_kernel {
    static constexpr std::string_view name = "tiny";
    static constexpr cost planning = 0;

    OPSLIB_PLANNING static job::runner* runner(index_t size) {
        return for_size<job::runner, Granule, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32>(
            size, [](auto bytes) { return &run_tiny<bytes>; });
    }

    static bool is_one_matrix(const nest& work) {
        return work.loops.size() == 2 &&
               fits_small_tiles(work.loops[0], work.loops[1], work.element);
    }

    OPSLIB_PLANNING static cost rate(const job& task) {
        const nest& work = task.work;
        if (!only_moves(work) || work.count() > tiny_notes::max_count || !runner(work.element))
            return cannot;
        index_t written = work.element;
        index_t span = 0;
        for (const loop& level : work.loops) {
            if (level.dst != written) return cannot;
            written *= level.extent;
            span += magnitude(level.src) * (level.extent - 1);
        }
        if (span > std::numeric_limits<std::int32_t>::max()) return cannot;
        if (is_one_matrix(work)) return 0.14 * as_cost(work.bytes()) + 26;
        const cost listing = task.reused ? 0 : 5;
        return as_cost(work.count()) * (0.95 * moving_cost(work.element) + listing) + 26;
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        const nest& work = task.work;
        if (is_one_matrix(work)) {
            task.run = for_size<job::runner, Granule, 1, 2, 4, 8>(
                work.element, [](auto bytes) { return &run_tiny_matrix<bytes>; });
            return;
        }
        auto& notes = task.start_notes<tiny_notes>();
        task.units = task.work.count();
        task.notes_size = static_cast<std::uint32_t>(as_size(task.units) * sizeof notes.offsets[0]);
        odometer at(task.work.loops);
        for (index_t i = 0; i < task.units; ++i, at.advance())
            notes.offsets[i] = static_cast<std::int32_t>(at.src);
        task.run = runner(task.work.element);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
