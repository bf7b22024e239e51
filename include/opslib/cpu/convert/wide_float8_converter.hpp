// The slowest rounds of the 8-bit floats with a sign, in vectors of 64 bytes, which can look up how
// to round by a number's exponent. Only processors from Ice Lake and Zen 4 on, which such vectors
// do not slow.
#pragma once

#include <opslib/cpu/convert/pass.hpp>
#include <opslib/cpu/convert/rounds.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Has what `row_pass` needs of a `converter`.
template <pass_rule Rule>
class wide_float8_converter;

#if defined(__AVX512VBMI__) && defined(__AVX512VL__) && defined(__AVX512DQ__)
constexpr bool has_wide_float8_round(const pass_rule& rule) {
    using enum dtype;
    if (rule.work != f32) return false;
    if (rule.kind == formula::dequantize) return rule.from == f8_e4m3fn && rule.to == f16;
    return is_signed_float8(rule.to) &&
           (rule.from == f32 || rule.from == f16 || rule.from == bf16) &&
           (rule.kind == formula::cast || rule.keeps_fraction);
}

// A 16-bit float without its sign, plus an offset and shifted right, is its code with ties rounded
// down. Both depend on the exponent's field, and are listed by that modulo 32.
template <class From>
struct rounding_steps {
    // The fields beyond these two round as they do.
    int least_field;
    int most_field;
    std::uint16_t offsets[32] = {};
    std::uint16_t shifts[32] = {};

    constexpr explicit rounding_steps(float8_format format)
        : least_field(From::bias < 32 ? 0 : From::bias - format.bias - 30),
          most_field(least_field + 31) {
        const int least_normal = From::bias - format.bias + 1;
        for (int field = least_field; field <= most_field; ++field) {
            const int binade = field < 1 ? 1 : field;  // subnormals share the lowest
            const int lacking = binade < least_normal ? least_normal - binade : 0;
            int shift = From::fraction_bits - format.fraction_bits + lacking;
            int offset = (1 - least_normal + lacking) * (1 << From::fraction_bits);
            if (field < 1 && least_normal < 1) {  // half of these subnormals become normal
                --shift;
                offset = 0;
            }
            shifts[field % 32] = static_cast<std::uint16_t>(shift);
            if (shift < 16)  // or else nothing is left
                offsets[field % 32] = static_cast<std::uint16_t>(offset + (1 << (shift - 1)) - 1);
        }
    }
};

// By the exponent's field modulo 32, the bits of a number that rounds a float when it is added, and
// leaves the code in the lowest byte of the sum.
struct rounding_addends {
    int least_field;  // smaller floats round as those that have it
    std::int32_t at[32] = {};

    constexpr explicit rounding_addends(float8_format format)
        : least_field(binary32::bias + 1 - format.bias) {
        for (int field = least_field; field < least_field + 32; ++field)
            at[field % 32] = ((field + 23 - format.fraction_bits) << 23) +
                             ((field - least_field) << format.fraction_bits);
    }
};

// A round of bytes from `First` on. As a member of the class below, it can crash GCC 12.
template <int First, int Step>
OPSLIB_INLINE __m512i byte_series() {
    constexpr auto bytes = []<int... I>(std::integer_sequence<int, I...>) {
        return byte_vector<64>{std::uint8_t{First + Step * I}...};
    }(std::make_integer_sequence<int, 32>{});
    return __m512i(bytes);
}

template <pass_rule Rule>
class wide_float8_converter {
public:
    static constexpr index_t in_size = size_of(Rule.from), out_size = size_of(Rule.to);
    static constexpr index_t pair_size = sizeof(float);
    static constexpr index_t round = 32;

    using loaded = const std::byte*;
    using finished = finished_round<round * out_size>;

    OPSLIB_INLINE wide_float8_converter(const std::byte* a, index_t to_b) : pairs_(a), to_b_(to_b) {
        if constexpr (out_size == 1) {
            const int code =
                format.limit(scales ? float8_mode{} : *reinterpret_cast<const float8_mode*>(a));
            constexpr int rebias = (binary32::bias - format.bias) << 23;
            limit_ = stays_short
                         ? each(code)
                         : _mm512_set1_epi32((code << (23 - format.fraction_bits)) + rebias);
        }
        if constexpr (scales && !Rule.varies) {
            scale_ = _mm512_set1_ps(load_numbers<float>(a));
            zero_point_ = _mm512_set1_ps(load_numbers<float>(a + to_b));
        }
    }

