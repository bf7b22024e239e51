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
OPSLIB_INLINE void transpose_across(const std::byte* src, const index_t* row_src, std::byte* dst,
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
        src = pinned(src);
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
        src += lane_bytes;
        column_dst += side;
    } while (column_dst != last);
}

// Goes down the rows a cache line of columns at a time. The last tile of the rows, and of the
// columns, may overlap the one before.
template <class V, index_t Size, index_t Depth, bool WholeLines>
void transpose_tiles(const panel& part, line_cursor& ahead) {
    constexpr index_t side = lane_bytes / Size;
    constexpr index_t height = Depth * V::width / Size;
    const index_t line = part.sweep * cache_line / lane_bytes;
    const std::byte* const src = part.src + part.column_src[0];
    const index_t lead = bytes_to_boundary(src + part.row_src[0], cache_line);
    index_t tiles = lead % lane_bytes == 0 && lead != 0 && part.columns > line * side
                        ? lead / lane_bytes
                        : line;
    for (index_t column = 0; column < part.columns; column += tiles * side, tiles = line) {
        const index_t skipped = std::max<index_t>(column + side - part.columns, 0);
        column -= skipped;
        tiles = std::min(tiles, (part.columns - column) / side);
        for (index_t next = 0; next < part.rows; next += height) {
            const index_t row = std::min(next, part.rows - height);
            transpose_across<V, Size, Depth, WholeLines>(
                src + column * Size, part.row_src + row, part.dst + row * Size,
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

// Writes 4 bytes too many after each lane, which the next lane of the column overwrites, except
// near the last row.
template <class V, index_t Size, bool ReadsLanes>
OPSLIB_INLINE void transpose_pixel_columns(const panel& part, index_t column, line_cursor& ahead) {
    constexpr index_t side = 12 / Size;
    constexpr index_t lanes = V::width / lane_bytes;
    const std::byte* const src = part.src + part.column_src[column];
    const index_t* const row_src = part.row_src;
    const index_t rows = part.rows;
    std::byte* dst[side];
    OPSLIB_UNROLL
    for (index_t i = 0; i < side; ++i) dst[i] = part.dst + part.column_dst[column + i];
    for (index_t next = 0; next < rows; next += lanes * side) {
        const index_t row = std::min(next, rows - lanes * side);
        typename V::vector tile[side];
        if constexpr (ReadsLanes) {
            load_rows<V>(src, pinned(row_src + row), tile);
        } else {
            OPSLIB_UNROLL
            for (index_t i = 0; i < side; ++i) {
                std::uint64_t low = 0;
                std::uint32_t high = 0;
                std::memcpy(&low, src + row_src[row + i], sizeof low);
                std::memcpy(&high, src + row_src[row + i] + sizeof low, sizeof high);
                tile[i] = lane(vector_type<std::uint64_t, lane_bytes>::type{low, high});
            }
        }
        OPSLIB_UNROLL
        for (auto& pixels : tile) pixels = shuffle<1, widen_pattern<Size>>(pixels, pixels);
        transpose_lanes<lane_bytes / side>(tile);
        OPSLIB_UNROLL
        for (index_t i = 0; i < side; ++i) {
            const auto pixels = shuffle<1, narrow_pattern<Size>>(tile[i], tile[i]);
            OPSLIB_UNROLL
            for (index_t k = 0; k < lanes; ++k) {
                const lane bytes = lane_of(pixels, k);
                if (k + 1 < lanes || row + lanes * side + 2 <= rows)
                    V::narrow::store(dst[i] + row * Size + 12 * k, bytes);
                else
                    std::memcpy(dst[i] + row * Size + 12 * k, &bytes, 12);
            }
        }
        ahead.step<divide_up(lanes * side * 12, cache_line)>();
    }
}

template <class V, index_t Size>
void transpose_pixels(const panel& part, line_cursor& cursor) {
    constexpr index_t side = 12 / Size;
    line_cursor ahead = cursor;
    index_t column = 0;
    if (part.rows >= V::width / lane_bytes * side)
        for (; (part.columns - column) * Size >= lane_bytes; column += side)
            transpose_pixel_columns<V, Size, true>(part, column, ahead);
    for (; column < part.columns; column += side)
        transpose_pixel_columns<typename V::narrow, Size, false>(
            part, std::min(column, part.columns - side), ahead);
    cursor = ahead;
}

template <class V, index_t Granule>
struct transpose_kernel {
    static constexpr std::string_view name = "transpose";

    static panel_functions functions(index_t size) {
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

    static fit rate(const job& task) {
        const panel_functions chosen = functions(task.work.element);
        if (!only_moves(task.work) || !chosen.any) return fit::cannot;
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
