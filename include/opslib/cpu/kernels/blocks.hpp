// Any nest, one element at a time through tables of offsets, in blocks that suit the caches.
#pragma once

#include <opslib/cpu/block_runner.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// `Height` rows across some columns. Their offsets stay in registers.
template <class Mover, index_t Height>
OPSLIB_INLINE void move_strip(const panel& part, index_t row, index_t first, index_t end) {
    index_t held[Height];
    OPSLIB_UNROLL
    for (index_t i = 0; i < Height; ++i) held[i] = part.row_src[row + i];
    std::byte* const top = part.dst + row * part.row_pitch;
    OPSLIB_NO_UNROLL
    for (index_t column = first; column < end; ++column) {
        const std::byte* const src = pinned(part.src + part.column_src[column]);
        std::byte* const dst = pinned(top + part.column_dst[column]);
        OPSLIB_UNROLL
        for (index_t i = 0; i < Height; ++i)
            Mover::move(dst + i * part.row_pitch, src + held[i], part.element);
    }
}

// `keep_pace`, compiled once for all movers. Returns the new balance.
OPSLIB_NOINLINE inline index_t catch_up(line_cursor& cursor, index_t owed, index_t bytes) {
    line_cursor ahead = cursor;
    ahead.keep_pace(owed, bytes);
    cursor = ahead;
    return owed;
}

template <class Mover>
void move_elements(const panel& given, line_cursor& ahead) {
    constexpr index_t height = Mover::is_short ? 4 : 1;
    const panel part = given;
    const index_t group = part.element < cache_line ? 64 : 16;
    index_t owed = 0;
    for (index_t first = 0; first < part.columns; first += group) {
        const index_t end = std::min(first + group, part.columns);
        index_t row = 0;
        for (; row + height <= part.rows; row += height) {
            move_strip<Mover, height>(part, row, first, end);
            if (ahead.next != ahead.end)
                owed = catch_up(ahead, owed, height * (end - first) * part.element);
        }
        for (; height > 1 && row < part.rows; ++row) move_strip<Mover, 1>(part, row, first, end);
    }
}

// For elements of whole lanes, written in the order of the destination.
template <class V>
void stream_elements(const panel& given, line_cursor& cursor) {
    const panel part = given;
    line_cursor ahead = cursor;
    index_t owed = 0;
    for (index_t column = 0; column < part.columns; ++column) {
        for (index_t row = 0; row < part.rows; ++row) {
            const std::byte* const from = part.src + part.column_src[column] + part.row_src[row];
            std::byte* const to = part.dst + part.column_dst[column] + row * part.element;
            index_t done = 0;
            for (; done + cache_line <= part.element; done += cache_line) {
                OPSLIB_UNROLL
                for (index_t i = done; i < done + cache_line; i += lane_bytes)
                    V::stream(to + i, V::load(from + i));
                ahead.keep_pace(owed, cache_line);
            }
            ahead.keep_pace(owed, part.element - done);
            for (; done < part.element; done += lane_bytes)
                V::stream(to + done, V::load(from + done));
        }
    }
    cursor = ahead;
}

template <class V, index_t Granule>
struct blocks_kernel {
    static constexpr std::string_view name = "blocks";

    OPSLIB_PLANNING static fit rate(const job& task) {
        const nest& work = task.work;
        if (!only_moves(work) || work.loops.size() < 2 || work.element >= 2048) return fit::cannot;
        if (work.count() < 256) return fit::poor;
        const bool short_rows = work.loops[0].extent < 8;
        const bool scattered = task.level != residence::core || work.element < cache_line / 2;
        return short_rows || (scattered && !reads_in_order(work)) ? fit::good : fit::poor;
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        const index_t size = task.work.element;
        prepare_blocks(
            task, arrange_any(task.work),
            {for_mover<panel_function, V, Granule>(
                 size, [](auto mover) { return &move_elements<decltype(mover)>; }),
             nullptr, size % lane_bytes == 0 ? &stream_elements<typename V::narrow> : nullptr, 1},
            &run_blocks<V>);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
