// Elements of odd sizes that come in threes, such as the rows of a small neighbourhood. Each moves
// as a whole word, and the next overwrites what is too much.
#pragma once

#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// How the three elements of a step, and the steps, lie in the source.
struct triples_source {
    index_t down;
    index_t along;
    // At the end of a stretch, or of its rows, so many steps have no room for whole words.
    index_t spare_steps;
    index_t spare_rows;
};

struct triples_notes {
    stretch_notes stretch;
    triples_source source;
};

constexpr index_t word_for_triples(index_t size) {
    return size < lane_bytes ? 2 * power_of_two_within(size) : round_up(size, lane_bytes);
}

template <index_t Size>
OPSLIB_NOINLINE void move_triples(const triples_source& source, const memory_hints& given_hints,
                                  const std::byte* src, std::byte* dst, index_t count,
                                  const loop& given_rows, index_t repeats) {
    constexpr index_t word = word_for_triples(Size), step = 3 * Size;
    const index_t down = source.down, along = source.along;
    const memory_hints hints = given_hints;
    const loop rows = given_rows;
    const index_t roomy_rows = repeats - source.spare_rows;
    // With spare rows, a roomy one is followed by another.
    const bool spills_over = source.spare_rows != 0 && rows.dst == count * step;
    const index_t roomy_steps =
        spills_over ? count : std::max<index_t>(count - source.spare_steps, 0);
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

// The rest are for steps whose lines would evict each other before the next row can use them, as
// those of many planes do. Each row goes on in those lines.
enum class triples_way { whole, in_turns, buffered };

// A few steps at a time go through all the rows.
template <index_t Size>
void move_triples_in_turns(const triples_source& source, const std::byte* src, std::byte* dst,
                           index_t count, const loop& rows, index_t repeats) {
    constexpr index_t turn = 8;
    for (index_t done = 0; done < count; done += turn)
        move_triples<Size>(source, {}, src + done * source.along, dst + done * 3 * Size,
                           std::min(turn, count - done), rows, repeats);
}

// A line of each is copied first, which lets the destination be written in order.
template <index_t Size>
void move_buffered_triples(const triples_source& source, const memory_hints& hints,
                           const std::byte* src, std::byte* dst, index_t count, const loop& rows,
                           index_t repeats) {
    constexpr index_t most_steps = 64;
    alignas(cache_line) std::byte lines[(3 * most_steps + 1) * cache_line];
    const index_t rows_in_line = (cache_line - Size) / rows.src + 1;
    for (index_t row = 0; row < repeats; row += rows_in_line) {
        const index_t height = std::min(rows_in_line, repeats - row);
        for (index_t done = 0; done < count; done += most_steps) {
            const index_t steps = std::min(most_steps, count - done);
            for (index_t i = 0; i < steps; ++i) {
                const std::byte* const from = src + row * rows.src + (done + i) * source.along;
                prefetch(address_of(from, 3 * source.down));
                OPSLIB_UNROLL
                for (index_t k = 0; k < 3; ++k)
                    copy_short(lines + (3 * i + k) * cache_line, from + k * source.down,
                               (height - 1) * rows.src + Size);
            }
            move_triples<Size>({cache_line, 3 * cache_line, 1, 0}, {0, hints.dst_ahead, false},
                               lines, dst + row * rows.dst + done * 3 * Size, steps, rows, height);
        }
    }
}

// Loop 0 is the three elements.
template <index_t Size, triples_way Way>
void run_triples(const job& task, const std::byte* src, std::byte* dst, index_t count,
                 const loop& rows, index_t repeats) {
    const auto& [stretch, source] = task.notes<triples_notes>();
    if constexpr (Way == triples_way::whole)
        move_triples<Size>(source, stretch.hints, src, dst, count, rows, repeats);
    else if constexpr (Way == triples_way::in_turns)
        move_triples_in_turns<Size>(source, src, dst, count, rows, repeats);
    else
        move_buffered_triples<Size>(source, stretch.hints, src, dst, count, rows, repeats);
}

template <class V, index_t Granule>
struct triples_kernel {
    static constexpr std::string_view name = "triples";
    static constexpr cost planning = 0;

    // Three elements, or three pixels of up to four.
    OPSLIB_PLANNING static stretch_function* function(index_t element) {
        return for_size<stretch_function, Granule, 3, 6, 9, 12, 18, 24, 36, 48>(
            element, [](auto size) { return &run_triples<size, triples_way::whole>; });
    }

    // Null unless the steps are planes that collide in the first cache.
    OPSLIB_PLANNING static stretch_function* for_collisions(const job& task) {
        const nest& work = task.work;
        const loop& planes = work.loops[1];
        const index_t room = std::clamp<index_t>(planes.src & -planes.src, 3 * cache_line, 4096);
        if (onward_loop(work) != 2 || planes.extent * room <= first_cache_bytes) return nullptr;
        const bool buffers = task.level == residence::memory && work.loops[2].src <= work.element;
        return for_size<stretch_function, Granule, 3, 6, 12>(work.element, [&](auto size) {
            return buffers ? &run_triples<size, triples_way::buffered>
                           : &run_triples<size, triples_way::in_turns>;
        });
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

    OPSLIB_PLANNING static triples_source source_of(const nest& work) {
        const std::size_t onward = onward_loop(work);
        const index_t spare =
            divide_up(word_for_triples(work.element) - work.element, work.loops[onward].src);
        return {work.loops[0].src, work.loops[1].src, onward == 1 ? spare : 1,
                onward == 1 ? 0 : spare};
    }

    OPSLIB_PLANNING static cost rate(const job& task) {
        const nest& work = task.work;
        if (onward_loop(work) == 0) return cannot;
        const triples_source spares = source_of(work);
        const cost step = work.element > 32 ? 5 : work.element > 4 ? 2.6 : 3;
        const cost exact_rows =
            spares.spare_rows == 0
                ? 0
                : std::min(as_cost(spares.spare_rows) / as_cost(work.loops[2].extent), 1.0);
        const cost steps = as_cost(work.loops[1].extent) * (1 + exact_rows) +
                           as_cost(std::min(spares.spare_steps, work.loops[1].extent));
        job as_read = task.unprepared();
        if (for_collisions(task)) std::swap(as_read.work.loops[1], as_read.work.loops[2]);
        return stretches_cost(work, 1, steps * step + 4) + traffic_in_order(as_read, false);
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        stretch_function* const careful = for_collisions(task);
        auto& notes = task.start_notes<triples_notes>();
        notes.source = source_of(task.work);
        prepare_stretches(task, notes.stretch, careful ? careful : function(task.work.element), 1,
                          4096);
        prefetch_in_place_of_streaming(task, notes.stretch.hints);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
