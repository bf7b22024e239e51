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

// Loop 0 is the three elements, which are shorter than `Word` and longer than half of it.
template <index_t Word>
void move_triples(const job& task, const std::byte* src, std::byte* dst, index_t count,
                  const loop& given_rows, index_t repeats) {
    const auto& notes = task.notes<triples_notes>();
    const index_t size = task.work.element, down = task.work.loops[0].src;
    const index_t along = task.work.loops[1].src;
    const memory_hints hints = notes.stretch.hints;
    const index_t roomy_steps = std::max<index_t>(count - notes.spare_steps, 0);
    const index_t roomy_rows = repeats - notes.spare_rows;
    const loop rows = given_rows;
    OPSLIB_NO_UNROLL
    for (index_t row = 0; row < repeats; ++row) {
        const std::byte* from = src + row * rows.src;
        std::byte* to = dst + row * rows.dst;
        const auto move_three = [&]<class Mover>(Mover) {
            OPSLIB_UNROLL
            for (index_t k = 0; k < 3; ++k) Mover::move(to + k * size, from + k * down, size);
            to = pinned(to + 3 * size);
            from = pinned(from, along);
        };
        const index_t roomy = row < roomy_rows ? roomy_steps : 0;
        OPSLIB_NO_UNROLL
        for (index_t left = roomy; left > 0; --left) {
            if (hints.prefetches()) {
                prefetch_to_read(address_of(from, hints.src_ahead));
                prefetch_lines<3 * Word, prefetch_to_write>(to, hints.dst_ahead);
            }
            move_three(exact_move<Word>{});
        }
        OPSLIB_NO_UNROLL
        for (index_t left = count - roomy; left > 0; --left)
            move_three(paired_move<power_of_two_within(Word - 1)>{});
    }
}

template <class V, index_t Granule>
struct triples_kernel {
    static constexpr std::string_view name = "triples";
    static constexpr cost planning = 0;

    static index_t word_for(index_t size) {
        return size < lane_bytes ? 2 * power_of_two_within(size) : round_up(size, lane_bytes);
    }

    // Words read past their elements, which is allowed only where a loop goes on after a short gap.
    // Gives that loop, or 0.
    OPSLIB_PLANNING static std::size_t onward_loop(const nest& work) {
        const index_t size = work.element;
        if (!only_moves(work) || work.loops.size() < 2 || work.loops[0].extent != 3 ||
            size >= cache_line || size == power_of_two_within(size) || work.loops[0].dst != size ||
            work.loops[1].dst != 3 * size)
            return 0;
        for (std::size_t i = 1; i < 3 && i < work.loops.size(); ++i)
            if (work.loops[i].src > 0 && work.loops[i].src < size + cache_line) return i;
        return 0;
    }

    OPSLIB_PLANNING static triples_notes spares_of(const nest& work) {
        const std::size_t onward = onward_loop(work);
        const index_t spare =
            divide_up(word_for(work.element) - work.element, work.loops[onward].src);
        return {{}, onward == 1 ? spare : 1, onward == 1 ? 0 : spare};
    }

    OPSLIB_PLANNING static cost rate(const job& task) {
        const nest& work = task.work;
        if (onward_loop(work) == 0) return cannot;
        const triples_notes spares = spares_of(work);
        const cost step = work.element > 32 ? 5 : 3;
        const cost exact_rows =
            spares.spare_rows == 0
                ? 0
                : std::min(as_cost(spares.spare_rows) / as_cost(work.loops[2].extent), 1.0);
        const cost steps = as_cost(work.loops[1].extent) * (1 + exact_rows) +
                           as_cost(std::min(spares.spare_steps, work.loops[1].extent));
        return stretches_cost(work, 1, steps * step + 6) + traffic_in_order(task, false);
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        auto& notes = task.start_notes<triples_notes>() = spares_of(task.work);
        stretch_function* const chosen = for_size<stretch_function, Granule, 4, 8, 16, 32, 48, 64>(
            word_for(task.work.element), [](auto word) { return &move_triples<word>; });
        prepare_stretches(task, notes.stretch, chosen, 1, 4096);
        prefetch_in_place_of_streaming(task, notes.stretch.hints);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
