// Transposition in register tiles, for elements of 1, 2, 4, 8 and 16 bytes, and pixels of 3 and 6.
#pragma once

#include <opslib/cpu/block_runner.hpp>
#include <opslib/cpu/networks.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Reads one lane from each row, so that each lane of the vectors holds `Side` consecutive rows.
template <class V, std::size_t Side>
OPSLIB_INLINE void load_rows(const std::byte* src, const index_t* row_src,
                             typename V::vector (&tile)[Side]) {
    OPSLIB_UNROLL
    for (std::size_t row = 0; row < Side; ++row) {
        lane lanes[V::width / lane_bytes];
        OPSLIB_UNROLL
        for (std::size_t part = 0; part < V::width / lane_bytes; ++part)
            lanes[part] = V::narrow::load(src + row_src[part * Side + row]);
        tile[row] = V::join(lanes);
    }
}

template <class V, auto Store, std::size_t Depth, std::size_t Side>
OPSLIB_INLINE void store_columns(const typename V::vector (&columns)[Depth][Side], std::byte* dst,
                                 const index_t* column_dst, std::size_t skipped = 0) {
    OPSLIB_UNROLL
    for (std::size_t i = 0; i < Side; ++i) {
        if (i < skipped) continue;
        std::byte* const to = pinned(dst) + column_dst[i];
        OPSLIB_UNROLL
        for (std::size_t k = 0; k < Depth; ++k) Store(to + k * V::width, columns[k][i]);
    }
}

// Moves `tiles` tiles that lie side by side, and writes `Depth` vectors to each of their columns.
template <class V, index_t Size, index_t Depth, bool WholeLines>
OPSLIB_INLINE void transpose_across(const std::byte* origin, const index_t* row_src,
                                    const index_t* column_src, std::byte* dst,
                                    const index_t* column_dst, index_t tiles, index_t skipped,
                                    bool streaming, line_cursor& ahead) {
    constexpr index_t side = lane_bytes / Size;
    constexpr index_t height = Depth * V::width / Size;
    constexpr bool few_rows = height <= 8;  // their offsets then stay in registers
    index_t held[few_rows ? height : 1];
    if constexpr (few_rows) {
        OPSLIB_UNROLL
        for (index_t i = 0; i < height; ++i) held[i] = row_src[i];
    }
    const index_t* const last = column_dst + tiles * side;
    do {
        typename V::vector columns[Depth][side];
        const std::byte* const src = pinned(origin + *column_src);
        OPSLIB_UNROLL
        for (index_t k = 0; k < Depth; ++k) {
            load_rows<V>(src, (few_rows ? held : pinned(row_src)) + k * V::width / Size,
                         columns[k]);
            transpose_lanes<Size>(columns[k]);
        }
        if (WholeLines && streaming)
            store_columns<V, &V::stream>(columns, dst, column_dst, as_size(skipped));
        else
            store_columns<V, &V::store>(columns, dst, column_dst);
        if constexpr (height >= 16)
            ahead.step<height / 4>();
        else if ((address_of(src) & (256 / height - 1)) < lane_bytes)
            ahead.step();
        column_src += side;
        column_dst += side;
    } while (column_dst != last);
}

// Goes down the rows a cache line of columns at a time. The last tile of the rows, and of the
// columns, may overlap the one before.
template <class V, index_t Size, index_t Depth, bool WholeLines>
void transpose_tiles(const panel& part, line_cursor& ahead) {
    constexpr index_t side = lane_bytes / Size;
    constexpr index_t height = Depth * V::width / Size;
    const index_t line = part.sweep;
    const index_t lead =
        bytes_to_boundary(part.src + part.column_src[0] + part.row_src[0], cache_line);
    index_t tiles = lead % lane_bytes == 0 && lead != 0 && part.columns > line * side
                        ? std::min(lead / lane_bytes, line)
                        : line;
    for (index_t column = 0; column < part.columns; column += tiles * side, tiles = line) {
        const index_t skipped = std::max<index_t>(column + side - part.columns, 0);
        column -= skipped;
        tiles = std::min(tiles, (part.columns - column) / side);
        for (index_t next = 0; next < part.rows; next += height) {
            const index_t row = std::min(next, part.rows - height);
            transpose_across<V, Size, Depth, WholeLines>(
                part.src, part.row_src + row, part.column_src + column, part.dst + row * Size,
                part.column_dst + column, tiles, skipped, part.streaming, ahead);
        }
    }
}

