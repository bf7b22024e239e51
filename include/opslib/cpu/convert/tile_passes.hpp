// The fused passes that transpose.
#pragma once

#include <opslib/cpu/convert/converter.hpp>
#include <opslib/cpu/moves.hpp>
#include <opslib/cpu/tiles.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Transposes a lane of columns by a round of rows, and converts each column.
template <pass_rule Rule>
class tile_pass {
    using rule = converter<Rule>;
    using V = number_registers;

    static constexpr index_t side = lane_bytes / rule::in_size;
    static constexpr index_t depth = rule::round * rule::in_size / V::width;
    static constexpr index_t column_bytes = rule::round * rule::out_size;

    static constexpr index_t tile_rows = V::width / rule::in_size;
    static constexpr index_t most_tiles = rule::in_size == 1 ? 1 : cache_line / lane_bytes;

public:
    static void run(const pass_tiles& given) {
        const pass_tiles band = given;
        // Tiles side by side use up each line of the source before another can evict it.
        const index_t width = band.columns < most_tiles * side ? side : most_tiles * side;
        const index_t row_bytes = band.columns * rule::in_size;
        std::uintptr_t coming_row = band.coming_src;
        index_t fetched = 0;
        typename V::vector columns[most_tiles * side][depth];
        for (index_t done = 0; done < band.columns; done += width) {
            const index_t first = std::min(done, band.columns - width);
            OPSLIB_NO_UNROLL
            for (index_t k = 0; k < depth; ++k) {
                const std::byte* const top =
                    band.src + first * rule::in_size + k * tile_rows * band.src_pitch;
                OPSLIB_NO_UNROLL
                for (index_t column = 0; column < width; column += side) {
                    even_rows rows(top + column * rule::in_size, band.src_pitch);
                    typename V::vector tile[side];
                    rows.load<V>(tile);
                    transpose_lanes<rule::in_size>(tile);
                    OPSLIB_UNROLL
                    for (index_t i = 0; i < side; ++i) columns[column + i][k] = tile[i];
                }
            }
            OPSLIB_NO_UNROLL
            for (index_t i = done - first; i < width; ++i) {
                convert_column(band, band.places[first + i],
                               reinterpret_cast<const std::byte*>(columns[i]));
                if (!band.prefetches) continue;
                // In the order of the addresses, which the memory serves best.
                constexpr index_t bytes = rule::round * rule::in_size;
                OPSLIB_UNROLL
                for (index_t line = 0; line < bytes; line += cache_line)
                    prefetch(coming_row + as_size(fetched + line));
                if ((fetched += bytes) >= row_bytes) {
                    fetched = 0;
                    coming_row += as_size(band.src_pitch);
                }
            }
        }
    }

private:
    OPSLIB_INLINE static void convert_column(const pass_tiles& band, const column_place& place,
                                             const std::byte* column) {
        if (place.pair == column_place::gap) return;
        std::byte* const dst = pinned(band.dst + place.dst);
        if (band.prefetches) prefetch_lines<column_bytes, prefetch_to_write>(dst, band.dst_ahead);
        const rule rounds(band.a + place.pair, band.to_b);
        if constexpr (Rule.kind == formula::accumulate) {
            std::byte aside[column_bytes];
            const index_t kept = band.rows_done * rule::out_size;
            if (kept != 0) std::memcpy(aside, dst, column_bytes);
            rounds.convert(column, kept != 0 ? aside : dst);
            if (kept != 0) std::memcpy(dst + kept, aside + kept, as_size(column_bytes - kept));
        } else {
            rounds.convert(column, dst);
        }
    }
};

// The same for a cast, without leaving the registers: a round is a few rows of several columns.
template <pass_rule Rule>
class dense_tile_pass {
    using rule = converter<Rule>;
    // A lane of halves widens to a whole vector.
    using V = std::conditional_t<rule::in_size == 2, number_registers::narrow, number_registers>;

    static constexpr index_t side = lane_bytes / rule::in_size;
    static constexpr index_t in_round = rule::round * rule::in_size / V::width;  // vectors
    static constexpr index_t round_columns = std::min(in_round, side);
    static constexpr index_t depth = in_round / round_columns;
    static constexpr index_t height = rule::round / round_columns;
    static constexpr index_t column_bytes = height * rule::out_size;

public:
    static void run(const pass_tiles& band) {
        if (!band.is_low) return go_across<rule::round>(band, 0, band.coming_src);
        OPSLIB_NO_UNROLL
        for (index_t top = 0; top < rule::round; top += height)
            go_across<height>(band, top,
                              top + height == rule::round
                                  ? band.coming_src
                                  : address_of(band.src, (top + height) * band.src_pitch));
    }

private:
    // Each row has loads of its own, whose stride the processor can then follow.
    template <index_t Rows>
    OPSLIB_INLINE static void go_across(const pass_tiles band, index_t top, std::uintptr_t below) {
        const std::byte* const src = band.src + top * band.src_pitch;
        std::byte* const dst = band.dst + top * rule::out_size;
        constexpr bool prefetches = Rows == height;
        OPSLIB_NO_UNROLL
        for (index_t done = 0; done < band.columns; done += side) {
            const index_t first = std::min(done, band.columns - side);
            std::byte* to[side];
            OPSLIB_UNROLL
            for (index_t i = 0; i < side; ++i) to[i] = pinned(dst + band.places[first + i].dst);
            if (prefetches && done * rule::in_size % cache_line == 0) {
                OPSLIB_UNROLL
                for (index_t row = 0; row < Rows; ++row)
                    prefetch(below + as_size(row * band.src_pitch + done * rule::in_size));
            }
            if (prefetches && top * rule::out_size % cache_line == 0) {
                OPSLIB_UNROLL
                for (std::byte* const column : to)
                    prefetch_to_write(address_of(column, band.dst_ahead));
            }
            even_rows from(src + first * rule::in_size, band.src_pitch);
            OPSLIB_UNROLL
            for (index_t row = 0; row < Rows; row += height)
                convert_tile(from, to, row * rule::out_size);
        }
    }

    OPSLIB_INLINE static void convert_tile(even_rows& from, std::byte* const (&to)[side],
                                           index_t place) {
        typename V::vector columns[side][depth];
        OPSLIB_UNROLL
        for (index_t k = 0; k < depth; ++k) {
            typename V::vector tile[side];
            from.load<V>(tile);
            transpose_lanes<rule::in_size>(tile);
            OPSLIB_UNROLL
            for (index_t i = 0; i < side; ++i) columns[i][k] = tile[i];
        }
        if constexpr (Rule.to == dtype::f16) {
            // A round would join two columns, only for them to be parted again.
            OPSLIB_UNROLL
            for (index_t i = 0; i < side; ++i) store_halves(to[i] + place, floats(columns[i][0]));
        } else {
            const rule cast(nullptr, 0);
            OPSLIB_UNROLL
            for (index_t first = 0; first < side; first += round_columns) {
                std::byte converted[round_columns][column_bytes];
                cast.convert(reinterpret_cast<const std::byte*>(columns[first]), converted[0]);
                OPSLIB_UNROLL
                for (index_t i = 0; i < round_columns; ++i)
                    std::memcpy(to[first + i] + place, converted[i], column_bytes);
            }
        }
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
