// Any nest, one element at a time through tables of offsets, in patches that suit the caches.
#pragma once

#include <opslib/cpu/blocking_cost.hpp>
#include <opslib/cpu/patch_runner.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// `Height` rows across some columns. Their offsets stay in registers. `Upper` moves all but the
// last.
template <class Mover, index_t Height, class Upper = Mover>
OPSLIB_NOINLINE void move_strip(const panel& part, index_t row, index_t first, index_t end) {
    index_t held[Height];
    OPSLIB_UNROLL
    for (index_t i = 0; i < Height; ++i) held[i] = part.row_src[row + i] - part.row_src[row];
    const std::byte* const left = part.src + part.row_src[row];
    std::byte* const top = part.dst + row * part.row_pitch;
    const index_t* const column_src = part.column_src;
    const index_t* const column_dst = part.column_dst;
    const index_t pitch = part.row_pitch;
    const index_t size = part.element;
    OPSLIB_NO_UNROLL
    for (index_t column = first; column < end; ++column) {
        const std::byte* const src = pinned(left + column_src[column]);
        std::byte* dst = pinned(top + column_dst[column]);
        OPSLIB_UNROLL
        for (index_t i = 0; i < Height; ++i) {
            if (i != 0) dst = pinned(dst + pitch);
            if (i + 1 < Height)
                Upper::move(dst, src + held[i], size);
            else
                Mover::move(dst, src + held[i], size);
        }
    }
}

// The lines that start within some rows of some columns, `dst_ahead` further on.
OPSLIB_NOINLINE inline void prefetch_rows(const panel& part, index_t row, index_t rows,
                                          index_t first, index_t end) {
    const index_t bottom = (row + rows) * part.row_pitch;
    const index_t step = part.row_pitch > 2 * cache_line ? part.row_pitch : cache_line;
    for (index_t at = round_up(row * part.row_pitch, cache_line); at < bottom; at += step) {
        OPSLIB_NO_UNROLL
        for (index_t column = first; column < end; ++column)
            prefetch(address_of(part.dst, part.dst_ahead + at + part.column_dst[column]));
    }
}

// `keep_pace`, compiled once for all movers. Returns the new balance.
OPSLIB_NOINLINE inline index_t catch_up(line_cursor& cursor, index_t owed, index_t bytes) {
    line_cursor ahead = cursor;
    ahead.keep_pace(owed, bytes);
    cursor = ahead;
    return owed;
}

// Elements of whole lanes, and of a cache line or more, in the order of the destination.
template <class V>
OPSLIB_NOINLINE void stream_long_elements(const panel& given, line_cursor& cursor) {
    const panel part = given;
    line_cursor ahead = cursor;
    index_t owed = 0;
    OPSLIB_NO_UNROLL
    for (index_t column = 0; column < part.columns; ++column) {
        const std::byte* const src = part.src + part.column_src[column];
        std::byte* to = part.dst + part.column_dst[column];
        OPSLIB_NO_UNROLL
        for (index_t row = 0; row < part.rows; ++row, to += part.element)
            stream_lanes<V>(to, src + part.row_src[row], part.element,
                            [&](index_t) { ahead.keep_pace(owed, cache_line); });
    }
    cursor = ahead;
}

template <class V, class Mover>
void move_elements(const panel& part, line_cursor& ahead) {
    constexpr index_t height = 4;
    if (Mover::most >= cache_line && part.streaming) return stream_long_elements<V>(part, ahead);
    const index_t group = part.element < cache_line ? 64 : 16;
    index_t owed = 0;
    for (index_t first = 0; first < part.columns; first += group) {
        const index_t end = std::min(first + group, part.columns);
        for (index_t row = 0; row < part.rows;) {
            const index_t rows = part.rows - row >= height ? height : 1;
            index_t done = first;
            // One move of a power of two may spill into the next row, and read into the next
            // column.
            if constexpr (Mover::most % 2 != 0 && Mover::most > 1 && Mover::most < 32)
                if (part.dense && rows == height)
                    move_strip<Mover, height, exact_move<Mover::most + 1>>(
                        part, row, first, done = std::min(end, part.columns - 1));
            if (done != end)
                (rows == 1 ? move_strip<Mover, 1> : move_strip<Mover, height>)(part, row, done,
                                                                               end);
            if (ahead.next != ahead.end)
                owed = catch_up(ahead, owed, rows * (end - first) * part.element);
            if (part.dst_ahead != 0) prefetch_rows(part, row, rows, first, end);
            row += rows;
        }
    }
}

// A few rows at a time across all columns, so that both sides are a few streams.
template <class V>
void move_long_elements(const panel& given, line_cursor& ahead) {
    if (given.streaming) return stream_long_elements<V>(given, ahead);
    const panel part = given;
    const index_t height = 4;
    const index_t next = std::min<index_t>(part.columns - 1, 1);
    const index_t src_ahead =
        (part.column_src[next] - part.column_src[0]) * divide_up(512, part.element);
    const index_t dst_ahead = (part.column_dst[next] - part.column_dst[0]) * 2;
    index_t owed = 0;
    for (index_t top = 0; top < part.rows; top += height) {
        const index_t* const first = part.row_src + top;
        const index_t* const last = first + std::min(height, part.rows - top);
        OPSLIB_NO_UNROLL
        for (index_t column = 0; column < part.columns; ++column) {
            const std::byte* const src = part.src + part.column_src[column];
            std::byte* to = part.dst + part.column_dst[column] + top * part.row_pitch;
            OPSLIB_NO_UNROLL
            for (const index_t* row = first; row != last; ++row, to += part.row_pitch) {
                const std::byte* const from = src + *row;
                copy_aligned<V>(to, from, part.element, [&](index_t done) {
                    prefetch_to_read(address_of(from, done + src_ahead));
                    prefetch_to_write(address_of(to, done + dst_ahead));
                });
            }
            if (ahead.next != ahead.end)
                owed = catch_up(ahead, owed, (last - first) * part.element);
        }
    }
}

template <class V, index_t Granule>
struct patches_kernel {
    static constexpr std::string_view name = "blocks";
    static constexpr cost planning = 1500;

    OPSLIB_PLANNING static panel_mover mover_for(index_t size) {
        return {for_mover<panel_function, V, Granule>(
                    size,
                    []<class Mover>(Mover) {
                        if constexpr (std::same_as<Mover, long_move<V>>)
                            return &move_long_elements<V>;
                        else
                            return &move_elements<V, Mover>;
                    }),
                1, size >= cache_line && size % lane_bytes == 0, false};
    }

    OPSLIB_PLANNING static cost rate(const job& task) {
        if (!only_moves(task.work) || task.work.loops.size() < 2 || task.work.element >= 2048)
            return cannot;
        job trial = task.unprepared();
        prepare(trial);
        const auto& plan = trial.notes<blocking>();
        const index_t size = task.work.element;
        const index_t rows = plan.shape.rows / plan.rows.parts;
        cost each = size > 32 ? 0.075 * as_cost(size) : moving_cost(size);
        if (!plan.streams) each += task.policy.costs->moved_line * as_cost(size) / cache_line;
        const cost strips = as_cost(rows / 4 + rows % 4) / as_cost(rows);
        const cost strip_column = 2.5 + 10 / as_cost(std::min<index_t>(plan.shape.columns, 64));
        return as_cost(task.work.count()) * (each + strips * strip_column) + blocking_cost(trial);
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        prepare_patches(task, arrange_any(task.work), mover_for(task.work.element));
        task.run = runner_of<V>(task.notes<blocking>());
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
