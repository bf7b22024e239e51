// The cache lines of a chunk.
#pragma once

#include <opslib/cpu/convert/chunking.hpp>
#include <opslib/lower/odometer.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A chunk on one side, as runs of bytes without wide gaps.
struct chunk_runs {
    loop_list loops;    // from run to run, by their `src`
    index_t start = 0;  // of the first run
    index_t bytes;
    bool only_ends = false;  // of each run, whose other lines are streamed

    OPSLIB_PLANNING chunk_runs(const table_nest& work, const chunking& cut, const side& seen)
        : bytes(seen.size) {
        for (const std::size_t i : seen.order) {
            const index_t stride = work.loops[i].*seen.stride;
            const index_t reach = stride * (cut.extents[i] - 1);
            if (reach == 0) continue;
            if (loops.empty() && magnitude(stride) < bytes + cache_line) {
                bytes += magnitude(reach);
                start += std::min<index_t>(reach, 0);
            } else {
                loops.push_back({cut.extents[i], stride, 0});
            }
        }
    }

    // However a run is aligned, these include its last line.
    index_t lines_per_run() const { return only_ends ? 2 : divide_up(bytes - 1, cache_line) + 1; }
    index_t lines() const { return round_up(count_of(loops) * lines_per_run(), line_queue::group); }

    // `base` is for a `line_queue`. Each group has a line from each quarter: memory serves four
    // streams faster than one.
    OPSLIB_PLANNING void list(index_t* offsets, index_t base) const {
        const index_t groups = lines() / line_queue::group;
        const index_t per_run = lines_per_run();
        odometer run(loops);
        index_t line = 0;
        for (index_t stream = 0; stream < line_queue::group; ++stream) {
            for (index_t group = 0; group < groups; ++group) {
                const bool is_last = ++line == per_run;
                const index_t within = is_last ? bytes - 1 : (line - 1) * cache_line;
                offsets[group * line_queue::group + stream] =
                    ((start + run.src + within) & -2) | base;
                if (!is_last) continue;
                line = 0;
                run.advance();
            }
        }
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
