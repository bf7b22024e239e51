// Transposition in register tiles, for elements of 1, 2, 4, 8 and 16 bytes, and pixels of 3 and 6.
#pragma once

#include <opslib/cpu/blocking_cost.hpp>
#include <opslib/cpu/patch_runner.hpp>
#include <opslib/cpu/tiles.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The highest tiles that waste little. Those of 1 and 2 bytes outgrow the registers at a cache
// line, and are that high only where lines must be written whole.
template <class V, index_t Size>
void transpose_elements(const panel& part, line_cursor& ahead) {
    using high = element_tile<V, Size, cache_line / V::width>;
    using low = element_tile<V, Size, 1>;
    const index_t bytes = part.rows * Size;
    const index_t rest = bytes % cache_line;
    const bool fits =
        bytes >= cache_line && (rest == 0 || rest > V::width || bytes > 4 * cache_line);
    if constexpr (Size < lane_bytes)
        if (part.buffered && bytes >= cache_line) return move_tiles_down<high>(part);
    if (fits && ((Size >= 4 && !part.low_tiles) || part.whole_lines))
        return (part.src_pitch != 0 ? move_tiles<high, even_rows>
                                    : move_tiles<high, listed_rows>)(part, ahead);
    if constexpr (Size <= 4)
        if (bytes >= V::width && part.src_pitch != 0)
            return move_tiles<low, even_rows>(part, ahead);
    if (bytes >= V::width) return move_tiles<low, listed_rows>(part, ahead);
    move_tiles<element_tile<typename V::narrow, Size, 1>, listed_rows>(part, ahead);
}

// For columns with gaps between them, which are transposed too. They go to the place of the last
// column, which is written after them.
template <class V, index_t Size>
void transpose_with_gaps(const panel& whole, line_cursor& ahead) {
    constexpr index_t side = lane_bytes / Size;
    constexpr index_t most = 256;
    index_t column_src[most], column_dst[most];
    panel part = whole;
    part.column_src = column_src;
    part.column_dst = column_dst;
    const index_t* const from = whole.column_src;
    const index_t* const to = whole.column_dst;
    const index_t last = whole.columns - 1;
    const index_t last_tile = from[last] + Size - lane_bytes, place_of_gaps = to[last];
    for (index_t next = 0; next <= last;) {
        index_t listed = 0;
        for (; listed < most && next <= last; listed += side) {
            const index_t first = std::min(from[next], last_tile);
            column_src[listed] = first;
            std::fill_n(column_dst + listed, side, place_of_gaps);
            for (; next <= last && from[next] < first + lane_bytes; ++next)
                column_dst[as_size(listed) + as_size(from[next] - first) / Size] = to[next];
        }
        part.columns = listed;
        transpose_elements<V, Size>(part, ahead);
    }
}

template <class V>
constexpr bool fits_pixel_tiles(index_t size, index_t rows, index_t columns) {
    return rows * size >= V::width / 2 * 3 && columns * size >= 24;
}

// The lanes of the last columns end with them, so that none reaches past the panel.
template <class V, index_t Size>
void transpose_pixels(const panel& part, line_cursor& ahead) {
    using tile = pixel_tile<V, Size, 0>;
    if (!fits_pixel_tiles<V>(Size, part.rows, part.columns))
        return move_tiles<exact_pixel_tile<Size>, listed_rows>(part, ahead);
    const index_t first = part.columns - tile::side;
    (part.src_pitch != 0 ? move_tiles<tile, even_rows>
                         : move_tiles<tile, listed_rows>)(part.columns_from(0, first), ahead);
    move_tiles<pixel_tile<V, Size, 4>, listed_rows>(part.columns_from(first, tile::side), ahead);
}

template <class V, index_t Granule>
struct transpose_kernel {
    static constexpr std::string_view name = "transpose";
    static constexpr cost planning = 500;

    OPSLIB_PLANNING static panel_mover mover_for(index_t size) {
        if constexpr (V::has_lookup)
            if (auto* pixels = for_size<panel_function, Granule, 3, 6>(
                    size, [](auto bytes) { return &transpose_pixels<V, bytes>; }))
                return {pixels, 12 / size, false, true};
        return {for_size<panel_function, Granule, 1, 2, 4, 8, 16>(
                    size, [](auto bytes) { return &transpose_elements<V, bytes>; }),
                lane_bytes / size, true, true};
    }

    static bool fills_tiles(const matrix& shape, const panel_mover& mover) {
        return std::min(shape.rows, shape.columns) >= std::max<index_t>(mover.side, 2);
    }

    // False if the nest is no transposition. Gaps are taken in only where there is no other way.
    OPSLIB_PLANNING static bool plan(job& task) {
        nest& work = task.work;
        const index_t size = work.element;
        panel_mover mover = mover_for(size);
        const nest given = work;
        matrix shape = arrange_transposition(work, lane_bytes % size == 0 ? mover.side : 0);
        if (!fills_tiles(shape, mover)) {
            mover.can_stream = false;
            mover.move = for_size<panel_function, Granule, 1, 2, 4>(
                size, [](auto bytes) { return &transpose_with_gaps<V, bytes>; });
            if (!mover.move) return false;
            shape = arrange_transposition(work = given, 0, cache_line - 1);
            if (!fills_tiles(shape, mover) ||
                alignment_of(shape.of_columns(work), &loop::src, size) != size)
                return false;
        }
        prepare_patches(task, shape, mover);
        return true;
    }

    OPSLIB_PLANNING static cost rate(const job& task) {
        if (!only_moves(task.work) || !mover_for(task.work.element).move) return cannot;
        job trial = task.unprepared();
        if (!plan(trial)) return cannot;
        const auto& planned = trial.notes<blocking>();
        return as_cost(count_of(planned.shape.of_batch(trial.work))) *
                   tiles_cost(planned, trial.work) +
               blocking_cost(trial);
    }

    // Of one matrix, counted in tiles that are one vector high.
    OPSLIB_PLANNING static cost tiles_cost(const blocking& plan, const nest& work) {
        const index_t size = work.element;
        const matrix& shape = plan.shape;
        const index_t side = plan.mover.side;
        const index_t height = V::width / lane_bytes * side;
        index_t down = divide_up(shape.rows, shape.rows < height ? side : height);
        cost vector = 1.4 + 0.43 * log2_of(side);
        if (size % 3 == 0) {
            const bool fits = fits_pixel_tiles<V>(size, shape.rows, shape.columns);
            down = fits ? 2 * divide_up(shape.rows, 2 * height) : divide_up(shape.rows, side);
            vector = fits ? 2.4 : 4.4;
        }
        if (shape.row_loops > 1) vector += 0.5;
        vector += plan.buffered != buffering::none ? 0.4 : plan.columns_collide ? 1.45 : 0;
        const bool has_gaps = plan.mover.move != mover_for(size).move;
        const index_t tiles = has_gaps
                                  ? std::min(divide_up(shape.span(work), lane_bytes), shape.columns)
                                  : divide_up(shape.columns, side);
        const cost across = as_cost(tiles) * (as_cost(side) * vector + 1.7);
        const cost listing =
            has_gaps ? as_cost((8 * tiles + 2 * shape.columns) * plan.rows.parts) : 0;
        return as_cost(down) * (across + 3.3 * as_cost(plan.columns.parts)) + listing;
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        plan(task);
        task.run = runner_of<V>(task.notes<blocking>());
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
