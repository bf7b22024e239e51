// Choosing a job's blocking: whether it streams, buffers and prefetches, and the size of its
// patches.
#pragma once

#include <bit>

#include <opslib/cpu/blocking.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Alignment may add a margin at either end.
inline constexpr index_t max_planned_rows = max_patch_rows - 2 * cache_line;

// Each column has a page of the destination to itself, and the TLB must hold them all.
inline constexpr index_t band_columns = 1024;
// Buffered columns write a dozen lines at each visit to a page, and can afford to miss it.
inline constexpr index_t buffered_band_columns = 4096;

// Whether more than `ways` of the first `count` positions of some loops share a set of the first
// cache.
OPSLIB_PLANNING inline bool sets_collide(list_view<const loop> loops, index_t odometer::*side,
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
    for (const loop& level : list_view(work.loops).from(shape.row_loops)) {
        if (level.dst == shape.rows * work.element) return {distance, level.extent, level.src};
        distance *= level.extent;
    }
    return {distance, 1, 0};
}

// The largest power of two that divides `known` and the strides on one side of some loops.
OPSLIB_PLANNING inline index_t alignment_of(list_view<const loop> loops, index_t loop::*side,
                                            index_t known) {
    for (const loop& level : loops) known |= level.*side;
    return known & -known;
}

// Whether the destination should be streamed, and can be if it is aligned as by `malloc`.
OPSLIB_INLINE bool should_stream(const job& task, const blocking& plan) {
    const index_t size = task.work.element;
    const index_t column_bytes = plan.shape.rows * size;
    if (!plan.mover.can_stream || task.work.loops[0].dst != size) return false;
    // Long elements are written much as runs are. So are whole lines dealt out to a few columns.
    const bool in_order = size > 8 * cache_line ||
                          (size >= cache_line && magnitude(task.work.loops[0].src) <= 12 * size);
    if (!(in_order ? task.policy.streams_runs : task.policy.streams_lines)) return false;
    if (size >= cache_line)
        return plan.dst_alignment >= lane_bytes && column_bytes >= 4 * cache_line;
    return plan.dst_alignment == cache_line && column_bytes % cache_line == 0;
}

// Short columns that follow each other in the destination.
OPSLIB_INLINE bool has_short_columns(const blocking& plan, index_t size) {
    return plan.next_column.distance == 1 && plan.shape.rows * size <= 2048;
}

inline bool rows_collide(const nest& work, const matrix& shape, index_t count, index_t ways) {
    return sets_collide(shape.of_rows(work), &odometer::src, count, ways);
}

// Tiles can dodge the collisions of one side, by going across the rows or down the columns, as long
// as the lowest tile's own rows fit. `unit` is the rows of a cache line.
OPSLIB_INLINE bool needs_buffered_rows(const nest& work, index_t unit, const blocking& plan) {
    if (work.element == lane_bytes) return false;
    if (!plan.columns_collide) return rows_collide(work, plan.shape, unit / 2, 8);
    return (work.element < 8 || plan.dst_alignment < cache_line) &&
           rows_collide(work, plan.shape, std::clamp<index_t>(unit, 16, 32), 7);
}

OPSLIB_INLINE buffering choose_buffering(const job& task, index_t unit, const blocking& plan) {
    const index_t size = task.work.element;
    const matrix& shape = plan.shape;
    if (plan.streams && !task.policy.streams_queue) return buffering::none;
    if (plan.streams)
        return plan.columns_collide || streams_queue_up(shape.of_columns(task.work)[0].dst)
                   ? buffering::columns
                   : buffering::none;
    if (std::min(shape.rows, shape.columns) < unit) return buffering::none;
    // A smaller matrix is read in order, which leaves time for ordinary stores.
    if (task.policy.streams_lines && has_short_columns(plan, size) &&
        shape.rows <= max_planned_rows && shape.rows * plan.next_column.extent * size >= 256 << 10)
        return buffering::runs;
    return needs_buffered_rows(task.work, unit, plan) ? buffering::rows : buffering::none;
}

