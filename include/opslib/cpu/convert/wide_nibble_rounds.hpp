// The rounds that scale nibbles, in vectors of 64 bytes: one holds all 16 values, and a lookup in
// it is one instruction. Only processors from Ice Lake and Zen 4 on, which such vectors do not
// slow.
#pragma once

#include <opslib/cpu/convert/nibble_rounds.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// They take the tables of `dequantizing_round` and `packing_round`.
template <pass_rule Rule>
class wide_dequantizing_round;
template <pass_rule Rule>
class wide_quantizing_round;
template <dtype To>
struct wide_narrowing;

#if defined(__AVX512VBMI__) && defined(__AVX512VL__)
inline constexpr bool has_wide_rounds = true;

using wide_floats = vector_type<float, 64>::type;
using wide_uints = vector_type<std::uint32_t, 64>::type;

// The forms without a mask leave a register undefined, of which GCC 12 warns.
inline constexpr __mmask16 all_words = 0xffff;

// For the elements from `first` on, the `a` or the `b` that lies at `pairs`.
template <bool Varies>
OPSLIB_INLINE wide_floats wide_coefficients(const std::byte* pairs, index_t first) {
    if constexpr (Varies) return load_numbers<wide_floats>(pairs + first * index_t{sizeof(float)});
    return _mm512_set1_ps(load_numbers<float>(pairs));
}

template <int Half>
OPSLIB_INLINE ints half_of_wide(wide_uints x) {
    constexpr int at = 8 * Half;
    return ints(
        __builtin_shufflevector(x, x, at, at + 1, at + 2, at + 3, at + 4, at + 5, at + 6, at + 7));
}

template <dtype To>
struct wide_narrowing {
    using finished = finished_round<number_width * size_of(To)>;

    // Of a type of two bytes.
    OPSLIB_INLINE static ints bits_of(wide_floats x) {
        if constexpr (To == dtype::f16) return ints(_mm512_maskz_cvtps_ph(all_words, x, 0));
        const auto bits = wide_uints(x);
        const wide_uints rounded = (bits + 0x7fff + (bits >> 16 & 1)) | ~wide_uints(is_number(x));
        return ints(_mm512_maskz_cvtepi32_epi16(all_words, __m512i(rounded >> 16)));
    }

    OPSLIB_INLINE static void set_both(index_t k, wide_uints two, finished& out) {
        out[k] = half_of_wide<0>(two);
        out[k + 1] = half_of_wide<1>(two);
    }

    // Sets half `k` of a round.
    OPSLIB_INLINE static void set(index_t k, wide_floats x, finished& out) {
        if constexpr (To == dtype::f32)
            set_both(2 * k, wide_uints(x), out);
        else
            out[k] = bits_of(x);
    }
};

template <pass_rule Rule>
class wide_dequantizing_round {
public:
    static constexpr index_t in_size = 1, out_size = size_of(Rule.to);

    OPSLIB_INLINE explicit wide_dequantizing_round(const pass_rows& rows)
        : values_(load_numbers<wide_floats>(rows.nibbles.table + 4 * lane_bytes)),
          shifts_(wide_uints{} + static_cast<unsigned>(rows.nibbles.shift)) {}

    template <bool WholeBytes, bool Streams>
    OPSLIB_INLINE void convert(const std::byte* src, std::byte* dst, const std::byte* a,
                               index_t to_b) const {
        const auto scaled = [&](wide_floats x, index_t first) {
            return (x - wide_coefficients<Rule.varies>(a + to_b, first)) *
                   wide_coefficients<Rule.varies>(a, first);
        };
        const wide_floats table = Rule.varies ? values_ : scaled(values_, 0);
        finished_round<number_width * out_size> out;
        if constexpr (!Rule.varies && out_size == 2) {
            const __m512i twice =
                _mm512_maskz_broadcast_i64x4(0xff, __m256i(narrower::bits_of(table)));
            narrower::set_both(
                0,
                wide_uints(_mm512_permutexvar_epi16(__m512i(short_codes<WholeBytes>(src)), twice)),
                out);
        } else {
            OPSLIB_UNROLL
            for (index_t k = 0; k < 2; ++k) {
                wide_floats x = _mm512_maskz_permutexvar_ps(
                    all_words, __m512i(word_codes<WholeBytes>(src, k)), table);
                if constexpr (Rule.varies) x = scaled(x, 16 * k);
                narrower::set(k, x, out);
            }
        }
        Streams ? out.stream(dst) : out.store(dst);
    }

private:
    using narrower = wide_narrowing<Rule.to>;

