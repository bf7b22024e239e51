// How the kernels that work on matrices cut them into blocks.
//
// Reading is what memory is slow at, so a block has long rows, and two blocks fit the second cache.
// Blocks go down the matrix in bands, which keeps the destination's pages in the TLB.
#pragma once

#include <bit>

#include <opslib/cpu/panel.hpp>
#include <opslib/plan/matrix.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// What a block may have, with the margins that alignment adds.
inline constexpr index_t max_block_rows = 512;
inline constexpr index_t max_block_columns = 1152;
// With its margins, a column of this many bytes still fits the staging buffer.
inline constexpr index_t max_write_run = 16384;
inline constexpr index_t max_staged_element = 256;

// Each column has a page of the destination to itself, and the TLB must hold them all.
inline constexpr index_t band_columns = 1024;

// The loop that leads from the end of a column to the column that follows it in the destination.
struct succession {
    index_t distance;  // in columns, counted on through the batch
    index_t extent;    // 1 if no column follows another
    index_t src;
};

struct blocking {
    panel_functions functions;
    matrix shape;
    partition rows;
    partition columns;
    succession next_column;
    index_t sweep;          // for panels of whole lines
    index_t dst_alignment;  // of the distances between columns, up to a cache line
    bool collides;          // neighbouring rows or columns share sets of the first cache
    index_t band;           // blocks go across this many parts of the columns before they go down
    bool compact;           // the elements of a row lie close together in the source

    // Whether tiles can write whole cache lines themselves, if the destination's address allows.
    constexpr bool tiles_write_lines() const {
        return functions.whole_lines && dst_alignment == cache_line && !collides;
    }

    // How many blocks lie side by side in the band that starts at a part of the columns.
    constexpr index_t band_at(index_t part) const { return std::min(band, columns.parts - part); }

    // Blocks differ in width, so a job's units are slices of them, one column wide.
    constexpr index_t units_per_matrix() const { return columns.length * rows.parts; }

    // The block that starts nearest to a unit.
    OPSLIB_PLANNING constexpr index_t block_at(index_t unit) const {
        const index_t within = unit % units_per_matrix();
        const index_t before = unit / units_per_matrix() * columns.parts * rows.parts;
        if (within == 0) return before;
        const index_t first = round_down(columns.part_at(within / rows.parts), band);
        const index_t start = columns.edge(first);
        const index_t width = columns.edge(first + band_at(first)) - start;
        return before + first * rows.parts +
               ((within - start * rows.parts) * band_at(first) + width / 2) / width;
    }
};

// Whether more than `ways` of the first `count` positions of some loops share a set of the first
// cache.
OPSLIB_PLANNING inline bool sets_collide(std::span<const loop> loops, index_t odometer::*side,
                                         index_t count, index_t ways) {
    constexpr index_t sets = 64;
    std::uint8_t lines[sets] = {};
    odometer at(loops);
    index_t previous = -1;
    for (count = std::min(count, count_of(loops)); count > 0; --count, at.advance()) {
        const index_t line = at.*side >> 6;
        if (line != previous && ++lines[line & (sets - 1)] > ways) return true;
        previous = line;
    }
    return false;
}

constexpr succession find_succession(const nest& work, const matrix& shape) {
    index_t distance = 1;
    for (const loop& level : std::span(work.loops).subspan(shape.row_loops)) {
        if (level.dst == shape.rows * work.element) return {distance, level.extent, level.src};
        distance *= level.extent;
    }
    return {distance, 1, 0};
}

struct block_budget {
    index_t total;            // bytes
    index_t least_write_run;  // bytes
    index_t sweep;
};

// The figures were measured on Zen 3. Each row is a kind of block, not a shape.
OPSLIB_INLINE block_budget budget_for(const job& task, const blocking& plan, bool staged) {
    constexpr index_t kib = 1024;
    constexpr index_t whole_rows = max_block_columns;
    if (task.level != residence::memory || staged) return {64 * kib, 512, whole_rows};
    if (task.work.element >= cache_line) return {64 * kib, 2 * kib, whole_rows};
    // Lines that are streamed in turn to like addresses queue up, so these columns get two each.
    const auto columns = plan.shape.of_columns(task.work);
    if (!columns.empty() && columns[0].dst % 512 == 0) return {128 * kib, 2 * cache_line, 4};
    return {64 * kib, cache_line, whole_rows};
}

OPSLIB_INLINE void size_blocks(index_t size, index_t unit, block_budget budget, blocking& plan) {
    constexpr index_t page = 4096;
    const index_t most_rows = std::min(max_block_rows - 2 * cache_line, max_write_run / size);
    const index_t least_rows = std::clamp(budget.least_write_run / size, unit, most_rows);
    const index_t row_bytes = std::min(budget.total / std::min(least_rows, plan.shape.rows), page);
    plan.columns = partition::of(plan.shape.columns,
                                 std::clamp<index_t>(row_bytes / size, std::max<index_t>(unit, 4),
                                                     max_block_columns - 2 * cache_line),
                                 unit);
    index_t rows = std::clamp(budget.total / (plan.shape.columns / plan.columns.parts * size),
                              least_rows, most_rows);
    // Short columns stay whole, so that those which follow each other are written as one.
    if (plan.shape.rows <= std::min(2 * rows, most_rows) && plan.next_column.distance == 1)
        rows = plan.shape.rows;
    plan.rows = partition::of(plan.shape.rows, rows, unit);
}

OPSLIB_PLANNING inline void prepare_blocks(job& task, const matrix& shape,
                                           const panel_functions& functions, job::runner* runner) {
    const nest& work = task.work;
    const index_t size = work.element;
    auto& plan = task.start_notes<blocking>();
    plan.functions = functions;
    plan.shape = shape;
    plan.next_column = find_succession(work, shape);

    index_t strides = cache_line;
    for (const loop& level : std::span(work.loops).subspan(shape.row_loops)) strides |= level.dst;
    plan.dst_alignment = strides & -strides;
    index_t span = 0;
    for (const loop& level : shape.of_columns(work)) span += level.src * (level.extent - 1);
    plan.compact = span <= shape.columns * std::max(2 * size, cache_line);

    // The rows, or columns, of a cache line.
    const index_t unit = std::max<index_t>(cache_line >> std::bit_width(as_size(size - 1)), 1);
    plan.collides =
        task.level != residence::core && size <= lane_bytes &&
        (sets_collide(shape.of_columns(work), &odometer::dst, std::max<index_t>(unit, 16), 7) ||
         sets_collide(shape.of_rows(work), &odometer::src, std::min<index_t>(unit, 32), 8));

    const bool staged =
        task.level == residence::memory && size < cache_line && !plan.tiles_write_lines();
    const block_budget budget = budget_for(task, plan, staged);
    plan.sweep = budget.sweep;
    size_blocks(size, unit, budget, plan);
    // Staged blocks are squarish, so several share each page of the source.
    plan.band = staged ? divide_up(band_columns, shape.columns / plan.columns.parts) : 1;

    task.read_run = shape.columns / plan.columns.parts * size;
    task.write_run = shape.rows / plan.rows.parts * size;
    task.units = plan.units_per_matrix() * count_of(shape.of_batch(work));
    task.run = runner;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