OPSLIB_INLINE void judge_collisions(const job& task, index_t unit, blocking& plan) {
    const nest& work = task.work;
    plan.columns_collide = plan.low_tiles = false;
    plan.buffered = buffering::none;
    if (work.bytes() <= 32768 || !plan.mover.has_tiles) return;
    // Where ordinary stores have remedies, those pay even for sets that are only just full.
    const index_t ways = task.policy.buffers && !plan.streams ? 7 : 8;
    plan.columns_collide = sets_collide(plan.shape.of_columns(work), &odometer::dst, 32, ways);
    if (!task.policy.buffers || !plan.mover.can_stream || !plan.dense) return;
    plan.low_tiles = work.element == 4 && rows_collide(work, plan.shape, unit, 8);
    plan.buffered = choose_buffering(task, unit, plan);
    plan.streams |= plan.buffered == buffering::runs;
}

// The distance in the source to a row some way down, or 0 if there are too few for that to pay.
OPSLIB_PLANNING constexpr index_t distance_down(list_view<const loop> rows, index_t count) {
    index_t covered = 1;
    for (const loop& level : rows) {
        if (covered * level.extent > 4 * count) return divide_up(count, covered) * level.src;
        covered *= level.extent;
    }
    return 0;
}

// Tiles that prefetch their own source need no help from the patch before.
OPSLIB_INLINE void choose_prefetches(const job& task, bool reads_densely, blocking& plan) {
    const memory_policy& policy = task.policy;
    const bool buffers_rows = plan.buffered == buffering::rows;
    plan.soon = plan.mover.has_tiles && !buffers_rows ? policy.tiles : lookahead{};
    const bool by_patch = policy.prefetches_patches && plan.soon.src == 0;
    if (plan.soon.src != 0)
        plan.soon.src = distance_down(plan.shape.of_rows(task.work), plan.soon.src);
    // Buffering prefetches its own source, and leaves no runs that the processor would follow.
    plan.prefetches_dst = by_patch || (buffers_rows && task.level != residence::core);
    plan.prefetches_src = by_patch && !buffers_rows && reads_densely;
}

struct patch_shape {
    index_t rows;
    index_t columns;
    index_t strip = max_patch_columns;
};

// The size of a patch and of its strips, before `size_patches` fits it to the matrix.
OPSLIB_INLINE patch_shape wanted_shape(const job& task, const blocking& plan) {
    constexpr index_t kib = 1024;
    const index_t size = task.work.element;
    // Threads share whole patches, so a small job has small ones.
    const index_t most = std::clamp(task.work.bytes() / 32, 64 * kib, 192 * kib);
    const auto of_width = [&](index_t bytes, index_t columns, index_t least_rows) -> patch_shape {
        return {std::max(least_rows, bytes / (std::min(columns, plan.shape.columns) * size)),
                columns};
    };
    // Reading is what memory is slow at, so streamed patches have rows of up to a page.
    const auto streamed = [&](index_t bytes, index_t write_run) {
        const index_t rows = std::clamp<index_t>(write_run / size, 1, plan.shape.rows);
        return of_width(bytes, std::max<index_t>(std::min(bytes / rows, 4 * kib) / size, 4), rows);
    };
    if (size >= cache_line)
        return plan.streams ? streamed(64 * kib, 2 * kib)
                            : of_width(32 * kib, divide_up(8 * kib, size), 8);
    if (plan.buffered == buffering::rows)
        return {std::min<index_t>(512 / size, 128), std::max<index_t>(128 / size, 32)};
    if (plan.buffered != buffering::none) {
        patch_shape wanted = plan.buffered == buffering::runs ? streamed(64 * kib, 2 * kib)
                             : size == 1                      ? streamed(64 * kib, 256)
                                         : streamed(std::min(most, 144 * kib), 768);
        wanted.strip = cache_line / size;
        return wanted;
    }
    if (plan.streams && plan.shape.of_columns(task.work)[0].dst % 512 != 0)
        return streamed(64 * kib, cache_line);
    if (plan.streams) {
        // Lines that are streamed in turn to like addresses queue up, so each column gets two.
        patch_shape wanted = streamed(std::min(most, 128 * kib), 2 * cache_line);
        wanted.strip = cache_line / size;
        return wanted;
    }
    // Short columns that follow each other are written nearly in order by the narrowest strips.
    const bool is_short = has_short_columns(plan, size);
    const index_t prefetching_strip = is_short ? std::max<index_t>(cache_line / size, 16)
                                               : std::clamp<index_t>(256 / size, 32, 64);
    if (plan.soon.src != 0)
        return {max_patch_rows, plan.columns_collide ? 64 : 128, prefetching_strip};
    patch_shape wanted = of_width(plan.prefetches_dst ? 64 * kib : most,
                                  std::max<index_t>(128, 16 * kib / (plan.shape.rows * size)), 1);
    if (plan.soon.dst != 0) return {wanted.rows, wanted.columns, prefetching_strip};
    wanted.strip = plan.columns_collide || is_short || size == 1 ? 64 : 128;
    if (!plan.columns_collide || !plan.mover.can_stream) return wanted;
    // Tiles that write parts of lines come back before the first cache has dropped them.
    if (plan.dst_alignment < cache_line)
        wanted.strip = 1;
    else if (task.level != residence::core)
        wanted.strip = 16;
    return wanted;
}

