// A round is four vectors of the work type, or two of 2-byte integers. Here they are read from, and
// written as, elements of any real type, with the results of `nearest`. With `Truncates`, floats
// first lose their fraction on the way to an integer.
#pragma once

#include <opslib/cpu/convert/float8_narrowing.hpp>
#include <opslib/cpu/convert/float8_widening.hpp>
#include <opslib/cpu/convert/number_primitives.hpp>
#include <opslib/numeric/element_types.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr index_t round_vectors = 4;

template <class Work>
using round_of = numbers<Work>[sizeof(Work) == 2 ? round_vectors / 2 : round_vectors];

// Adding this leaves a number of up to 2^51, rounded to an integer, in the low bits.
inline constexpr double whole_shift = 0x1.8p52;

// Clears the low `Bits`, and sets the next if any was set. What is rounded so, to odd, can be
// rounded again to two bits fewer as if for the first time.
template <int Bits>
OPSLIB_INLINE ulongs round_to_odd(ulongs x) {
    constexpr std::uint64_t low = (std::uint64_t{1} << Bits) - 1;
    return (x | ((x & low) + low)) & ~low;
}

// Floats for rounding again to a narrower type. 13 bits fit one even where a bfloat16 is subnormal.
OPSLIB_INLINE floats to_odd_floats(doubles a, doubles b) {
    return to_floats(doubles(round_to_odd<40>(ulongs(a))), doubles(round_to_odd<40>(ulongs(b))));
}

// `ToOdd` first rounds to odd what has more bits than a double.
template <class T, bool ToOdd>
OPSLIB_INLINE doubles longs_to_doubles(ulongs x) {
    constexpr std::uint64_t bias = std::is_signed_v<T> ? std::uint64_t{1} << 63 : 0;
    if constexpr (ToOdd) x = (x + (bias >> 10)) >> (bias ? 54 : 53) == 0 ? x : round_to_odd<11>(x);
    const auto low = doubles((x & 0xffffffffU) | ulongs(0x1p52 - doubles{}));
    const auto high = doubles(x >> 32 ^ (ulongs(0x1p84 - doubles{}) | bias >> 32));
    return settled(high - (0x1p84 + 0x1p52 + static_cast<double>(bias))) + low;
}

template <class T, class Work>
OPSLIB_INLINE numbers<Work> clamp_to(numbers<Work> x) {
    if constexpr (std::is_floating_point_v<Work>) x = nan_to_zero(x);
    x = at_least(static_cast<Work>(std::numeric_limits<T>::min()), x);
    if constexpr (std::is_floating_point_v<Work> || sizeof(T) < sizeof(Work))
        x = at_most(static_cast<Work>(std::numeric_limits<T>::max()), x);
    return x;
}

template <class T>
OPSLIB_INLINE ulongs doubles_to_longs(doubles x) {
    x = clamp_to<T, double>(x);
    const doubles high = settled(x * 0x1p-32 + whole_shift);
    const doubles low = settled(x - settled(high - whole_shift) * 0x1p32) + whole_shift;
    // The largest integer is no double, so the clamp stopped one above it.
    const auto too_large = ulongs(x >= static_cast<double>(std::numeric_limits<T>::max()));
    return (ulongs(high) << 32) + (ulongs(low) - ulongs(whole_shift - doubles{})) + too_large;
}

// A vector of 8-bit floats with a sign is a round of floats.
template <class T>
OPSLIB_INLINE void widen_codes(ints codes, round_of<float>& x) {
    ints tops[2];
    to_bfloat16s<dtype_of<T>>(octets(deal_to_lanes(codes)), tops[0], tops[1]);
    OPSLIB_UNROLL
    for (index_t k = 0; k < round_vectors; k += 2)
        zip<2>(floats{}, floats(tops[k / 2]), x[k], x[k + 1]);
}

