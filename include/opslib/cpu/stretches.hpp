// The outer loops of the kernels that run along one long loop.
#pragma once

#include <algorithm>

#include <opslib/cpu/cost.hpp>
#include <opslib/cpu/moves.hpp>
#include <opslib/cpu/step_ranges.hpp>
#include <opslib/lower/odometer.hpp>
#include <opslib/lower/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct memory_hints {
    index_t src_ahead;  // from a byte to one that will be needed soon
    index_t dst_ahead;
    bool streaming;

    OPSLIB_INLINE bool prefetches() const { return (src_ahead | dst_ahead) != 0; }
};

// `count` steps of the long loop.
struct stretch {
    const std::byte* src;
    std::byte* dst;
    index_t count;
    memory_hints hints;
};

// Runs `count` steps of the long loop once for each of `repeats` steps of `rows`. A struct passed
// by value would wait for every store that missed the cache.
using stretch_function = void(const job&, const std::byte* src, std::byte* dst, index_t count,
                              const loop& rows, index_t repeats);

// The first member of such a kernel's notes.
struct stretch_notes {
    stretch_function* function;
    std::size_t along;  // the long loop. Those before it are the function's; those after it, outer.
    index_t piece;      // its steps per unit. The last piece also takes the remainder.
    index_t pieces;
    memory_hints hints;
};

// Makes a `stretch_function`, in which short stretches cost no call, from a class that is built
// from the job and called with one stretch.
template <class Body>
void repeat_stretch(const job& task, const std::byte* src, std::byte* dst, index_t count,
                    const loop& rows, index_t repeats) {
    const Body body(task);
    const memory_hints hints = task.notes<stretch_notes>().hints;
    const index_t src_step = rows.src;
    const index_t dst_step = rows.dst;
    OPSLIB_NO_UNROLL
    for (index_t i = 0; i < repeats; ++i)
        body({pinned(src + i * src_step), pinned(dst + i * dst_step), count, hints});
}

OPSLIB_PLANNING inline void run_stretches(const job& task, const std::byte* src, std::byte* dst,
                                          index_t first, index_t last) {
    const auto& notes = task.notes<stretch_notes>();
    const loop along = task.work.loops[notes.along];
    const loop rows = task.work.loops[notes.along + 1];
    const index_t per_pass = notes.pieces * rows.extent;
    odometer outer(list_view(task.work.loops).from(notes.along + 2),
                   first == 0 ? 0 : first / per_pass);
    index_t row = first == 0 ? 0 : first % per_pass / notes.pieces;
    index_t piece = first == 0 ? 0 : first % notes.pieces;
    for (index_t left = last - first; left > 0; piece = 0) {
        // Whole rows go together, and part of a row alone.
        const index_t pieces = std::min(left, notes.pieces - piece);
        index_t repeats = pieces == notes.pieces ? rows.extent - row : 1;
        if (repeats * pieces > left) repeats = left / pieces;
        const index_t begin = piece * notes.piece;
        const index_t end =
            piece + pieces == notes.pieces ? along.extent : begin + pieces * notes.piece;
        notes.function(task, src + outer.src + row * rows.src + begin * along.src,
                       dst + outer.dst + row * rows.dst + begin * along.dst, end - begin, rows,
                       repeats);
        left -= repeats * pieces;
        if ((row += repeats) < rows.extent) continue;
        row = 0;
        outer.advance();
    }
    if (notes.hints.streaming) finish_streaming();
}

inline constexpr index_t long_row = 8192;  // bytes

// Along a long row; from a short one, to the same place in a later row.
OPSLIB_PLANNING constexpr index_t prefetch_distance(list_view<const loop> loops,
                                                    index_t loop::*side, index_t in_long_rows,
                                                    index_t wanted) {
    index_t covered = magnitude(loops[0].*side) * loops[0].extent;
    if (covered == 0) return 0;
    if (covered > long_row) return loops[0].*side < 0 ? -in_long_rows : in_long_rows;
    for (const loop& rows : loops.from(1)) {
        // Rows that continue each other are one long row.
        if (rows.*side == covered && rows.extent > long_row / covered && loops[0].*side > 0)
            return in_long_rows;
        if (rows.extent > 2 * wanted / covered) return divide_up(wanted, covered) * rows.*side;
        covered *= rows.extent;
    }
    return 0;
}

// The bytes that some loops write without a gap.
OPSLIB_PLANNING constexpr index_t written_in_order(list_view<const loop> loops) {
    index_t run = loops[0].dst;
    for (std::size_t i = 0; i < loops.size() && loops[i].dst == run; ++i) run *= loops[i].extent;
    return run;
}

// Streaming pays on long runs of the destination, which later loops may continue.
inline bool streams_from(const job& task, std::size_t along) {
    return task.policy.streams_runs &&
           written_in_order(list_view(task.work.loops).from(along)) >= least_streamed_run;
}

// The cost of all the stretches of loop `along`, at `each` for one.
OPSLIB_PLANNING inline cost stretches_cost(const nest& work, std::size_t along, cost each) {
    const auto from = [&](std::size_t first) {
        return as_cost(count_of(list_view(work.loops).from(std::min(first, work.loops.size()))));
    };
    constexpr cost call = 40;
    return from(along + 1) * each + (from(along + 2) + 1) * call;
}

// A stretch is the whole of loop `along`, or at least `least` steps of it.
OPSLIB_PLANNING inline void prepare_stretches(job& task, stretch_notes& notes,
                                              stretch_function* function, std::size_t along,
                                              index_t least) {
    loop_list& loops = task.work.loops;
    while (loops.size() < along + 2) loops.push_back({1, 0, 0});
    notes.function = function;
    notes.along = along;
    notes.piece = least;
    notes.pieces = loops[along].extent < 2 * least ? 1 : loops[along].extent / least;
    notes.hints = {};
    if (task.level != residence::core) {
        const memory_policy& policy = task.policy;
        const auto outwards = list_view(loops).from(along);
        notes.hints = {
            prefetch_distance(outwards, &loop::src, policy.long_rows.src, policy.short_rows.src),
            prefetch_distance(outwards, &loop::dst, policy.long_rows.dst, policy.short_rows.dst),
            streams_from(task, along)};
    }
    task.units = notes.pieces * count_of(list_view(loops).from(along + 1));
    task.run = &run_stretches;
}

// For a kernel that cannot stream, and whose stretches go on where the last one ended.
inline void prefetch_in_place_of_streaming(const job& task, memory_hints& hints) {
    const lookahead ahead = is_far(task) ? task.policy.passes : lookahead{};
    hints = {ahead.src, ahead.dst, false};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
