// Vectors of numbers, as wide as the file's flags allow up to 32 bytes. xsimd rounds, clamps,
// selects and converts them. Intrinsics do what it lacks: changing the width of elements, halves,
// and a minimum that keeps NaN. All that conversions know of instruction sets stays in this file,
// but for the vectors of 64 bytes in the two `wide_` files.
#pragma once

#include <limits>
#include <xsimd/xsimd.hpp>

#include <opslib/cpu/primitives.hpp>

#if defined(__AVX2__)
#define OPSLIB_X86(name) _mm256_##name
#elif defined(__SSE2__)
#define OPSLIB_X86(name) _mm_##name
#endif

namespace opslib::detail::inline OPSLIB_ISA {

#if defined(__SSE4_1__) && !defined(__AVX2__)
using number_arch_base = xsimd::sse4_1;
#else
using number_arch_base = decltype(kernel_architecture<xsimd::default_arch>());
#endif

#if defined(__SSE2__)
// Being of this namespace, it keeps files for different processors from sharing xsimd's functions.
struct number_arch : number_arch_base {};
#else
using number_arch = number_arch_base;  // xsimd's NEON takes no derived architecture
#endif

}  // namespace opslib::detail::inline OPSLIB_ISA

#if defined(__SSE2__)
namespace xsimd::types {
XSIMD_DECLARE_SIMD_REGISTER_ALIAS(opslib::detail::number_arch, opslib::detail::number_arch_base);
}
#endif