// A vector's worth of elements of up to 4 bytes, as floats or as ints.
template <class T>
OPSLIB_INLINE auto load_words(const std::byte* from) {
    if constexpr (dtype_of<T> == dtype::f16) {
        return load_halves(from);
    } else if constexpr (dtype_of<T> == dtype::bf16) {
        return floats(uints(load_widened<std::uint16_t>(from)) << 16);
    } else if constexpr (dtype_of<T> == dtype::f8_e8m0) {
        return load_powers(from);
    } else if constexpr (float8_number<T>) {
        round_of<float> x;
        widen_codes<T>(load_numbers<ints, words_per_vector>(from), x);
        return x[0];
    } else if constexpr (sizeof(T) < 4) {
        return load_widened<T>(from);
    } else {
        return load_numbers<std::conditional_t<floating_number<T>, floats, ints>>(from);
    }
}

// An unsigned integer as large as the work type saturates to it. `ToOdd` says that the round is
// only to be rounded again, to fewer bits than the work type has.
template <class T, class Work, bool ToOdd = false>
OPSLIB_INLINE void load_round(const std::byte* from, round_of<Work>& x) {
    if constexpr (is_signed_float8(dtype_of<T>) && std::is_same_v<Work, float>)
        return widen_codes<T>(load_numbers<ints>(from), x);
    constexpr index_t step = sizeof(T) < sizeof(Work) && sizeof(Work) == 8 ? 2 : 1;
    OPSLIB_UNROLL
    for (index_t k = 0; k < index_t{sizeof x / number_width}; k += step) {
        const std::byte* const part = from + k * index_t{number_width / sizeof(Work) * sizeof(T)};
        if constexpr (std::is_same_v<T, Work>) {
            x[k] = load_numbers<numbers<Work>>(part);
        } else if constexpr (sizeof(T) == sizeof(Work) && std::is_integral_v<Work>) {
            x[k] = numbers<Work>(
                at_most<T>(std::numeric_limits<Work>::max(), load_numbers<numbers<T>>(part)));
        } else if constexpr (sizeof(Work) == 2) {
            x[k] = load_as_shorts<T>(part);
        } else if constexpr (sizeof(T) == 8) {
            x[k] = longs_to_doubles<T, ToOdd>(load_numbers<ulongs>(part));
        } else if constexpr (dtype_of<T> == dtype::u32 && std::is_same_v<Work, float>) {
            const auto words = load_numbers<uints>(part);
            x[k] =
                settled(to_floats(ints(words >> 16)) * 0x1p16F) + to_floats(ints(words & 0xffff));
        } else if constexpr (std::is_integral_v<T> && std::is_same_v<Work, float>) {
            x[k] = to_floats(load_words<T>(part));
        } else if constexpr (sizeof(Work) == 4) {
            x[k] = load_words<T>(part);
        } else if constexpr (std::is_integral_v<Work>) {
            const ints low = load_words<T>(part);
            join_words(low, std::is_signed_v<T> ? low >> 31 : ints{}, x[k], x[k + 1]);
        } else if constexpr (dtype_of<T> == dtype::u32) {
            const auto lowered = ints(uints(load_words<T>(part)) ^ 0x80000000U);
            x[k] = to_doubles<0>(lowered) + 0x1p31;
            x[k + 1] = to_doubles<1>(lowered) + 0x1p31;
        } else {
            const auto words = load_words<T>(part);
            x[k] = to_doubles<0>(words);
            x[k + 1] = to_doubles<1>(words);
        }
    }
}