OPSLIB_INLINE void size_patches(patch_shape wanted, index_t unit, blocking& plan) {
    plan.columns =
        partition::of(plan.shape.columns,
                      std::clamp(wanted.columns, unit, max_patch_columns - 2 * cache_line), unit);
    index_t rows = std::clamp(wanted.rows, unit, max_planned_rows);
    // Short columns stay whole, so that those which follow each other are written as one.
    if (plan.shape.rows <= std::min(2 * rows, max_planned_rows) && plan.next_column.distance == 1 &&
        plan.buffered != buffering::rows)
        rows = plan.shape.rows;
    plan.rows = partition::of(plan.shape.rows, rows, unit);
    plan.strip = round_up(wanted.strip, plan.mover.side);
}

OPSLIB_PLANNING inline void prepare_patches(job& task, const matrix& shape,
                                            const panel_mover& mover) {
    const nest& work = task.work;
    const index_t size = work.element;
    auto& plan = task.start_notes<blocking>();
    plan.mover = mover;
    plan.shape = shape;
    plan.next_column = find_succession(work, shape);
    plan.src_alignment = alignment_of(shape.of_rows(work), &loop::src,
                                      alignment_of(shape.of_batch(work), &loop::src, cache_line));
    plan.dst_alignment =
        alignment_of(list_view(work.loops).from(shape.row_loops), &loop::dst, cache_line);
    plan.streams = should_stream(task, plan);

    index_t span = size;
    plan.dense = work.loops[0].dst == size;
    for (const loop& level : shape.of_columns(work)) {
        plan.dense &= level.src == span;
        span += level.src * (level.extent - 1);
    }
    // The rows, or columns, of a cache line.
    const index_t unit = std::max<index_t>(cache_line >> std::bit_width(as_size(size - 1)), 1);
    judge_collisions(task, unit, plan);
    choose_prefetches(task, span / std::max(2 * size, cache_line) <= shape.columns, plan);
    size_patches(wanted_shape(task, plan), unit, plan);
    // Narrow patches share the pages of the source.
    const bool is_wide = size >= cache_line || plan.soon.src != 0 ||
                         (plan.streams && plan.buffered == buffering::none);
    // Two threads that meet in a band share a line or two of each of its columns.
    const index_t in_band =
        std::min(plan.buffered == buffering::columns ? buffered_band_columns : band_columns,
                 work.bytes() / 4096);
    plan.band = is_wide ? 1 : std::max<index_t>(in_band / (shape.columns / plan.columns.parts), 1);

    task.read_run = shape.columns / plan.columns.parts * size;
    task.write_run = shape.rows / plan.rows.parts * size;
    task.units = plan.units_per_matrix() * count_of(shape.of_batch(work));
}

}  // namespace opslib::detail::inline OPSLIB_ISA
