// Transposition in register tiles, for elements of 1, 2, 4, 8 and 16 bytes, and pixels of 3 and 6.
#pragma once

#include <opslib/cpu/blocking.hpp>
#include <opslib/cpu/networks.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Reads one lane of a vector's worth of rows, and gives a vector for each column in that lane.
template <class V, index_t Size>
OPSLIB_INLINE void load_tile(const std::byte* src, const index_t* row_src,
                             typename V::vector (&columns)[lane_bytes / Size]) {
    constexpr index_t side = lane_bytes / Size;
    OPSLIB_UNROLL
    for (index_t row = 0; row < side; ++row) {
        lane lanes[V::width / lane_bytes];
        OPSLIB_UNROLL
        for (index_t part = 0; part < V::width / lane_bytes; ++part)
            lanes[part] = V::narrow::load(src + row_src[part * side + row]);
        columns[row] = V::join(lanes);
    }
    transpose_lanes<Size>(columns);
}

// Writes `Depth` vectors to each column in turn. Goes down the rows a cache line of columns at a
// time. The last tile of the rows, and of the columns, may overlap the one before.
template <class V, index_t Size, index_t Depth, bool Streaming>
void transpose_tiles(const panel& given, line_cursor& cursor) {
    constexpr index_t side = lane_bytes / Size;
    constexpr index_t height = Depth * V::width / Size;
    constexpr index_t line = cache_line / Size;
    const panel part = given;
    line_cursor ahead = cursor;
    const std::byte* const src = part.src + part.column_src[0];
    const index_t lead = bytes_to_boundary(src + part.row_src[0], cache_line);
    index_t group_end =
        lead % lane_bytes == 0 && lead != 0 && part.columns > line ? lead / Size : line;
    for (index_t group = 0; group < part.columns; group = group_end, group_end += line) {
        group_end = std::min(group_end, part.columns);
        for (index_t next_row = 0; next_row < part.rows; next_row += height) {
            const index_t row = std::min(next_row, part.rows - height);
            for (index_t next_column = group; next_column < group_end; next_column += side) {
                const index_t column = std::min(next_column, part.columns - side);
                typename V::vector tiles[Depth][side];
                OPSLIB_UNROLL
                for (index_t k = 0; k < Depth; ++k)
                    load_tile<V, Size>(src + column * Size,
                                       part.row_src + row + k * V::width / Size, tiles[k]);
                OPSLIB_UNROLL
                for (index_t i = 0; i < side; ++i) {
                    std::byte* const to = part.dst + part.column_dst[column + i] + row * Size;
                    OPSLIB_UNROLL
                    for (index_t k = 0; k < Depth; ++k) {
                        if constexpr (Streaming)
                            V::stream(to + k * V::width, tiles[k][i]);
                        else
                            V::store(to + k * V::width, tiles[k][i]);
                    }
                }
                ahead.prefetch_lines(divide_up(height * lane_bytes, cache_line));
            }
        }
    }
    cursor = ahead;
}

template <class V, index_t Size>
void transpose_storing(const panel& part, line_cursor& ahead) {
    if (part.rows * Size >= V::width) return transpose_tiles<V, Size, 1, false>(part, ahead);
    transpose_tiles<typename V::narrow, Size, 1, false>(part, ahead);
}

// Every column starts at the same place in a cache line, a whole number of lanes in.
template <class V, index_t Size>
void transpose_streaming(const panel& part, line_cursor& ahead) {
    const index_t head =
        std::min(part.rows, bytes_to_boundary(part.dst + part.column_dst[0], cache_line) / Size);
    const index_t body = round_down(part.rows - head, cache_line / Size);
    const index_t tail = part.rows - head - body;
    if (head != 0)
        transpose_tiles<typename V::narrow, Size, 1, true>(part.rows_from(0, head), ahead);
    if (body != 0)
        transpose_tiles<V, Size, cache_line / V::width, true>(part.rows_from(head, body), ahead);
    if (tail != 0)
        transpose_tiles<typename V::narrow, Size, 1, true>(part.rows_from(head + body, tail),
                                                           ahead);
}

// Between 12 bytes of pixels and the same with each pixel widened by a third.
template <int Size>
struct widen_pattern {
    static constexpr int at(int i, int) { return i / (Size / 3 * 4) * Size + i % (Size / 3 * 4); }
};
template <int Size>
struct narrow_pattern {
    static constexpr int at(int i, int) {
        return i < 12 ? i / Size * (Size / 3 * 4) + i % Size : i;
    }
};

// Writes 4 bytes too many after each tile, which the next tile of the column overwrites.
template <class V, index_t Size, index_t Read>
OPSLIB_INLINE void transpose_pixel_columns(const panel& part, index_t column, line_cursor& ahead) {
    constexpr index_t side = 12 / Size;
    const std::byte* const src = part.src + part.column_src[column];
    for (index_t next_row = 0; next_row < part.rows; next_row += side) {
        const index_t row = std::min(next_row, part.rows - side);
        lane tile[side];
        OPSLIB_UNROLL
        for (index_t i = 0; i < side; ++i) {
            lane pixels{};
            std::memcpy(&pixels, src + part.row_src[row + i], Read);
            tile[i] = shuffle<1, widen_pattern<Size>>(pixels, pixels);
        }
        transpose_lanes<lane_bytes / side>(tile);
        OPSLIB_UNROLL
        for (index_t i = 0; i < side; ++i)
            V::store(part.dst + part.column_dst[column + i] + row * Size,
                     shuffle<1, narrow_pattern<Size>>(tile[i], tile[i]));
        ahead.prefetch_next();
    }
}

template <class V, index_t Size>
void transpose_pixels(const panel& given, line_cursor& cursor) {
    constexpr index_t side = 12 / Size;
    const panel part = given;
    line_cursor ahead = cursor;
    index_t column = 0;
    for (; (part.columns - column) * Size >= lane_bytes; column += side)
        transpose_pixel_columns<V, Size, lane_bytes>(part, column, ahead);
    for (; column < part.columns; column += side)
        transpose_pixel_columns<V, Size, 12>(part, std::min(column, part.columns - side), ahead);
    cursor = ahead;
}

template <class V, index_t Granule>
struct transpose_kernel {
    static constexpr std::string_view name = "transpose";

    static panel_functions functions(index_t size) {
        if constexpr (V::has_lookup)
            if (auto* pixels = for_size<panel_function, Granule, 3, 6>(
                    size, [](auto bytes) { return &transpose_pixels<typename V::narrow, bytes>; }))
                return {pixels, nullptr, 0, 12 / size, true};
        return {for_size<panel_function, Granule, 1, 2, 4, 8, 16>(
                    size, [](auto bytes) { return &transpose_storing<V, bytes>; }),
                // A cache line of smaller elements is more rows than the registers hold.
                for_size<panel_function, Granule, 4, 8, 16>(
                    size, [](auto bytes) { return &transpose_streaming<V, bytes>; }),
                cache_line, lane_bytes / size, false};
    }

    static fit rate(const job& task) {
        const panel_functions chosen = functions(task.work.element);
        if (!only_moves(task.work) || !chosen.storing) return fit::cannot;
        nest work = task.work;
        const matrix shape = arrange_transposition(work);
        if (std::min(shape.rows, shape.columns) < std::max<index_t>(chosen.side, 2))
            return fit::cannot;
        // Each matrix costs a call.
        return shape.rows * shape.columns >= 48 ? fit::good : fit::poor;
    }

    static void prepare(job& task) {
        prepare_blocks(task, arrange_transposition(task.work), functions(task.work.element),
                       &run_blocks<V>);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