    OPSLIB_INLINE static wide_uints widened(const std::byte* src) {
        return wide_uints(_mm512_maskz_cvtepu8_epi32(all_words, load_numbers<__m128i>(src)));
    }

    // These two leave any bits above a code.
    template <bool WholeBytes>
    OPSLIB_INLINE wide_uints short_codes(const std::byte* src) const {
        if constexpr (WholeBytes) return widened(src) | widened(src) << 12;
        return wide_uints(_mm512_cvtepu8_epi16(load_numbers<__m256i>(src))) >> shifts_;
    }
    template <bool WholeBytes>
    OPSLIB_INLINE wide_uints word_codes(const std::byte* src, index_t k) const {
        if constexpr (!WholeBytes) return widened(src + 16 * k) >> shifts_;
        constexpr wide_uints starts{0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60};
        return wide_uints(_mm512_maskz_multishift_epi64_epi8(
            ~__mmask64{0}, __m512i(starts),
            _mm512_set1_epi64(load_numbers<std::int64_t>(src + 8 * k))));
    }

    wide_floats values_;
    wide_uints shifts_;
};

template <pass_rule Rule>
class wide_quantizing_round {
public:
    static constexpr index_t in_size = size_of(Rule.from), out_size = 1;

    OPSLIB_INLINE explicit wide_quantizing_round(const pass_rows& rows)
        : exact_(rows), shift_(rows.nibbles.shift) {
        nibble_limits limits;
        std::memcpy(&limits, rows.nibbles.table, sizeof limits);
        least_ = _mm512_set1_epi16(limits.least);
        most_ = _mm512_set1_epi16(limits.most);
    }

    // By a `fixed_point_quotient`.
    template <bool WholeBytes, bool Streams>
    OPSLIB_INLINE void convert(const std::byte* src, std::byte* dst, const std::byte* a,
                               index_t to_b) const {
        const auto column = [&](quotient_table::column which, index_t k) {
            return wide_coefficients<Rule.varies>(a + which * quotient_table::to_next, 16 * k);
        };
        __m512i fixed[2];
        OPSLIB_UNROLL
        for (index_t k = 0; k < 2; ++k)
            fixed[k] = _mm512_maskz_cvtps_epi32(
                all_words,
                _mm512_fmadd_ps(load(src + 16 * k * in_size), column(quotient_table::factor, k),
                                column(quotient_table::shift, k)));
        if (_mm512_testn_epi32_mask(
                _mm512_min_epu16(fixed[0], fixed[1]),
                _mm512_set1_epi32(0x10000 - 2 * fixed_point_quotient::margin)) != 0) [[unlikely]]
            return exact_.template convert<WholeBytes, Streams>(src, dst, a, to_b);
        constexpr auto upper_halves = []<int... I>(std::integer_sequence<int, I...>) {
            return vector_type<std::uint16_t, 64>::type{(2 * I + 1)...};
        }(std::make_integer_sequence<int, 32>{});
        const __m512i whole = _mm512_permutex2var_epi16(fixed[0], __m512i(upper_halves), fixed[1]);
        const __m512i codes = _mm512_max_epi16(least_, _mm512_min_epi16(most_, whole));
        if constexpr (WholeBytes) {
            const __m512i joined =
                _mm512_madd_epi16(codes & _mm512_set1_epi16(15), _mm512_set1_epi32(0x100001));
            const __m128i bytes = _mm512_maskz_cvtepi32_epi8(all_words, joined);
            std::memcpy(dst, &bytes, sizeof bytes);
        } else {
            store_nibbles<false>(ints(_mm512_maskz_cvtepi16_epi8(~0U, codes)), shift_, dst);
        }
    }

private:
    OPSLIB_INLINE static wide_floats load(const std::byte* src) {
        if constexpr (Rule.from == dtype::f32) return load_numbers<wide_floats>(src);
        if constexpr (Rule.from == dtype::f16)
            return _mm512_maskz_cvtph_ps(all_words, load_numbers<__m256i>(src));
        return wide_floats(
            wide_uints(_mm512_maskz_cvtepu16_epi32(all_words, load_numbers<__m256i>(src))) << 16);
    }

    packing_round<Rule> exact_;
    __m512i least_;
    __m512i most_;
    int shift_;
};
#else
inline constexpr bool has_wide_rounds = false;
#endif

}  // namespace opslib::detail::inline OPSLIB_ISA
