// Choosing the size of a nest's cells, without making their table.
#pragma once

#include <opslib/cpu/cell_table.hpp>
#include <opslib/cpu/cost.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Whether the table has room for the cell's lanes, and its offsets for the cell's span.
OPSLIB_PLANNING inline bool fits_table(const nest& work, const cell& shape) {
    if (!shape.valid || cell_table_maker::lanes_of(shape) > cell_table::max_lanes) return false;
    index_t span = 0;
    for (std::size_t i = 0; i < work.loops.size(); ++i)
        span += (shape.taken(i) - 1) * std::max(magnitude(work.loops[i].src), work.loops[i].dst);
    return span < index_t{1} << 30;
}

// About how many loads a lane takes: the lanes of the source that the first loops reach.
OPSLIB_PLANNING inline cost loads_per_lane(const nest& work) {
    loop_list loops;
    index_t written = work.element;
    for (std::size_t i = 0; i < work.loops.size() && written < lane_bytes; ++i) {
        loops.push_back(work.loops[i]);
        loops.back().extent =
            std::min(loops.back().extent, divide_up(lane_bytes, work.loops[i].dst));
        written = work.loops[i].dst * loops.back().extent;
    }
    if (loops.empty()) return work.element % lane_bytes == 0 ? 1 : 1.5;
    const source_runs reached(loops, work.element, lane_bytes / 2);
    const index_t loads = reached.count * divide_up(reached.length, lane_bytes);
    // Some lanes then start within a step, and reach into one more.
    const index_t step = loops.back().dst;
    const bool straddles = lane_bytes % step != 0 && step % lane_bytes != 0 && reached.count > 1;
    return std::min<cost>(as_cost(loads) + (straddles ? 0.5 : 0), lane_bytes);
}

// The room that the source of a cell takes, as a fraction of the first cache.
OPSLIB_PLANNING inline cost crowding_of(const nest& work, const cell& shape) {
    loop_list loops;
    for (std::size_t i = 0; i < work.loops.size(); ++i)
        if (shape.taken(i) > 1) loops.push_back({shape.taken(i), work.loops[i].src, 0});
    return source_runs(loops, work.element).room() / first_cache_bytes;
}

// The longest run of the destination, from `most` down, whose cell is likely to fit the table and
// of which there are enough.
OPSLIB_PLANNING inline index_t choose_write_run(const job& task, cost loads, index_t most) {
    // Larger cells would prefetch in bursts.
    if (task.policy.prefetches_patches) most = std::min(most, 2 * cache_line);
    const index_t affordable = bytes_written(task.work) / (task.reused ? 8 : 64);
    for (; most > cell::least_run; most /= 2) {
        if (most > 2 * cell::least_run && most > affordable) continue;
        const cell shape(task.work, most);
        if (fits_table(task.work, shape) &&
            as_cost(cell_table_maker::lanes_of(shape)) * loads <= cell_table::max_loads &&
            (most <= cache_line || crowding_of(task.work, shape) < 1) &&
            (most == 2 * cell::least_run || shape.runs * shape.written <= affordable))
            break;
    }
    return most;
}

// Whether the least cell fits the table, so that there is one that does.
OPSLIB_PLANNING inline bool has_cells(const nest& work) {
    const cell least(work, cell::least_run);
    if (!fits_table(work, least)) return false;
    const index_t most_loads = divide_up(lane_bytes - 1, work.element) + 1;
    if (work.padding == 0 &&
        (cell_table_maker::lanes_of(least) + 1) * most_loads <= cell_table::max_loads)
        return true;
    cell_table trial;
    return cell_table_maker(work, least).make(trial);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
