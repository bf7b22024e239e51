// Elements of odd sizes that come in threes, such as the rows of a small neighbourhood. Each moves
// as a whole word, and the next overwrites what is too much.
#pragma once

#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct triples_notes {
    stretch_notes stretch;
    // At the end of a stretch, or of its rows, so many steps have no room for whole words.
    index_t spare_steps;
    index_t spare_rows;
};

constexpr index_t word_for_triples(index_t size) {
    return size < lane_bytes ? 2 * power_of_two_within(size) : round_up(size, lane_bytes);
}

// Loop 0 is the three elements.
template <index_t Size>
void move_triples(const job& task, const std::byte* src, std::byte* dst, index_t count,
                  const loop& given_rows, index_t repeats) {
    constexpr index_t word = word_for_triples(Size), step = 3 * Size;
    const auto& notes = task.notes<triples_notes>();
    const index_t down = task.work.loops[0].src, along = task.work.loops[1].src;
    const memory_hints hints = notes.stretch.hints;
    const loop rows = given_rows;
    const index_t roomy_rows = repeats - notes.spare_rows;
    // With spare rows, a roomy one is followed by another.
    const bool spills_over = notes.spare_rows != 0 && rows.dst == count * step;
    const index_t roomy_steps =
        spills_over ? count : std::max<index_t>(count - notes.spare_steps, 0);
    OPSLIB_NO_UNROLL
    for (index_t row = 0; row < repeats; ++row) {
        const std::byte* from = src + row * rows.src;
        std::byte* to = dst + row * rows.dst;
        const std::byte* const roomy_end = to + (row < roomy_rows ? roomy_steps * step : 0);
        const std::byte* const end = to + count * step;
        const auto move_three = [&]<class Mover>(Mover) {
            OPSLIB_UNROLL
            for (index_t k = 0; k < 3; ++k) Mover::move(to + k * Size, from + k * down, Size);
            to = pinned(to + step);
            from = pinned(from, along);
        };
        if (hints.prefetches()) [[unlikely]] {
            OPSLIB_NO_UNROLL
            while (to != roomy_end) {
                prefetch_to_read(address_of(from, hints.src_ahead));
                prefetch_lines<step, prefetch_to_write>(to, hints.dst_ahead);
                move_three(exact_move<word>{});
            }
        }
        OPSLIB_NO_UNROLL
        while (to != roomy_end) move_three(exact_move<word>{});
        OPSLIB_NO_UNROLL
        while (to != end) move_three(exact_move<Size>{});
    }
}

template <class V, index_t Granule>
struct triples_kernel {
    static constexpr std::string_view name = "triples";
    static constexpr cost planning = 0;

    // Three elements, or three pixels of up to four.
    OPSLIB_PLANNING static stretch_function* function(index_t element) {
        return for_size<stretch_function, Granule, 3, 6, 9, 12, 18, 24, 36, 48>(
            element, [](auto size) { return &move_triples<size>; });
    }

    // Words read past their elements, which is allowed only where a loop goes on after a short gap.
    // Gives that loop, or 0.
    OPSLIB_PLANNING static std::size_t onward_loop(const nest& work) {
        const index_t size = work.element;
        if (!only_moves(work) || work.loops.size() < 2 || work.loops[0].extent != 3 ||
            !function(size) || work.loops[0].dst != size || work.loops[1].dst != 3 * size)
            return 0;
        for (std::size_t i = 1; i < 3 && i < work.loops.size(); ++i)
            if (work.loops[i].src > 0 && work.loops[i].src < size + cache_line) return i;
        return 0;
    }

    OPSLIB_PLANNING static triples_notes spares_of(const nest& work) {
        const std::size_t onward = onward_loop(work);
        const index_t spare =
            divide_up(word_for_triples(work.element) - work.element, work.loops[onward].src);
        return {{}, onward == 1 ? spare : 1, onward == 1 ? 0 : spare};
    }

    OPSLIB_PLANNING static cost rate(const job& task) {
        const nest& work = task.work;
        if (onward_loop(work) == 0) return cannot;
        const triples_notes spares = spares_of(work);
        const cost step = work.element > 32 ? 5 : work.element > 4 ? 2.6 : 3;
        const cost exact_rows =
            spares.spare_rows == 0
                ? 0
                : std::min(as_cost(spares.spare_rows) / as_cost(work.loops[2].extent), 1.0);
        const cost steps = as_cost(work.loops[1].extent) * (1 + exact_rows) +
                           as_cost(std::min(spares.spare_steps, work.loops[1].extent));
        return stretches_cost(work, 1, steps * step + 4) + traffic_in_order(task, false);
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        auto& notes = task.start_notes<triples_notes>() = spares_of(task.work);
        prepare_stretches(task, notes.stretch, function(task.work.element), 1, 4096);
        prefetch_in_place_of_streaming(task, notes.stretch.hints);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
