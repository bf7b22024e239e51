// The fused passes that transpose.
#pragma once

#include <opslib/cpu/convert/converter.hpp>
#include <opslib/cpu/moves.hpp>
#include <opslib/cpu/tiles.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Prefetches the source of the next band in the order of the addresses, which the memory serves
// best.
class coming_band {
public:
    OPSLIB_INLINE coming_band(const pass_tiles& band, index_t size)
        : row_(band.coming_src), pitch_(band.src_pitch), row_bytes_(band.columns * size) {}

    template <index_t Bytes>
    OPSLIB_INLINE void fetch() {
        OPSLIB_UNROLL
        for (index_t line = 0; line < Bytes; line += cache_line)
            prefetch(row_ + as_size(fetched_ + line));
        if ((fetched_ += Bytes) < row_bytes_) return;
        fetched_ = 0;
        row_ += as_size(pitch_);
    }

private:
    std::uintptr_t row_;
    index_t pitch_;
    index_t row_bytes_;
    index_t fetched_ = 0;
};

// Transposes a lane of columns by a round of rows, and converts each column.
template <pass_rule Rule>
class tile_pass {
    using rule = converter<Rule>;
    using V = number_registers;

    static constexpr index_t side = lane_bytes / rule::in_size;
    static constexpr index_t depth = rule::round * rule::in_size / V::width;
    static constexpr index_t column_bytes = rule::round * rule::out_size;

    static constexpr index_t tile_rows = V::width / rule::in_size;
    static constexpr index_t most_tiles = cache_line / lane_bytes;

public:
    static void run(const pass_tiles& given) {
        const pass_tiles band = given;
        // Tiles side by side use up each line of the source before another can evict it.
        const index_t width = band.columns < most_tiles * side ? side : most_tiles * side;
        coming_band coming(band, rule::in_size);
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
                if (band.prefetches) coming.fetch<rule::round * rule::in_size>();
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

// The same for bytes. It transposes them four at a time, and parts them as it widens them.
template <pass_rule Rule>
class byte_tile_pass {
    using rule = converter<Rule>;
    using V = number_registers;

public:
    static void run(const pass_tiles& given) {
        const pass_tiles band = given;
        coming_band coming(band, 1);
        for (index_t done = 0; done < band.columns; done += lane_bytes) {
            const index_t first = std::min(done, band.columns - lane_bytes);
            typename V::vector words[round_vectors][4];
            even_rows rows(band.src + first, band.src_pitch);
            OPSLIB_UNROLL
            for (auto& tile : words) {
                rows.load<V>(tile);
                transpose_lanes<4>(tile);
            }
            OPSLIB_UNROLL
            for (int i = 0; i < lane_bytes; ++i) {
                const column_place place = band.places[first + i];
                if (place.pair == column_place::gap) continue;
                round_of<float> x;
                OPSLIB_UNROLL
                for (index_t k = 0; k < round_vectors; ++k)
                    x[k] = byte_of(uints(words[k][i / 4]), i % 4);
                convert_column(band, place, x);
            }
            for (index_t n = 0; band.prefetches && n < rule::round * lane_bytes; n += cache_line)
                coming.fetch<cache_line>();
        }
    }

private:
    OPSLIB_INLINE static floats byte_of(uints words, int which) {
        if constexpr (std::is_signed_v<typename rule::from>)
            return to_floats(ints(words << (24 - 8 * which)) >> 24);
        else
            return to_floats(ints(words >> 8 * which & 0xff));
    }

    OPSLIB_INLINE static void convert_column(const pass_tiles& band, const column_place& place,
                                             round_of<float>& x) {
        std::byte* const dst = pinned(band.dst + place.dst);
        if (band.prefetches)
            prefetch_lines<rule::round * rule::out_size, prefetch_to_write>(dst, band.dst_ahead);
        typename rule::finished out;
        rule(band.a + place.pair, band.to_b).compute(x, nullptr, out);
        if (Rule.to != dtype::f16) return out.store(dst);
        // Joining two vectors of halves takes longer than storing each.
        OPSLIB_UNROLL
        for (index_t k = 0; k < round_vectors; ++k) store_halves(dst + k * number_width / 2, x[k]);
    }
};

// The same with one pair for all, and without leaving the registers: a round is a few rows of
// several columns.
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
    static constexpr bool accumulates = Rule.kind == formula::accumulate;

public:
    static void run(const pass_tiles& band) {
        if (accumulates && band.rows_done != 0) return tile_pass<Rule>::run(band);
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
        const rule rounds(band.a, band.to_b);
        std::byte aside[accumulates ? Rows * rule::out_size : 1] = {};
        OPSLIB_NO_UNROLL
        for (index_t done = 0; done < band.columns; done += side) {
            const index_t first = std::min(done, band.columns - side);
            std::byte* to[side];
            OPSLIB_UNROLL
            for (index_t i = 0; i < side; ++i) to[i] = pinned(dst + band.places[first + i].dst);
            // The last tile may overlap the one before.
            if (accumulates && first != done) {
                OPSLIB_UNROLL
                for (index_t i = 0; i < side; ++i) to[i] = first + i < done ? aside : to[i];
            }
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
                convert_tile(rounds, from, to, row * rule::out_size);
        }
    }

    // With AVX-512, one `memcpy` would load two vectors at once, and wait for both to be stored.
    OPSLIB_INLINE static void copy_column(std::byte* to, const std::byte* from) {
        constexpr index_t part = std::min(column_bytes, number_width);
        OPSLIB_UNROLL
        for (index_t k = 0; k < column_bytes; k += part) std::memcpy(to + k, from + k, part);
    }

    OPSLIB_INLINE static void convert_tile(const rule& rounds, even_rows& from,
                                           std::byte* const (&to)[side], index_t place) {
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
            OPSLIB_UNROLL
            for (index_t first = 0; first < side; first += round_columns) {
                std::byte converted[round_columns][column_bytes];
                OPSLIB_UNROLL
                for (index_t i = 0; accumulates && i < round_columns; ++i)
                    copy_column(converted[i], to[first + i] + place);
                rounds.convert(reinterpret_cast<const std::byte*>(columns[first]), converted[0]);
                OPSLIB_UNROLL
                for (index_t i = 0; i < round_columns; ++i)
                    copy_column(to[first + i] + place, converted[i]);
            }
        }
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