template <class V, index_t Size>
void transpose_any(const panel& part, line_cursor& ahead) {
    if (part.rows * Size >= V::width) return transpose_tiles<V, Size, 1, false>(part, ahead);
    transpose_tiles<typename V::narrow, Size, 1, false>(part, ahead);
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

// Reads and writes whole lanes, of which 4 bytes belong to the next tile, unless it is `Exact`.
template <class V, index_t Size, bool Exact>
OPSLIB_INLINE void transpose_pixel_tile(const std::byte* src, const index_t* row_src,
                                        std::byte* dst, const index_t* column_dst) {
    constexpr index_t side = 12 / Size;
    typename V::vector tile[side];
    if constexpr (Exact) {
        OPSLIB_UNROLL
        for (index_t i = 0; i < side; ++i) tile[i] = load_three_quarters(src + row_src[i]);
    } else {
        load_rows<V>(src, row_src, tile);
    }
    OPSLIB_UNROLL
    for (auto& pixels : tile) pixels = shuffle<1, widen_pattern<Size>>(pixels, pixels);
    transpose_lanes<lane_bytes / side>(tile);
    OPSLIB_UNROLL
    for (index_t i = 0; i < side; ++i) {
        const auto pixels = shuffle<1, narrow_pattern<Size>>(tile[i], tile[i]);
        std::byte* const to = dst + column_dst[i];
        if constexpr (Exact) {
            store_three_quarters(to, pixels);
        } else {
            OPSLIB_UNROLL
            for (index_t k = 0; k < V::width / lane_bytes; ++k)
                V::narrow::store(to + 12 * k, lane_of(pixels, k));
        }
    }
}

// Rows and columns from the given ones on, the last tile of each overlapping the one before.
template <class V, index_t Size>
void transpose_pixel_edge(const panel part, index_t first_row, index_t first_column,
                          index_t end_column) {
    constexpr index_t side = 12 / Size;
    for (index_t next_row = first_row; next_row < part.rows; next_row += side) {
        const index_t row = std::min(next_row, part.rows - side);
        for (index_t next = first_column; next < end_column; next += side) {
            const index_t column = std::min(next, part.columns - side);
            transpose_pixel_tile<V, Size, true>(pinned(part.src + part.column_src[column]),
                                                part.row_src + row, part.dst + row * Size,
                                                part.column_dst + column);
        }
    }
}

template <class V, index_t Size>
void transpose_pixels(const panel& given, line_cursor& ahead) {
    constexpr index_t side = 12 / Size;
    constexpr index_t height = V::width / lane_bytes * side;
    constexpr index_t spare = divide_up(4, Size);
    const panel part = given;
    const index_t rows = round_down(part.rows - spare, height);
    const index_t columns = round_down(part.columns - spare, side);
    const index_t group = round_down(128, side);
    for (index_t first = 0; first < columns; first += group) {
        const index_t end = std::min(first + group, columns);
        for (index_t row = 0; row < rows; row += height) {
            index_t held[height];
            OPSLIB_UNROLL
            for (index_t i = 0; i < height; ++i) held[i] = part.row_src[row + i];
            const std::byte* src = part.src + part.column_src[first];
            for (index_t column = first; column < end; column += side, src += 12)
                transpose_pixel_tile<V, Size, false>(pinned(src), held,
                                                     pinned(part.dst + row * Size),
                                                     pinned(part.column_dst + column));
            for (index_t moved = 0;
                 moved < (end - first) * height * Size && ahead.next != ahead.end;
                 moved += line_cursor::streams * cache_line)
                ahead.step();
        }
        transpose_pixel_edge<typename V::narrow, Size>(part, rows, first, end);
    }
    transpose_pixel_edge<typename V::narrow, Size>(part, 0, columns, part.columns);
}

template <class V, index_t Granule>
struct transpose_kernel {
    static constexpr std::string_view name = "transpose";

    OPSLIB_PLANNING static panel_functions functions(index_t size) {
        if constexpr (V::has_lookup)
            if (auto* pixels = for_size<panel_function, Granule, 3, 6>(
                    size, [](auto bytes) { return &transpose_pixels<V, bytes>; }))
                return {pixels, nullptr, nullptr, 12 / size};
        return {
            for_size<panel_function, Granule, 1, 2, 4, 8, 16>(
                size, [](auto bytes) { return &transpose_any<V, bytes>; }),
            // A cache line of smaller elements is more rows than the registers hold.
            for_size<panel_function, Granule, 4, 8, 16>(
                size,
                [](auto bytes) { return &transpose_tiles<V, bytes, cache_line / V::width, true>; }),
            nullptr, lane_bytes / size};
    }

    static matrix arrange(nest& work) {
        return arrange_transposition(
            work, lane_bytes % work.element == 0 ? lane_bytes / work.element : 0);
    }

    OPSLIB_PLANNING static fit rate(const job& task) {
        const index_t size = task.work.element;
        const panel_functions chosen = functions(size);
        if (!only_moves(task.work) || !chosen.any) return fit::cannot;
        nest work = task.work;
        const matrix shape = arrange(work);
        if (std::min(shape.rows, shape.columns) < std::max<index_t>(chosen.side, 2))
            return fit::cannot;
        // Each matrix costs a call, and each row of several loops an entry in a table.
        const bool small = shape.rows * shape.columns < 64;
        const bool narrow = V::has_lookup && size > 1 && size < 8 && shape.row_loops > 1 &&
                            shape.columns * size < 32;
        return small || narrow ? fit::poor : fit::good;
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        prepare_blocks(task, arrange(task.work), functions(task.work.element), &run_blocks<V>);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