namespace opslib::detail::inline OPSLIB_ISA {

template <class T>
using batch_of = xsimd::batch<T, number_arch>;

inline constexpr index_t number_width = sizeof(batch_of<float>);

// Whose vectors are as wide.
using number_registers = registers_for<xsimd::default_arch>;

template <class T>
using numbers = typename vector_type<T, number_width>::type;
using floats = numbers<float>;
using doubles = numbers<double>;
using octets = numbers<std::uint8_t>;
using signed_octets = numbers<std::int8_t>;
using shorts = numbers<std::int16_t>;
using ushorts = numbers<std::uint16_t>;
using ints = numbers<std::int32_t>;
using uints = numbers<std::uint32_t>;
using longs = numbers<std::int64_t>;
using ulongs = numbers<std::uint64_t>;

inline constexpr index_t words_per_vector = number_width / 4;

template <class T>
OPSLIB_INLINE batch_of<T> to_batch(numbers<T> x) {
    return typename batch_of<T>::register_type(x);
}
template <class T>
OPSLIB_INLINE numbers<T> from_batch(const batch_of<T>& x) {
    return numbers<T>(x.data);
}

// Zeros follow the first `Bytes`.
template <class Vector, index_t Bytes = sizeof(Vector)>
OPSLIB_INLINE Vector load_numbers(const std::byte* from) {
    if constexpr (Bytes < index_t{sizeof(Vector)}) {
        unsigned_of_size<Bytes> few;
        std::memcpy(&few, from, Bytes);
        return Vector(typename vector_type<decltype(few), sizeof(Vector)>::type{few});
    } else {
        Vector all;
        std::memcpy(&all, from, Bytes);
        return all;
    }
}

// Keeps -ffast-math from regrouping what gave `x` with what follows, which would round otherwise.
template <class Vector>
OPSLIB_INLINE Vector settled(Vector x) {
#if defined(__GCC_IEC_559) && __GCC_IEC_559 > 0
    // GCC says that it keeps to IEEE 754. Clang never says.
#elif defined(__SSE2__)
    asm("" : "+x"(x));
#elif defined(__aarch64__)
    asm("" : "+w"(x));
#elif defined(__FAST_MATH__)
    asm("" : "+m"(x));
#endif
    return x;
}

// A true division. -ffast-math would multiply by a reciprocal, even in place of an intrinsic.
template <class T>
OPSLIB_INLINE numbers<T> quotient(numbers<T> x, numbers<T> y) {
#if defined(__GCC_IEC_559) && __GCC_IEC_559 > 0
    x /= y;
#elif defined(__AVX__)
    if (sizeof(T) == 4) asm("vdivps {%2, %1, %0|%0, %1, %2}" : "=x"(x) : "x"(x), "x"(y));
    if (sizeof(T) == 8) asm("vdivpd {%2, %1, %0|%0, %1, %2}" : "=x"(x) : "x"(x), "x"(y));
#elif defined(__SSE2__)
    if (sizeof(T) == 4) asm("divps {%1, %0|%0, %1}" : "+x"(x) : "x"(y));
    if (sizeof(T) == 8) asm("divpd {%1, %0|%0, %1}" : "+x"(x) : "x"(y));
#elif defined(__aarch64__)
    if (sizeof(T) == 4) asm("fdiv %0.4s, %1.4s, %2.4s" : "=w"(x) : "w"(x), "w"(y));
    if (sizeof(T) == 8) asm("fdiv %0.2d, %1.2d, %2.2d" : "=w"(x) : "w"(x), "w"(y));
#else
#if defined(__FAST_MATH__)
    asm volatile("" : "+m"(y));  // a new divisor each time has no reciprocal to share
#endif
    x /= y;
#endif
    return x;
}

// The sign bit of each T. -ffast-math may take a -0.0 for 0.
template <class T>
OPSLIB_INLINE ints sign_bits() {
    return sizeof(T) == 4 ? ints(uints{} + (1U << 31)) : ints(ulongs{} + (std::uint64_t{1} << 63));
}

// What these two make of NaN differs between versions of xsimd.
template <class T>
OPSLIB_INLINE numbers<T> at_most(T limit, numbers<T> x) {
    return from_batch(xsimd::min(batch_of<T>(limit), to_batch<T>(x)));
}
template <class T>
OPSLIB_INLINE numbers<T> at_least(T limit, numbers<T> x) {
    return from_batch(xsimd::max(batch_of<T>(limit), to_batch<T>(x)));
}

// Of integers.
template <class T>
OPSLIB_INLINE numbers<T> lesser(numbers<T> x, numbers<T> y) {
    return from_batch(xsimd::min(to_batch<T>(x), to_batch<T>(y)));
}
template <class T>
OPSLIB_INLINE numbers<T> greater(numbers<T> x, numbers<T> y) {
    return from_batch(xsimd::max(to_batch<T>(x), to_batch<T>(y)));
}

// All ones where `x` is above `limit`.
OPSLIB_INLINE octets exceeds(signed_octets x, std::int8_t limit) {
    signed_octets limits = signed_octets{} + limit;
#if defined(__SSE2__) && !defined(__clang__)
    asm("" : "+x"(limits));  // GCC takes two instructions for some constants
#endif
    return octets(x > limits);
}

// `x - floor`, or 0.
OPSLIB_INLINE octets excess_over(std::uint8_t floor, octets x) {
    return from_batch(xsimd::ssub(to_batch<std::uint8_t>(x), batch_of<std::uint8_t>(floor)));
}

// Of `signs`, which are 0 or 128, those whose `sizes` are not 0.
OPSLIB_INLINE octets signs_unless_zero(octets signs, octets sizes) {
#if defined(__SSSE3__)
    return octets(OPSLIB_X86(sign_epi8)(to_batch<std::uint8_t>(signs).data,
                                        to_batch<std::uint8_t>(sizes).data));
#else
    return signs & ~octets(sizes == 0);
#endif
}

struct byte_table {
    std::uint8_t at[lane_bytes];
};

// By the low four bits of each position, and zero from 128 on.
OPSLIB_INLINE octets entries_at(const byte_table& table, octets positions) {
#if defined(__SSSE3__)
    const auto entries = number_registers::broadcast(reinterpret_cast<const std::byte*>(table.at));
    return number_registers::lookup(entries, positions);
#elif defined(__aarch64__)
    return octets(vqtbl1q_u8(vld1q_u8(table.at), uint8x16_t(positions & 0x8f)));
#else
    octets found{};
    OPSLIB_UNROLL
    for (std::uint8_t i = 0; i < lane_bytes; ++i)
        found |= octets((positions & 0x8f) == i) & table.at[i];
    return found;
#endif
}

// Gives zero from position 16 on.
OPSLIB_INLINE octets confined(octets positions) {
    return from_batch(xsimd::sadd(to_batch<std::uint8_t>(positions), batch_of<std::uint8_t>(0x70)));
}

// All ones where there is a number.
template <class Vector>
OPSLIB_INLINE auto is_number(Vector x) {
    return x == x;  // NOLINT(misc-redundant-expression)
}

// Of the results of a comparison.
OPSLIB_INLINE bool any_set(ints mask) {
    using bools = xsimd::batch_bool<std::int32_t, number_arch>;
    return xsimd::any(bools(typename bools::register_type(mask)));
}

OPSLIB_INLINE bool any_top_bit(octets x) {
#if defined(__SSE2__)
    return OPSLIB_X86(movemask_epi8)(to_batch<std::uint8_t>(x).data) != 0;
#else
    return any_set(ints(x & 0x80) != 0);
#endif
}

OPSLIB_INLINE bool any_nan(floats a, floats b, floats c, floats d) {
#if defined(__AVX2__)
    return any_top_bit(octets(_mm256_cmp_ps(a, b, _CMP_UNORD_Q)) |
                       octets(_mm256_cmp_ps(c, d, _CMP_UNORD_Q)));
#else
    return any_set(~(is_number(a) & is_number(b) & is_number(c) & is_number(d)));
#endif
}

// In each word, the signed low half times `factor`, plus the high half.
OPSLIB_INLINE ints weighed_halves(ints x, int factor) {
#if defined(__SSE2__)
    return ints(OPSLIB_X86(madd_epi16)(to_batch<std::int32_t>(x).data,
                                       batch_of<std::int32_t>(0x10000 + factor).data));
#else
    return (ints(uints(x) << 16) >> 16) * factor + (x >> 16);
#endif
}

template <class Vector>
OPSLIB_INLINE Vector nan_to_zero(Vector x) {
    return Vector(ints(x) & ints(is_number(x)));
}

// To nearest even.
template <class T>
OPSLIB_INLINE numbers<T> round_to_whole(numbers<T> x) {
#if defined(__aarch64__)
    // xsimd takes six instructions.
    if constexpr (sizeof(T) == 4)
        return floats(vrndnq_f32(float32x4_t(x)));
    else
        return doubles(vrndnq_f64(float64x2_t(x)));
#else
    return settled(from_batch(xsimd::nearbyint(to_batch<T>(settled(x)))));
#endif
}

OPSLIB_INLINE doubles drop_fraction(doubles x) {
#if defined(__SSE4_1__)
    return settled(from_batch(xsimd::trunc(to_batch<double>(x))));
#elif defined(__aarch64__)
    return settled(doubles(vrndq_f64(float64x2_t(x))));
#else
    // xsimd takes them one by one.
    const auto size = doubles(ints(x) & ~sign_bits<double>());
    const doubles nearest = round_to_whole<double>(size);
    const auto excess = doubles(ints(nearest > size) & ints(1.0 - doubles{}));
    return doubles(ints(nearest - excess) | (ints(x) & sign_bits<double>()));
#endif
}

// To nearest even. On x86, NaN and all that is out of range give the least int. On Arm, NaN gives 0
// and the rest saturates.
OPSLIB_INLINE ints nearest_ints(floats x) {
    return from_batch(xsimd::nearbyint_as_int(to_batch<float>(x)));
}

// The same, or towards zero.
template <bool Truncates>
OPSLIB_INLINE ints to_ints(floats x) {
    return Truncates ? from_batch(xsimd::batch_cast<std::int32_t>(to_batch<float>(x)))
                     : nearest_ints(x);
}

// So that `nearest_ints` makes the same of every product with an infinity as of NaN.
OPSLIB_INLINE floats infinity_as_nan(floats x) {
#if defined(__SSE2__)
    return x;
#else
    return floats(ints(x) | ((ints(x) & 0x7fffffff) == 0x7f800000));
#endif
}

OPSLIB_INLINE floats to_floats(ints x) {
    return from_batch(xsimd::batch_cast<float>(to_batch<std::int32_t>(x)));
}

// To nearest even or towards zero, for `saturate` to narrow to T. NaN gives what saturates to 0.
template <class T, bool Truncates = false>
OPSLIB_INLINE ints round_to_ints(floats x) {
#if defined(__SSE2__)
    if constexpr (std::is_signed_v<T>) x = nan_to_zero(x);
    if constexpr (sizeof(T) < 4)
        return to_ints<Truncates>(OPSLIB_X86(min_ps)(0x1p16F - floats{}, x));
    return to_ints<Truncates>(x) ^ (x >= 0x1p31F);
#elif defined(__aarch64__)
    return to_ints<Truncates>(x);
#else
    x = at_least(-0x1p31F, nan_to_zero(x));
    return to_ints<Truncates>(at_most(0x1.fffffep30F, x)) | ((x >= 0x1p31F) & 127);
#endif
}

// Reads a vector's worth of integers of 1 or 2 bytes.
template <class T>
OPSLIB_INLINE ints load_widened(const std::byte* from) {
    const auto bytes = load_numbers<lane, words_per_vector * index_t{sizeof(T)}>(from);
#if defined(__SSE4_1__)
    if (std::is_same_v<T, std::uint8_t>) return ints(OPSLIB_X86(cvtepu8_epi32)(__m128i(bytes)));
    if (std::is_same_v<T, std::int8_t>) return ints(OPSLIB_X86(cvtepi8_epi32)(__m128i(bytes)));
    if (std::is_same_v<T, std::int16_t>) return ints(OPSLIB_X86(cvtepi16_epi32)(__m128i(bytes)));
    return ints(OPSLIB_X86(cvtepu16_epi32)(__m128i(bytes)));
#else
    const lane pairs = sizeof(T) == 1 ? shuffle<1, zip_pattern<0>>(bytes, bytes) : bytes;
    const lane repeated = shuffle<2, zip_pattern<0>>(pairs, pairs);
    constexpr int spare = 32 - 8 * sizeof(T);
    return std::is_signed_v<T> ? ints(repeated) >> spare : ints(uints(repeated) >> spare);
#endif
}

// Reads half a vector of bytes.
template <class T>
OPSLIB_INLINE shorts load_as_shorts(const std::byte* from) {
    const auto bytes = load_numbers<lane, number_width / 2>(from);
#if defined(__SSE4_1__)
    return shorts(std::is_signed_v<T> ? OPSLIB_X86(cvtepi8_epi16)(__m128i(bytes))
                                      : OPSLIB_X86(cvtepu8_epi16)(__m128i(bytes)));
#else
    const auto pairs = shorts(shuffle<1, zip_pattern<0>>(bytes, bytes));
    return std::is_signed_v<T> ? pairs >> 8 : pairs & 0xff;
#endif
}

// In each lane, the signed integers of `a` and then of `b`, saturated to T, which is half as wide.
template <class T>
OPSLIB_INLINE ints saturate_lanes(ints a, ints b) {
    constexpr bool has_sign = std::is_signed_v<T>;
#if defined(__SSE2__)
    const auto low = to_batch<std::int32_t>(a).data, high = to_batch<std::int32_t>(b).data;
    if (sizeof(T) == 1)
        return ints(has_sign ? OPSLIB_X86(packs_epi16)(low, high)
                             : OPSLIB_X86(packus_epi16)(low, high));
    if (has_sign) return ints(OPSLIB_X86(packs_epi32)(low, high));
#if defined(__SSE4_1__)
    return ints(OPSLIB_X86(packus_epi32)(low, high));
#else
    const ints shifted = ints(
        _mm_packs_epi32(__m128i((a & ~(a >> 31)) - 0x8000), __m128i((b & ~(b >> 31)) - 0x8000)));
    return ints(uints(shifted) ^ 0x80008000U);
#endif
#elif defined(__aarch64__)
    if (sizeof(T) == 1)
        return has_sign ? ints(vqmovn_high_s16(vqmovn_s16(int16x8_t(a)), int16x8_t(b)))
                        : ints(vqmovun_high_s16(vqmovun_s16(int16x8_t(a)), int16x8_t(b)));
    return has_sign ? ints(vqmovn_high_s32(vqmovn_s32(int32x4_t(a)), int32x4_t(b)))
                    : ints(vqmovun_high_s32(vqmovun_s32(int32x4_t(a)), int32x4_t(b)));
#else
    using wide = std::conditional_t<sizeof(T) == 1, std::int16_t, std::int32_t>;
    const auto clamp = [](ints x) {
        constexpr wide least = has_sign ? -(1 << (8 * sizeof(T) - 1)) : 0;
        return ints(
            at_least(least, at_most<wide>(std::numeric_limits<T>::max(), numbers<wide>(x))));
    };
    return shuffle<sizeof(T), unzip_pattern<0>>(clamp(a), clamp(b));
#endif
}

// The same from four vectors to bytes.
template <class T>
OPSLIB_INLINE octets saturate_lanes(ints a, ints b, ints c, ints d) {
    return octets(
        saturate_lanes<T>(saturate_lanes<std::int16_t>(a, b), saturate_lanes<std::int16_t>(c, d)));
}

// Puts in order what `Parts` vectors have each left in every lane.
template <int Parts>
OPSLIB_INLINE ints join_lanes(ints x) {
#if defined(__AVX2__)
    if (Parts == 2) return ints(_mm256_permute4x64_epi64(__m256i(x), 0b11'01'10'00));
    return __builtin_shufflevector(x, x, 0, 4, 1, 5, 2, 6, 3, 7);
#else
    return x;
#endif
}

// The inverse of `join_lanes<4>`; `join_lanes<2>` is its own.
OPSLIB_INLINE ints deal_to_lanes(ints x) {
#if defined(__AVX2__)
    return __builtin_shufflevector(x, x, 0, 2, 4, 6, 1, 3, 5, 7);
#else
    return x;
#endif
}

template <int Count>
struct swap_pattern {
    static constexpr int at(int i, int) { return i ^ (Count - 1); }
};

// Reverses each `Size` bytes.
template <int Size, class Vector>
OPSLIB_INLINE Vector swap_bytes(Vector x) {
    if constexpr (number_registers::has_lookup) {
        return shuffle<1, swap_pattern<Size>>(x, x);
    } else {
        using pairs = typename vector_type<std::uint16_t, sizeof(Vector)>::type;
        const auto reversed = pairs(shuffle<2, swap_pattern<Size / 2>>(x, x));
        return Vector(reversed << 8 | reversed >> 8);
    }
}

// The low 4 bytes of each 8.
OPSLIB_INLINE ints low_words(longs a, longs b) {
    return join_lanes<2>(shuffle<4, unzip_pattern<0>>(ints(a), ints(b)));
}

// The inverse, given the high 4 bytes too.
OPSLIB_INLINE void join_words(ints low, ints high, longs& a, longs& b) {
    a = longs(shuffle<4, zip_pattern<0>>(join_lanes<2>(low), join_lanes<2>(high)));
    b = longs(shuffle<4, zip_pattern<1>>(join_lanes<2>(low), join_lanes<2>(high)));
}

// The first or the second half of some floats or ints.
template <int Half, class Vector>
OPSLIB_INLINE doubles to_doubles(Vector x) {
#if defined(__AVX2__)
    const lane part = lane_of<Half>(x);
#else
    const lane part = Half == 0 ? lane(x) : lane(shuffle<8, zip_pattern<1>>(x, x));
#endif
#if defined(__SSE2__)
    if (std::is_same_v<Vector, floats>) return OPSLIB_X86(cvtps_pd)(__m128(part));
    return OPSLIB_X86(cvtepi32_pd)(__m128i(part));
#else
    return __builtin_convertvector(__builtin_shufflevector(Vector(part), Vector(part), 0, 1),
                                   doubles);
#endif
}

OPSLIB_INLINE floats to_floats(doubles a, doubles b) {
#if defined(__AVX2__)
    return _mm256_set_m128(_mm256_cvtpd_ps(b), _mm256_cvtpd_ps(a));
#elif defined(__SSE2__)
    return _mm_movelh_ps(_mm_cvtpd_ps(a), _mm_cvtpd_ps(b));
#else
    return __builtin_convertvector(__builtin_shufflevector(a, b, 0, 1, 2, 3), floats);
#endif
}

// Towards zero, for numbers that an int can hold.
OPSLIB_INLINE ints truncated_ints(doubles a, doubles b) {
#if defined(__AVX2__)
    return ints(_mm256_set_m128i(_mm256_cvttpd_epi32(b), _mm256_cvttpd_epi32(a)));
#elif defined(__SSE2__)
    return ints(_mm_unpacklo_epi64(_mm_cvttpd_epi32(a), _mm_cvttpd_epi32(b)));
#else
    return low_words(__builtin_convertvector(a, longs), __builtin_convertvector(b, longs));
#endif
}

OPSLIB_INLINE floats load_halves(const std::byte* from) {
#if defined(__F16C__)
    return OPSLIB_X86(cvtph_ps)(__m128i(load_numbers<lane, number_width / 2>(from)));
#elif defined(__aarch64__)
    return floats(vcvt_f32_f16(load_numbers<float16x4_t>(from)));
#else
    const ints bits = load_widened<std::uint16_t>(from);
    const ints size = (bits & 0x7fff) << 13;
    constexpr int rebias = (127 - 15) << 23;
    const ints normal = size + rebias + ((size >= 31 << 23) & rebias);
    const auto subnormal = ints(floats(size + rebias + (1 << 23)) - 0x1p-14F);
    return floats(uints(size < 1 << 23 ? subnormal : normal) | uints(bits & 0x8000) << 16);
#endif
}

// The bits of the halves nearest to `a` and then `b`.
OPSLIB_INLINE ints to_halves(floats a, floats b) {
#if defined(__F16C__) && defined(__AVX2__)
    return ints(_mm256_set_m128i(_mm256_cvtps_ph(b, 0), _mm256_cvtps_ph(a, 0)));
#elif defined(__F16C__)
    return ints(_mm_unpacklo_epi64(_mm_cvtps_ph(a, 0), _mm_cvtps_ph(b, 0)));
#elif defined(__aarch64__)
    return ints(vcvt_high_f16_f32(vcvt_f16_f32(float32x4_t(a)), float32x4_t(b)));
#else
    const auto bits = [](floats x) {
        const floats size = at_most(0x1p16F, floats(ints(x) & 0x7fffffff));
        // Adding a power of two that is 2^13 times as large rounds to the precision of a half.
        const auto binade = uints(at_least(0x1p-14F, floats(ints(size) & 0x7f800000)));
        const uints shift = binade + (13 << 23);
        const uints steps = uints(size + floats(shift)) - shift;
        const auto rounded = ints(steps + ((binade - ((127 - 14) << 23)) >> 13));
        return ((rounded | ~is_number(x)) & 0x7fff) | (ints(x) >> 16 & -0x8000);
    };
    return join_lanes<2>(saturate_lanes<std::int16_t>(bits(a), bits(b)));
#endif
}

OPSLIB_INLINE void store_halves(std::byte* to, floats x) {
#if defined(__F16C__)
    const __m128i bits = OPSLIB_X86(cvtps_ph)(x, 0);
#else
    const ints bits = to_halves(x, x);
#endif
    std::memcpy(to, &bits, number_width / 2);
}

}  // namespace opslib::detail::inline OPSLIB_ISA

#undef OPSLIB_X86
