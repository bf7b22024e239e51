// The fused pass that quantises planes to blocks of a lane of bytes.
#pragma once

#include <opslib/cpu/convert/converter.hpp>
#include <opslib/cpu/moves.hpp>
#include <opslib/cpu/networks.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A step takes one vector of each plane. Narrowing them does half of the transposition.
template <pass_rule Rule, class V = number_registers>
class block_pass {
    using rule = converter<Rule>;
    using to = typename rule::to;
    using vector = typename V::vector;
    using product = fixed_point_quotient;

    static constexpr index_t channels = lane_bytes;
    static constexpr index_t step = words_per_vector;
    static constexpr index_t in_size = sizeof(float);

public:
    static void run(const pass_pixels& row) {
        multipliers by;
        ints unlike{};
        OPSLIB_UNROLL
        for (index_t c = 0; c < channels; c += step) {
            const floats factors = product::factor_for(numbers_from(row, c, 0));
            const floats shifts = product::shift_for(numbers_from(row, c, row.to_b));
            std::memcpy(by.factors + c, &factors, sizeof factors);
            std::memcpy(by.shifts + c, &shifts, sizeof shifts);
            unlike |= shifts != by.shifts[0];
        }
        index_t first = 0, end = 0;
        if (row.planes == channels && !any_set(unlike)) {
            // Long rows load from the start of a cache line on.
            if (row.src_pitch % cache_line == 0 && row.count > 16 * step)
                first = bytes_to_boundary(row.src, cache_line) / in_size;
            end = first + round_down(row.count - first, 2 * step);
            if (first != 0) multiply<false>(row, &by, 0, first);
            multiply<true>(row, &by, first, end);
        }
        if (end != row.count) multiply<false>(row, &by, end, row.count);
    }

private:
    struct multipliers {
        float factors[channels];
        float shifts[channels];
    };

    // The results of a step, as they are narrowed.
    struct step_results {
        ints pairs[channels / 2] = {};  // of two planes in turn, in 2 bytes each
        vector words[4];                // each has a pixel's bytes of four planes

        // The planes come in order, and their results in the high half of each word.
        OPSLIB_INLINE void add(index_t plane, ints results) {
            ints& pair = pairs[plane / 2];
            pair = plane % 2 == 0 ? ints(uints(results) >> 16)
                                  : shuffle<2, odd_from_second>(pair, results);
        }
        OPSLIB_INLINE void narrow(index_t half) {
            const ints* const four = pairs + 4 * half;
            zip<2>(vector(saturate_lanes<to>(four[0], four[2])),
                   vector(saturate_lanes<to>(four[1], four[3])), words[2 * half],
                   words[2 * half + 1]);
        }
        OPSLIB_INLINE void store(std::byte* dst) {
            transpose_lanes<4>(words);
            OPSLIB_UNROLL
            for (index_t n = 0; n < step; ++n)
                V::narrow::store(dst + n * channels, lane_of(words[n % 4], n / 4));
        }
    };

    struct odd_from_second {
        static constexpr int at(int i, int n) { return i + i % 2 * n; }
    };

    // A `Whole` block has all its planes and one zero point, and takes two steps at a time.
    template <bool Whole>
    OPSLIB_NOINLINE static void multiply(const pass_pixels& given, const multipliers* by,
                                         index_t first, index_t end) {
        constexpr index_t steps = Whole ? 2 : 1;
        const pass_pixels row = given;
        const floats only_shift = by->shifts[0] - floats{};
        for (; first < end; first += steps * step) {
            const index_t at = Whole ? first : std::min(first, row.count - step);
            const std::byte* src = row.src + at * in_size;
            std::byte* const dst = row.dst + at * channels;
            by = pinned(by);  // or GCC takes every broadcast out of the loop, and spills them
            tie_watch ties;
            step_results results[steps];
            OPSLIB_UNROLL
            for (index_t c = 0; c < channels; ++c) {
                if (!Whole && c == row.planes) break;
                prefetch_to_read(address_of(src, row.ahead.src));
                ints fixed[steps];
                OPSLIB_UNROLL
                for (index_t k = 0; k < steps; ++k) {
                    fixed[k] = product::of(load_numbers<floats>(src + k * number_width),
                                           by->factors[c] - floats{},
                                           Whole ? only_shift : by->shifts[c] - floats{});
                    results[k].add(c, fixed[k]);
                    if (Whole && c == channels / 2 - 1) results[k].narrow(0);  // to free registers
                }
                ties.add(fixed);
                src = pinned(src, row.src_pitch);
            }
            prefetch_lines<steps * step * channels, prefetch_to_write>(dst, row.ahead.dst);
            OPSLIB_UNROLL
            for (index_t k = 0; k < steps; ++k) {
                if (!Whole) results[k].narrow(0);
                results[k].narrow(1);
                results[k].store(dst + k * step * channels);
            }
            if (ties.saw_any()) [[unlikely]]
                for (index_t k = 0; k < steps; ++k) divide(given, at + k * step);
        }
    }

    OPSLIB_NOINLINE static void divide(const pass_pixels& row, index_t at) {
        step_results results;
        OPSLIB_NO_UNROLL
        for (index_t c = 0; c < row.planes; ++c) {
            const std::byte* const pair = row.a + c * row.pair_pitch;
            const auto x = load_numbers<floats>(row.src + c * row.src_pitch + at * in_size);
            const floats whole = evaluate<formula::quantize, float, false>(
                x, rule::broadcast(pair), rule::broadcast(pair + row.to_b), x);
            results.add(c, ints(uints(nearest_ints(clamp_to<to, float>(whole))) << 16));
        }
        results.narrow(0);
        results.narrow(1);
        results.store(row.dst + at * channels);
    }

    // For a vector's worth of planes. Past the last it reads the spare round of the table.
    OPSLIB_INLINE static floats numbers_from(const pass_pixels& row, index_t plane,
                                             index_t offset) {
        return row.pair_pitch == 0 ? rule::broadcast(row.a + offset)
                                   : load_numbers<floats>(row.a + plane * in_size + offset);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
