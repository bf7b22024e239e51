// Register tiles, which transpose a few rows and columns of a panel, and the loop that covers one.
#pragma once

#include <opslib/cpu/networks.hpp>
#include <opslib/cpu/panel.hpp>
#include <opslib/cpu/step_ranges.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The two ways to find a tile's rows. `load` reads one lane from each of the next rows, so that
// each lane of the vectors holds `Side` consecutive ones.
struct listed_rows {
    const std::byte* src;
    const index_t* offsets;

    OPSLIB_INLINE listed_rows(const panel& part, index_t row)
        : src(part.src), offsets(part.row_src + row) {}

    template <class V, std::size_t Side>
    OPSLIB_INLINE void load(typename V::vector (&tile)[Side]) {
        const index_t* const rows = pinned(offsets);
        OPSLIB_UNROLL
        for (std::size_t row = 0; row < Side; ++row) {
            lane lanes[V::width / lane_bytes];
            OPSLIB_UNROLL
            for (std::size_t part = 0; part < V::width / lane_bytes; ++part)
                lanes[part] = V::narrow::load(src + rows[part * Side + row]);
            tile[row] = V::join(lanes);
        }
        offsets += V::width / lane_bytes * Side;
    }
};

// Reading no table is a fifth faster.
struct even_rows {
    const std::byte* src;
    index_t pitch;

    OPSLIB_INLINE even_rows(const std::byte* first, index_t step) : src(first), pitch(step) {}
    OPSLIB_INLINE even_rows(const panel& part, index_t row)
        : src(part.src + part.row_src[row]), pitch(part.src_pitch) {}

    template <class V, std::size_t Side>
    OPSLIB_INLINE void load(typename V::vector (&tile)[Side]) {
        const index_t below = index_t{Side} * pitch;
        OPSLIB_UNROLL
        for (std::size_t row = 0; row < Side; ++row, src = pinned(src, pitch))
            tile[row] = load_lanes<V>(src, below);
        if constexpr (V::width > lane_bytes) src = pinned(src, below);
    }
};

// Elements whose size divides a lane. Writes `Depth` vectors to each column.
template <class V, index_t Size, index_t Depth>
struct element_tile {
    static constexpr index_t size = Size;
    static constexpr index_t side = lane_bytes / Size;
    static constexpr index_t height = Depth * V::width / Size;

    template <class Rows>
    OPSLIB_INLINE static void move(Rows& rows, std::byte* dst, const index_t* column_dst,
                                   bool streaming) {
        typename V::vector tile[Depth][side];
        const auto turn = [&](index_t k) {
            rows.template load<V>(tile[k]);
            transpose_lanes<Size>(tile[k]);
        };
        if constexpr (side * Depth <= 16) {
            OPSLIB_UNROLL
            for (index_t k = 0; k < Depth; ++k) turn(k);
        } else {  // more than the registers hold anyway
            OPSLIB_NO_UNROLL
            for (index_t k = 0; k < Depth; ++k) turn(k);
        }
        if (Depth * V::width == cache_line && streaming) [[unlikely]]
            store<&V::stream>(tile, dst, column_dst);
        else
            store<&V::store>(tile, dst, column_dst);
    }

    template <auto Store>
    OPSLIB_INLINE static void store(const typename V::vector (&tile)[Depth][side], std::byte* dst,
                                    const index_t* column_dst) {
        OPSLIB_UNROLL
        for (index_t i = 0; i < side; ++i) {
            std::byte* const to = pinned(dst + column_dst[i]);
            OPSLIB_UNROLL
            for (index_t k = 0; k < Depth; ++k) Store(to + k * V::width, tile[k][i]);
        }
    }
};

// Pixels of 3 and 6 bytes are widened by a third, so that 12 bytes fill a lane. Each row is also
// rotated by its number. Blends then transpose them, which run on more ports than shuffles do.
template <int Size, int Row, int Skipped>
struct widen_pattern {
    static constexpr int wide = Size / 3 * 4, side = 12 / Size;
    static constexpr int at(int i, int) {
        return (Skipped + (i / wide + side - Row) % side * Size + i % wide) % int{lane_bytes};
    }
};
template <int Size, int Column>
struct narrow_pattern {
    static constexpr int wide = Size / 3 * 4, side = 12 / Size;
    static constexpr int at(int i, int) { return (i / Size + Column) % side * wide + i % Size; }
};

// Position p of column c comes from row p - c.
template <index_t Size, int Skipped, class Vector, std::size_t... I>
OPSLIB_INLINE void transpose_pixel_lanes(Vector (&v)[12 / Size], std::index_sequence<I...>) {
    constexpr std::size_t side = sizeof...(I);
    constexpr index_t wide = lane_bytes / side;
    const Vector rows[] = {shuffle<1, widen_pattern<Size, I, Skipped>>(v[I], v[I])...};
    const Vector pairs[] = {
        shuffle<wide, blend_at_bit_pattern<1>>(rows[I], rows[(I + 1) % side])...};
    const Vector columns[] = {shuffle<wide, blend_at_bit_pattern<2>>(
        pairs[(side - I) % side], pairs[(side + 2 - I) % side])...};
    ((v[I] = shuffle<1, narrow_pattern<Size, I>>(columns[I], columns[I])), ...);
}

// Reads whole lanes, which start `Skipped` bytes before the tile's own 12.
template <class V, index_t Size, int Skipped>
struct pixel_tile {
    static constexpr index_t depth = 2;
    static constexpr index_t size = Size;
    static constexpr index_t side = 12 / Size;
    static constexpr index_t height = depth * V::width / lane_bytes * side;

