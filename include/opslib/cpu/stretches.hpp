// The outer loops of the kernels that run along one long loop.
#pragma once

#include <algorithm>

#include <opslib/cpu/moves.hpp>
#include <opslib/plan/odometer.hpp>
#include <opslib/plan/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Runs `count` steps of the long loop.
using stretch_function = void(const job&, const std::byte* src, std::byte* dst, index_t count);

// The first member of such a kernel's notes.
struct stretch_notes {
    stretch_function* function;
    std::size_t along;  // the long loop. Those before it are the function's; those after it, outer.
    index_t piece;      // its steps per unit. The last piece also takes the remainder.
    index_t pieces;
    bool streaming;
};

inline void run_stretches(const job& task, const std::byte* src, std::byte* dst, index_t first,
                          index_t last) {
    const auto& notes = task.notes<stretch_notes>();
    const loop along = task.work.loops[notes.along];
    odometer outer(std::span(task.work.loops).subspan(notes.along + 1),
                   first == 0 ? 0 : first / notes.pieces);
    index_t piece = first == 0 ? 0 : first % notes.pieces;
    for (index_t left = last - first; left > 0; piece = 0, outer.advance()) {
        const index_t taken = std::min(left, notes.pieces - piece);
        const index_t begin = piece * notes.piece;
        const index_t end =
            piece + taken == notes.pieces ? along.extent : begin + taken * notes.piece;
        notes.function(task, src + outer.src + begin * along.src,
                       dst + outer.dst + begin * along.dst, end - begin);
        left -= taken;
    }
    if (notes.streaming) finish_streaming();
}

// A stretch is the whole loop, or at least `least` steps.
inline void prepare_stretches(job& task, stretch_notes& notes, stretch_function* function,
                              std::size_t along, index_t least = cache_line) {
    const loop_list& loops = task.work.loops;
    notes.function = function;
    notes.along = along;
    notes.piece = least;
    notes.pieces = std::max<index_t>(loops[along].extent / least, 1);
    // Streaming leaves a partial line at both ends of a stretch, so short ones do without.
    notes.streaming =
        task.level == residence::memory && loops[along].extent * loops[along].dst >= 512;
    task.units = notes.pieces * count_of(std::span(loops).subspan(along + 1));
    task.run = &run_stretches;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