    OPSLIB_INLINE static void load(const std::byte* src, loaded& x) { x = src; }

    OPSLIB_INLINE void compute(loaded src, const std::byte* /*dst*/, finished& out) const {
        if constexpr (Rule.kind == formula::dequantize) {
            const __m512i halves = small_halves(src);
            out[0] = dequantized(half_of<0>(halves), 0);
            out[1] = dequantized(half_of<1>(halves), 16);
        } else if constexpr (scales) {
            out[0] = narrowed(quantized(src, 0), quantized(src, 16));
        } else if constexpr (!stays_short) {
            out[0] = narrowed(floats_at(src, 0), floats_at(src, 16));
        } else {
            out[0] = narrowed<std::conditional_t<Rule.from == dtype::f16, binary16, brain16>>(
                load_numbers<round_bits>(src));
        }
    }

private:
    using round_bits = vector_type<std::uint16_t, 64>::type;
    using half_round = vector_type<float, 64>::type;

    static constexpr float8_format format = format_of(out_size == 1 ? Rule.to : Rule.from);
    static constexpr bool scales = Rule.kind != formula::cast;
    static constexpr bool stays_short = !scales && in_size == 2;

    // The forms without a mask leave a register undefined, of which GCC 12 warns.
    OPSLIB_INLINE static half_round floats_at(const std::byte* src, index_t first) {
        src += first * in_size;
        if constexpr (Rule.from == dtype::f32) return load_numbers<half_round>(src);
        const auto bits = load_numbers<__m256i>(src);
        if constexpr (Rule.from == dtype::f16) return _mm512_maskz_cvtph_ps(0xffff, bits);
        return half_round(
            _mm512_maskz_slli_epi32(0xffff, _mm512_maskz_cvtepu16_epi32(0xffff, bits), 16));
    }

    OPSLIB_INLINE half_round scale_at(index_t first) const {
        return Rule.varies ? load_numbers<half_round>(pairs_ + first * pair_size) : scale_;
    }
    OPSLIB_INLINE half_round zero_point_at(index_t first) const {
        return Rule.varies ? load_numbers<half_round>(pairs_ + to_b_ + first * pair_size)
                           : zero_point_;
    }

    OPSLIB_INLINE half_round quantized(const std::byte* src, index_t first) const {
        half_round x = floats_at(src, first);
        const half_round scale = scale_at(first);
        // As `steps_of`, and for the reason that `quotient` gives.
        asm("vdivps {%2, %1, %0|%0, %1, %2}" : "=v"(x) : "v"(x), "v"(scale));
        const __mmask16 has_steps = _mm512_cmp_ps_mask(scale, half_round{}, _CMP_NEQ_UQ);
        return half_round(_mm512_maskz_mov_ps(has_steps, x)) + zero_point_at(first);
    }

    // The values of `f8_e4m3fn` over 256, whose subnormals are those of halves too.
    OPSLIB_INLINE static __m512i small_halves(const std::byte* src) {
        constexpr int nan = format.nan << 7;
        const round_bits bits =
            round_bits(_mm512_cvtepi8_epi16(load_numbers<__m256i>(src))) << 7 & 0xbfff;
        return _mm512_mask_add_epi16(__m512i(bits),
                                     _mm512_cmpeq_epi16_mask(__m512i(bits & 0x7fff), each(nan)),
                                     __m512i(bits), each(binary16::quiet_nan - nan));
    }

    OPSLIB_INLINE ints dequantized(octets halves, index_t first) const {
        const half_round x = _mm512_fmsub_ps(_mm512_maskz_cvtph_ps(0xffff, __m256i(halves)),
                                             _mm512_set1_ps(256), zero_point_at(first));
        return ints(_mm512_maskz_cvtps_ph(0xffff, x * scale_at(first), 0));
    }