// Vector `k` of a round in 4-byte words: floats that round to a floating T, or ints that saturate
// to an integer T.
template <class T, class Work, bool Truncates>
OPSLIB_INLINE auto to_words(const round_of<Work>& x, index_t k) {
    if constexpr (floating_number<T> && sizeof(Work) == 4) {
        return x[k];
    } else if constexpr (std::is_same_v<T, float>) {
        return to_floats(x[2 * k], x[2 * k + 1]);
    } else if constexpr (floating_number<T>) {
        return to_odd_floats(x[2 * k], x[2 * k + 1]);
    } else if constexpr (std::is_same_v<Work, float> && dtype_of<T> == dtype::u32) {
        const ints is_large = x[k] >= 0x1p31F;
        const floats rest = x[k] - floats(is_large & ints(0x1p31F - floats{}));
        return at_least(0, round_to_ints<std::int32_t, Truncates>(rest)) |
               (is_large & sign_bits<float>());
    } else if constexpr (std::is_same_v<Work, float>) {
        return round_to_ints<T, Truncates>(x[k]);
    } else if constexpr (sizeof(Work) == 4) {
        return dtype_of<T> == dtype::u32 ? at_least(0, x[k]) : x[k];
    } else {
        const numbers<Work> a = clamp_to<T, Work>(x[2 * k]), b = clamp_to<T, Work>(x[2 * k + 1]);
        constexpr auto shift = static_cast<Work>(std::is_integral_v<Work> ? 0 : whole_shift);
        if constexpr (!Truncates)
            return low_words(longs(a + shift), longs(b + shift));
        else if constexpr (dtype_of<T> == dtype::u32)
            return low_words(longs(drop_fraction(a) + shift), longs(drop_fraction(b) + shift));
        else
            return truncated_ints(a, b);
    }
}

// Extended by the sign. Rounding could carry a NaN's payload into the exponent or the sign.
template <bool MayBeNan>
OPSLIB_INLINE ints bfloat16_bits(floats x) {
    const auto rounded = ints(uints(x) + 0x7fff + (uints(x) >> 16 & 1));
    return (MayBeNan ? rounded | ~is_number(x) : rounded) >> 16;
}

// Vector `k` of the bytes of a round's elements. If they fill only half a vector, it has them
// twice.
template <class T, class Work, bool MayBeNan, bool Truncates>
OPSLIB_INLINE ints to_elements(const round_of<Work>& x, index_t k) {
    if constexpr (std::is_same_v<T, Work>) {
        return ints(x[k]);
    } else if constexpr (sizeof(Work) == 2) {
        if constexpr (sizeof(T) == 2)
            return ints(at_least<Work>(0, x[k]));
        else
            return join_lanes<2>(saturate_lanes<T>(ints(x[0]), ints(x[1])));
    } else if constexpr (sizeof(T) == 8) {
        if constexpr (std::is_integral_v<Work>)
            return ints(clamp_to<T, Work>(x[k]));
        else if constexpr (std::is_same_v<Work, float> && Truncates)
            return ints(doubles_to_longs<T>(
                drop_fraction(k % 2 == 0 ? to_doubles<0>(x[k / 2]) : to_doubles<1>(x[k / 2]))));
        else
            return ints(doubles_to_longs<T>(Truncates ? drop_fraction(x[k]) : x[k]));
    } else if constexpr (sizeof(T) == 4) {
        return ints(to_words<T, Work, Truncates>(x, k));
    } else {
        const auto a = to_words<T, Work, Truncates>(x, 2 * k);
        const auto b = to_words<T, Work, Truncates>(x, 2 * k + 1);
        if constexpr (dtype_of<T> == dtype::f16) {
            return to_halves(a, b);
        } else if constexpr (dtype_of<T> == dtype::bf16) {
            return join_lanes<2>(saturate_lanes<std::int16_t>(bfloat16_bits<MayBeNan>(a),
                                                              bfloat16_bits<MayBeNan>(b)));
        } else if constexpr (sizeof(T) == 2) {
            return join_lanes<2>(saturate_lanes<T>(a, b));
        } else {
            const ints first = saturate_lanes<std::int16_t>(a, b);
            ints second = first;
            if constexpr (sizeof(Work) == 4)
                second = saturate_lanes<std::int16_t>(to_words<T, Work, Truncates>(x, 2),
                                                      to_words<T, Work, Truncates>(x, 3));
            return join_lanes<4>(saturate_lanes<T>(first, second));
        }
    }
}

