// The outer loops of the kernels that run along one long loop.
#pragma once

#include <algorithm>

#include <opslib/cpu/moves.hpp>
#include <opslib/plan/odometer.hpp>
#include <opslib/plan/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct memory_hints {
    index_t src_ahead;  // from a byte to one that will be needed soon
    index_t dst_ahead;
    bool streaming;
};

// `count` steps of the long loop.
struct stretch {
    const std::byte* src;
    std::byte* dst;
    index_t count;
    memory_hints hints;
};

// Runs a stretch once for each step of `repeats`.
using stretch_function = void(const job&, stretch, loop repeats);

// Makes a `stretch_function`, in which short stretches cost no call, from a class that is built
// from the job and called with one stretch.
template <class Body>
void repeat_stretch(const job& task, stretch part, loop repeats) {
    const Body body(task);
    for (index_t i = 0; i < repeats.extent; ++i)
        body({part.src + i * repeats.src, part.dst + i * repeats.dst, part.count, part.hints});
}

// The first member of such a kernel's notes.
struct stretch_notes {
    stretch_function* function;
    std::size_t along;  // the long loop. Those before it are the function's; those after it, outer.
    index_t piece;      // its steps per unit. The last piece also takes the remainder.
    index_t pieces;
    memory_hints hints;
};

OPSLIB_PLANNING inline void run_stretches(const job& task, const std::byte* src, std::byte* dst,
                                          index_t first, index_t last) {
    const auto& notes = task.notes<stretch_notes>();
    const loop along = task.work.loops[notes.along];
    const loop rows = task.work.loops[notes.along + 1];
    const index_t per_pass = notes.pieces * rows.extent;
    odometer outer(std::span(task.work.loops).subspan(notes.along + 2),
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
        notes.function(
            task,
            {src + outer.src + row * rows.src + begin * along.src,
             dst + outer.dst + row * rows.dst + begin * along.dst, end - begin, notes.hints},
            {repeats, rows.src, rows.dst});
        left -= repeats * pieces;
        if ((row += repeats) < rows.extent) continue;
        row = 0;
        outer.advance();
    }
    if (notes.hints.streaming) finish_streaming();
}

// Along a long row; from a short one, to the same place in a later row.
constexpr index_t prefetch_distance(std::span<const loop> loops, index_t loop::*side) {
    constexpr index_t wanted = 2048;
    index_t covered = magnitude(loops[0].*side) * loops[0].extent;
    if (covered == 0) return 0;
    if (covered > 4 * wanted) return loops[0].*side < 0 ? -wanted : wanted;
    for (const loop& rows : loops.subspan(1)) {
        if (covered * rows.extent > 2 * wanted) return divide_up(wanted, covered) * rows.*side;
        covered *= rows.extent;
    }
    return 0;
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
        notes.hints.src_ahead = prefetch_distance(std::span(loops).subspan(along), &loop::src);
        notes.hints.dst_ahead = prefetch_distance(std::span(loops).subspan(along), &loop::dst);
    }
    // Streaming pays on long runs of the destination, which later loops may continue.
    index_t run = loops[along].dst;
    for (std::size_t i = along; i < loops.size() && loops[i].dst == run; ++i)
        run *= loops[i].extent;
    notes.hints.streaming = task.level == residence::memory && run >= 4096;
    task.units = notes.pieces * count_of(std::span(loops).subspan(along + 1));
    task.run = &run_stretches;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
