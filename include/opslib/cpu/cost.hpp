// What the estimates by which a kernel is chosen have in common: the cost of reaching memory.
//
// The factors here and in each kernel's `rate` are cycles, fitted to the times of every kernel on
// thousands of problems. `bench/run random` shows how well they choose.
#pragma once

#include <algorithm>

#include <opslib/cpu/kernel.hpp>
#include <opslib/lower/odometer.hpp>
#include <opslib/lower/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

constexpr cost as_cost(index_t count) { return static_cast<cost>(count); }

inline constexpr index_t first_cache_bytes = 32 << 10;
inline constexpr index_t least_streamed_run = 4096;  // bytes

// The source that some loops reach, as runs whose gaps are shorter than `gap`.
struct source_runs {
    index_t count = 1;
    index_t length;
    index_t strides = 0;  // the bits of those between the runs

    OPSLIB_PLANNING source_runs(list_view<const loop> loops, index_t element,
                                index_t gap = cache_line)
        : length(element) {
        loop sorted[max_loops];
        for (std::size_t i = 0; i < loops.size(); ++i)
            sorted[i] = {loops[i].extent, magnitude(loops[i].src), 0};
        sort_loops(sorted, sorted + loops.size(), [](const loop& level) { return level.src; });
        for (const loop& level : list_view(sorted, loops.size())) {
            if (level.src < length + gap) {
                length += level.src * (level.extent - 1);
            } else {
                count *= level.extent;
                strides |= level.src;
            }
        }
    }

    // The bytes that it takes of a cache whose ways are a page: runs at like addresses share few
    // sets.
    cost room() const {
        return as_cost(count) *
               as_cost(std::max(length + cache_line, std::min<index_t>(strides & -strides, 4096)));
    }

    // A run that is aligned as by `malloc` reaches into further lines.
    cost lines() const { return as_cost(count) * as_cost(length + cache_line - 16) / cache_line; }
};

// What a cache fetches of the source, if the loops run in their order.
struct fetches {
    cost runs = 0;
    cost lines = 0;

    OPSLIB_PLANNING fetches(const nest& work, index_t cache_bytes) {
        const list_view<const loop> loops = work.loops;
        for (std::size_t inner = 0; inner <= loops.size(); ++inner) {
            const source_runs reached(loops.first(inner), work.element);
            const cost passes = as_cost(count_of(loops.from(inner)));
            runs = as_cost(reached.count) * passes;
            lines = reached.lines() * passes;
            if (reached.room() > as_cost(cache_bytes)) return;
        }
    }
};

// How often the loops, in their order, come to a page of the source that the TLB has lost.
OPSLIB_PLANNING inline cost page_jumps(const nest& work) {
    constexpr index_t page = 4096;
    constexpr index_t pages_held = 340;
    const list_view<const loop> loops = work.loops;
    for (std::size_t inner = 0;; ++inner) {
        const source_runs reached(loops.first(inner), work.element, page);
        if (inner == loops.size() || reached.count * divide_up(reached.length, page) > pages_held)
            return as_cost(reached.count) * as_cost(divide_up(reached.length, page)) *
                   as_cost(count_of(loops.from(inner)));
    }
}

// Whether the tensors are as slow to reach as memory. Some processors' last cache is.
inline bool is_far(const job& task) { return task.policy.prefetches_patches; }

// A smaller job stays in the first cache, or would not repay the estimate.
inline bool has_traffic(const job& task) {
    return task.work.bytes() > (task.reused ? 8 << 10 : 64 << 10);
}

OPSLIB_PLANNING inline cost writing_cost(const job& task, bool streams, cost lines_read) {
    const memory_costs& costs = *task.policy.costs;
    const cost lines = as_cost(bytes_written(task.work)) / cache_line;
    // An ordinary store reads its line first, in competition with the source.
    return streams ? 3.6 * lines
                   : costs.written * lines + costs.contended * std::min(lines, lines_read);
}

// For a kernel that follows the order of the loops.
OPSLIB_PLANNING inline cost traffic_in_order(const job& task, bool streams) {
    if (!has_traffic(task)) return 0;
    const memory_costs& costs = *task.policy.costs;
    const cost into_first = costs.first_line * fetches(task.work, first_cache_bytes).lines;
    if (task.level == residence::core) return into_first;
    const fetches second(task.work, 384 << 10);
    const bool scatters = task.work.element > 2 * cache_line && !reads_in_order(task.work);
    return into_first + (costs.line + (scatters ? costs.long_line : 0)) * second.lines +
           costs.run * second.runs + costs.page * page_jumps(task.work) +
           writing_cost(task, streams, second.lines);
}

// For one that works in patches, and so fetches each line once.
OPSLIB_PLANNING inline cost traffic_in_patches(const job& task, bool streams) {
    if (!has_traffic(task)) return 0;
    const cost lines = source_runs(task.work.loops, task.work.element).lines();
    // Where the loops' own order would do, patches only disturb the processor's prefetching.
    const bool needless = is_far(task) && fetches(task.work, first_cache_bytes).lines < 1.2 * lines;
    return task.policy.costs->patch_line * lines +
           (needless ? as_cost(task.work.bytes()) / 32 : 0) + writing_cost(task, streams, lines);
}

// Of one element of up to 32 bytes.
constexpr cost moving_cost(index_t size) { return (size & (size - 1)) == 0 ? 1.15 : 2.25; }

}  // namespace opslib::detail::inline OPSLIB_ISA
