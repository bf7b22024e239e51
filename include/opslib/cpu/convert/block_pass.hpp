// The fused pass that quantises planes to blocks of a lane of bytes.
#pragma once

#include <opslib/cpu/convert/converter.hpp>
#include <opslib/cpu/moves.hpp>
#include <opslib/cpu/networks.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A round is one vector of each of four planes, so narrowing it does half of the transposition.
template <pass_rule Rule, class V = number_registers>
class block_pass {
    using to = typename converter<Rule>::to;

    static constexpr index_t channels = lane_bytes;
    static constexpr index_t step = words_per_vector;
    static constexpr index_t steps_in_line = cache_line / number_width;

public:
    static void run(const pass_pixels& row) {
        const index_t planes = row.planes, src_pitch = row.src_pitch, dst_pitch = row.dst_pitch;
        const lookahead ahead = row.ahead;
        fixed_point_quotient quotients[channels];
        OPSLIB_NO_UNROLL
        for (index_t c = 0; c < planes; ++c)
            quotients[c] = {number_at(row, c, 0), number_at(row, c, row.to_b)};

        const std::byte* const src = row.src;
        std::byte* const dst = row.dst;
        const index_t last = row.count - step;
        for (index_t at = 0;; at = std::min(at + step, last)) {
            const std::byte* from = src + at * index_t{sizeof(float)};
            // The planes take turns at being prefetched.
            const index_t coming = ahead.src + (at / step & (steps_in_line - 1)) * src_pitch;
            const fixed_point_quotient* const by = pinned(quotients);  // or GCC copies them all
            typename V::vector words[channels / round_vectors] = {};
            OPSLIB_UNROLL
            for (index_t first = 0; first < channels; first += round_vectors) {
                if (first >= planes) break;
                round_of<float> x;
                OPSLIB_UNROLL
                for (index_t k = 0; k < round_vectors; ++k) {
                    if (k % steps_in_line == 0) prefetch_to_read(address_of(from, coming));
                    x[k] = load_numbers<floats>(from);
                    from = pinned(from, src_pitch);
                }
                words[first / round_vectors] = quantize(row, first, by + first, x);
            }
            transpose_lanes<4>(words);
            std::byte* pixel = dst + at * dst_pitch;
            prefetch_lines<step * lane_bytes, prefetch_to_write>(pixel, ahead.dst);
            OPSLIB_UNROLL
            for (index_t n = 0; n < step; ++n) {
                V::narrow::store(pixel, lane_of(words[n % 4], n / 4));
                pixel = const_cast<std::byte*>(pinned(pixel, dst_pitch));
            }
            if (at == last) return;
        }
    }

private:
    OPSLIB_INLINE static floats number_at(const pass_pixels& row, index_t plane, index_t offset) {
        float number;
        std::memcpy(&number, row.a + plane * row.pair_pitch + offset, sizeof number);
        return number - floats{};
    }

    // Each word has a pixel's bytes of the four planes from `first` on.
    OPSLIB_INLINE static typename V::vector quantize(const pass_pixels& row, index_t first,
                                                     const fixed_point_quotient* quotients,
                                                     const round_of<float>& x) {
        round_of<std::int32_t> whole;
        if (!fixed_point_quotient::quantize<1>(quotients, x, whole)) [[unlikely]] {
            OPSLIB_UNROLL
            for (index_t k = 0; k < round_vectors; ++k)
                whole[k] = round_to_ints<to>(evaluate<formula::quantize, float, false>(
                    x[k], number_at(row, first + k, 0), number_at(row, first + k, row.to_b), x[k]));
        }
        const auto bytes = typename V::vector(
            saturate_lanes<to>(saturate_lanes<std::int16_t>(whole[0], whole[1]),
                               saturate_lanes<std::int16_t>(whole[2], whole[3])));
        return shuffle<1, by_pixel>(bytes, bytes);
    }

    struct by_pixel {
        static constexpr int at(int i, int) { return i % 4 * 4 + i / 4; }
    };
};

}  // namespace opslib::detail::inline OPSLIB_ISA