    template <class Rows>
    OPSLIB_INLINE static void move(Rows& rows, std::byte* dst, const index_t* column_dst, bool) {
        typename V::vector tile[depth][side];
        rows.src -= Skipped;
        OPSLIB_UNROLL
        for (auto& half : tile) {
            rows.template load<V>(half);
            transpose_pixel_lanes<Size, Skipped>(half, std::make_index_sequence<side>{});
        }
        OPSLIB_UNROLL
        for (index_t i = 0; i < side; ++i)
            store_three_quarters<V>(pinned(dst + column_dst[i]), tile[0][i], tile[1][i]);
    }
};

// For panels that are too small for those.
template <index_t Size>
struct exact_pixel_tile {
    static constexpr index_t size = Size;
    static constexpr index_t side = 12 / Size;
    static constexpr index_t height = side;

    OPSLIB_INLINE static void move(const listed_rows& rows, std::byte* dst,
                                   const index_t* column_dst, bool) {
        lane tile[side];
        OPSLIB_UNROLL
        for (index_t i = 0; i < side; ++i)
            tile[i] = load_three_quarters(rows.src + rows.offsets[i]);
        transpose_pixel_lanes<Size, 0>(tile, std::make_index_sequence<side>{});
        OPSLIB_UNROLL
        for (index_t i = 0; i < side; ++i) store_three_quarters(dst + column_dst[i], tile[i]);
    }
};

// The first row from which tiles write aligned vectors, if that is worth a further tile.
template <class Tile>
OPSLIB_INLINE index_t aligned_row(const panel& part) {
    constexpr index_t bytes = Tile::height * Tile::size;
    if (cache_line % bytes != 0 || !part.aligns || part.rows < 8 * Tile::height) return 0;
    return bytes_to_boundary(part.dst, bytes) / Tile::size;
}

// One line of each of some rows or columns.
template <index_t Count, auto Prefetch = prefetch>
OPSLIB_INLINE void prefetch_each(std::uintptr_t base, const index_t* offsets) {
    OPSLIB_UNROLL
    for (index_t i = 0; i < Count; ++i) Prefetch(base + static_cast<std::uintptr_t>(offsets[i]));
}

// Goes down the rows a strip of columns at a time. Tiles at the edges may overlap their neighbours.
template <class Tile, class Rows>
OPSLIB_NOINLINE void move_tiles(const panel& given, line_cursor& ahead) {
    constexpr index_t column_bytes = Tile::height * Tile::size;
    constexpr index_t row_bytes = Tile::side * Tile::size;
    constexpr index_t tile_bytes = column_bytes * Tile::side;
    const panel part = given;
    const bool prefetches =
        (part.dst_ahead | part.soon.src | part.soon.dst) != 0 || ahead.next != ahead.end;
    const index_t aligned = aligned_row<Tile>(part);
    index_t owed = 0;
    OPSLIB_NO_UNROLL
    for (index_t end = 0; end < part.columns;) {
        const index_t first = std::min(end, part.columns - Tile::side);
        end = first + std::min(part.strip, (part.columns - first) & -Tile::side);
        OPSLIB_NO_UNROLL
        for (index_t next = aligned == 0 ? 0 : aligned - Tile::height; next < part.rows;
             next += Tile::height) {
            const index_t row = std::min(std::max<index_t>(next, 0), part.rows - Tile::height);
            const bool starts_line = (next * Tile::size & (cache_line - 1)) < column_bytes;
            const Rows top(part, row);
            std::byte* const dst = pinned(part.dst + row * Tile::size);
            OPSLIB_NO_UNROLL
            for (index_t column = first; column < end; column += Tile::side) {
                Rows rows = top;
                rows.src = pinned(rows.src, part.column_src[column]);
                Tile::move(rows, dst, pinned(part.column_dst + column), part.streaming);
                if (!prefetches) continue;
                const index_t* const column_dst = pinned(part.column_dst + column);
                if (starts_line && part.soon.dst != 0)
                    prefetch_each<Tile::side, prefetch_to_write>(address_of(dst, part.soon.dst),
                                                                 column_dst);
                if (starts_line && part.dst_ahead != 0)
                    prefetch_each<Tile::side>(address_of(dst, part.dst_ahead), column_dst);
                if (part.soon.src != 0 && (column * Tile::size & (cache_line - 1)) < row_bytes)
                    prefetch_each<Tile::height, prefetch_to_read>(
                        address_of(part.src, part.column_src[column] + part.soon.src),
                        pinned(part.row_src + row));
                if constexpr (tile_bytes >= line_cursor::streams * cache_line)
                    ahead.step<tile_bytes / cache_line>();
                else
                    ahead.keep_pace(owed, tile_bytes);
            }
        }
    }
}

// The same for a buffered panel, whose strips are one tile wide.
template <class Tile>
OPSLIB_NOINLINE void move_tiles_down(const panel& given) {
    const panel part = given;
    const step_ranges all_rows(part.rows, Tile::height, aligned_row<Tile>(part));
    OPSLIB_NO_UNROLL
    for (index_t next = 0; next < part.columns; next += Tile::side) {
        const index_t column = std::min(next, part.columns - Tile::side);
        const index_t* const column_dst = part.column_dst + column;
        step_ranges range = all_rows;
        do {
            even_rows rows(part, range.first);
            rows.src = pinned(rows.src, part.column_src[column]);
            std::byte* const end = part.dst + range.last * Tile::size;
            OPSLIB_NO_UNROLL
            for (std::byte* dst = part.dst + range.first * Tile::size; dst != end;
                 dst = pinned(dst + Tile::height * Tile::size)) {
                if (part.dst_ahead != 0)
                    prefetch_each<Tile::side>(address_of(dst, part.dst_ahead), column_dst);
                Tile::move(rows, dst, pinned(column_dst), part.streaming);
            }
        } while (range.advance());
    }
}

}  // namespace opslib::detail::inline OPSLIB_ISA