// The elements of a round, as they are stored.
template <index_t Bytes>
class finished_round {
public:
    template <class T, class Work, bool MayBeNan = true, bool Truncates = false>
        requires float8_number<T>
    OPSLIB_INLINE void set(const round_of<Work>& x,
                           const narrowing<dtype_of<T>>& narrow = narrowing<dtype_of<T>>()) {
        const floats a = to_words<T, Work, false>(x, 0), b = to_words<T, Work, false>(x, 1);
        if constexpr (sizeof(Work) == 4)
            vectors_[0] = narrow.from_floats(a, b, x[2], x[3]);
        else
            vectors_[0] = narrow.from_floats(a, b, a, b);
    }

    template <class T, class Work, bool MayBeNan = true, bool Truncates = false>
    OPSLIB_INLINE void set(const round_of<Work>& x)
        requires(!float8_number<T>)
    {
        if constexpr (Truncates && dtype_of<T> == dtype::i64) {
            if (set_small_longs(x)) [[likely]]
                return;
        }
        OPSLIB_UNROLL
        for (index_t k = 0; k < count; ++k)
            vectors_[k] = to_elements<T, Work, MayBeNan, Truncates>(x, k);
    }

    OPSLIB_INLINE ints& operator[](index_t k) { return vectors_[k]; }

    OPSLIB_INLINE void store(std::byte* to) const {
        OPSLIB_UNROLL
        for (index_t k = 0; k < count; ++k) {
            const ints part = vectors_[k];
            std::memcpy(to + k * number_width, &part, Bytes / count);
        }
    }

    // Each element of `Size` bytes twice in a row.
    template <index_t Size>
    OPSLIB_INLINE void store_doubled(std::byte* to) const {
        OPSLIB_UNROLL
        for (index_t k = 0; k < count; ++k) {
            const ints part = join_lanes<2>(vectors_[k]);
            ints low, high;
            zip<Size>(part, part, low, high);
            std::memcpy(to + 2 * k * number_width, &low, number_width);
            std::memcpy(to + (2 * k + 1) * number_width, &high, number_width);
        }
    }

    // Lane by lane, so that `to` need only be aligned to one.
    OPSLIB_INLINE void stream(std::byte* to) const {
        constexpr index_t lanes = number_width / lane_bytes;
        if constexpr (Bytes < lane_bytes) store(to);
        OPSLIB_UNROLL
        for (index_t k = 0; k < Bytes / lane_bytes; ++k)
            number_registers::narrow::stream(to + k * lane_bytes,
                                             lane_of(vectors_[k / lanes], k % lanes));
    }

private:
    static constexpr index_t count = divide_up(Bytes, number_width);

    // Short ways to truncate to 64-bit integers. They fail unless all floats are within 2^31.
    OPSLIB_INLINE bool set_small_longs(const round_of<float>& x) {
        ints too_large{};
        OPSLIB_UNROLL
        for (index_t k = 0; k < round_vectors; ++k) {
            too_large |= (ints(x[k]) & 0x7fffffff) >= ints(0x1p31F - floats{});
            const ints low = join_lanes<2>(to_ints<true>(x[k]));
            zip<4>(low, low >> 31, vectors_[2 * k], vectors_[2 * k + 1]);
        }
        return !any_set(too_large);
    }

    // Or all doubles within 2^51, where the sums keep the exponent of the shift.
    OPSLIB_INLINE bool set_small_longs(const round_of<double>& x) {
        const auto shift = ulongs(whole_shift - doubles{});
        ulongs changed{};
        OPSLIB_UNROLL
        for (index_t k = 0; k < round_vectors; ++k) {
            const auto sum = ulongs(drop_fraction(x[k]) + whole_shift);
            vectors_[k] = ints(sum - shift);
            changed |= sum ^ shift;
        }
        return !any_set(ints(changed >> 52) > 0);
    }

    ints vectors_[count];
};

}  // namespace opslib::detail::inline OPSLIB_ISA
