// The fused pass that dequantises 4-bit integers into a transposition. It transposes words of eight
// nibbles, so each vector of those serves eight rows of the destination.
#pragma once

#include <opslib/cpu/convert/wide_nibble_rounds.hpp>
#include <opslib/cpu/moves.hpp>
#include <opslib/cpu/networks.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <dtype To>
class nibble_tile_pass {
public:
    static void run(const pass_nibble_tile& given) {
        const pass_nibble_tile tile = given;  // which no store can then change
        columns held;
        held.load(tile);
        // In four steps along the source, every row has its turn.
        const index_t turn = as_index(address_of(tile.src) / lane_bytes % 4);
        for (index_t nibble = 0; nibble < 2 * lane_bytes; ++nibble) {
            for (index_t row = 4 * nibble + turn; row < tile.rows; row += 8 * lane_bytes)
                prefetch(address_of(tile.src, row * tile.src_pitch + 2 * cache_line));
            tile.streaming ? write_row<true>(tile, held, nibble)
                           : write_row<false>(tile, held, nibble);
        }
    }

private:
    static constexpr index_t round = number_width, size = size_of(To);
    static constexpr index_t width = has_wide_rounds ? 64 : number_width;
    static constexpr index_t per_vector = width / 4;
    using words = typename vector_type<std::uint32_t, width>::type;
    using reals = typename vector_type<float, width>::type;

    // With the bits of this, a code is a float that is larger by so much.
    static constexpr float offset = 0x1p23F;

    struct columns {
        alignas(cache_line) std::uint32_t codes[4][pass_nibble_tile::most_rows];  // without a sign
        alignas(cache_line) float zeros[pass_nibble_tile::most_rows];

        OPSLIB_INLINE void load(const pass_nibble_tile& tile) {
            for (index_t row = 0; row < tile.rows; row += words_per_vector) {
                row = std::min(row, tile.rows - words_per_vector);
                uints lanes[4];
                OPSLIB_UNROLL
                for (index_t k = 0; k < 4; ++k)
                    lanes[k] = uints(load_lanes<number_registers>(
                        tile.src + (row + k) * tile.src_pitch, 4 * tile.src_pitch));
                transpose_lanes<4>(lanes);
                OPSLIB_UNROLL
                for (index_t k = 0; k < 4; ++k) {
                    const uints raised = lanes[k] ^ (tile.is_signed ? 0x88888888U : 0U);
                    std::memcpy(&codes[k][row], &raised, sizeof raised);
                }
                const floats zero = load_numbers<floats>(tile.a + tile.to_b + 4 * row) +
                                    (tile.is_signed ? offset + 8 : offset);
                std::memcpy(&zeros[row], &zero, sizeof zero);
            }
        }
    };

    template <bool Streams>
    OPSLIB_INLINE static void write_row(const pass_nibble_tile& tile, const columns& held,
                                        index_t nibble) {
        const auto* const codes = reinterpret_cast<const std::byte*>(held.codes[nibble / 8]);
        const auto* const zeros = reinterpret_cast<const std::byte*>(held.zeros);
        const words shifts = words{} + static_cast<unsigned>(nibble % 8 * 4);
        std::byte* const dst = tile.dst + nibble * tile.dst_pitch;
        const auto write_round = [&](index_t at) {
            reals x[round / per_vector];
            OPSLIB_UNROLL
            for (index_t k = 0; k < round / per_vector; ++k) {
                const index_t place = 4 * at + k * width;
                const words code =
                    (load_numbers<words>(codes + place) >> shifts & 15) | words(reals{} + offset);
                x[k] = (reals(code) - load_numbers<reals>(zeros + place)) *
                       load_numbers<reals>(tile.a + place);
            }
            finished_round<round * size> out;
            finish(x, out);
            if constexpr (Streams) return out.stream(dst + at * size);
            prefetch_lines<round * size, prefetch_to_write>(dst + at * size, 2 * tile.dst_pitch);
            out.store(dst + at * size);
        };
        for (index_t at = 0; at + round <= tile.rows; at += round) write_round(at);
        if (tile.rows % round != 0) write_round(tile.rows - round);
    }

    template <std::size_t Count>
    OPSLIB_INLINE static void finish(const reals (&x)[Count], finished_round<round * size>& out) {
        if constexpr (has_wide_rounds) {
            OPSLIB_UNROLL
            for (index_t k = 0; k < 2; ++k) wide_narrowing<To>::set(k, x[k], out);
        } else {
            out.template set<part_of<To>, float>(x);
        }
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