    template <int Half>
    OPSLIB_INLINE static octets half_of(__m512i x) {
        return octets(
            __builtin_shufflevector(x, x, 4 * Half, 4 * Half + 1, 4 * Half + 2, 4 * Half + 3));
    }

    // One byte of each word.
    template <int Place>
    OPSLIB_INLINE static octets bytes_of(half_round a, half_round b) {
        return half_of<0>(
            _mm512_permutex2var_epi8(__m512i(a), byte_series<Place, 4>(), __m512i(b)));
    }

    OPSLIB_INLINE half_round with_code(half_round x) const {
        static constexpr rounding_addends addends(format);
        constexpr int least_size_without_sign = 0b10'10;
        const half_round size =
            _mm512_maskz_range_ps(0xffff, x, half_round(limit_), least_size_without_sign);
        const __m512i fields =
            _mm512_maskz_max_epi32(0xffff, _mm512_maskz_srli_epi32(0xffff, __m512i(size), 23),
                                   _mm512_set1_epi32(addends.least_field));
        return size + half_round(_mm512_permutex2var_epi32(_mm512_loadu_si512(addends.at), fields,
                                                           _mm512_loadu_si512(addends.at + 16)));
    }

    OPSLIB_INLINE ints narrowed(half_round a, half_round b) const {
        octets sizes = bytes_of<0>(with_code(a), with_code(b));
        if (_mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q) != 0) [[unlikely]] {
            const __mmask32 nans = _mm512_kunpackw(_mm512_cmp_ps_mask(b, b, _CMP_UNORD_Q),
                                                   _mm512_cmp_ps_mask(a, a, _CMP_UNORD_Q));
            sizes =
                octets(_mm256_mask_mov_epi8(__m256i(sizes), nans, __m256i(octets{} + format.nan)));
        }
        const octets signs = bytes_of<3>(a, b) & 0x80;
        return ints(sizes | (format.has_minus_zero() ? signs : signs_unless_zero(signs, sizes)));
    }

    OPSLIB_INLINE static __m512i each(int bits) {
        return _mm512_set1_epi16(static_cast<std::int16_t>(bits));
    }

    template <class From>
    OPSLIB_INLINE ints narrowed(round_bits x) const {
        static constexpr rounding_steps<From> steps(format);
        const round_bits size = x & 0x7fff;
        auto within = __m512i(x);
        if constexpr (steps.least_field > 0)
            within = _mm512_max_epu16(
                _mm512_min_epu16(__m512i(size), each(steps.most_field << From::fraction_bits)),
                each(steps.least_field << From::fraction_bits));
        const auto fields = __m512i(round_bits(within) >> From::fraction_bits);
        const __m512i shifts = _mm512_permutexvar_epi16(fields, _mm512_loadu_si512(steps.shifts));
        const round_bits sum =
            size + round_bits(_mm512_permutexvar_epi16(fields, _mm512_loadu_si512(steps.offsets)));
        // One more carries only from a tie.
        const round_bits is_odd = round_bits(_mm512_srlv_epi16(__m512i(sum), shifts)) & 1;
        const __m512i sizes = _mm512_mask_min_epu16(
            each(format.nan), _mm512_cmple_epu16_mask(__m512i(size), each(From::infinity)),
            _mm512_srlv_epi16(__m512i(sum + is_odd), shifts), limit_);
        const auto codes = __m512i(round_bits(sizes) | (x >> 8 & 0x80));
        const __mmask64 kept =
            format.has_minus_zero() ? ~__mmask64{0} : _mm512_test_epi16_mask(sizes, sizes);
        return ints(half_of<0>(_mm512_maskz_permutexvar_epi8(kept, byte_series<0, 2>(), codes)));
    }

    const std::byte* pairs_;
    index_t to_b_;
    __m512i limit_{};  // a code if the round stays short, or else its value as a float
    half_round scale_{};
    half_round zero_point_{};
};
#else
constexpr bool has_wide_float8_round(const pass_rule&) { return false; }
#endif

}  // namespace opslib::detail::inline OPSLIB_ISA
