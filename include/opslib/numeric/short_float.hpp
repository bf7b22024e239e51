// Floating-point formats of 16 bits. Integer arithmetic only, so neither the rounding mode nor
// flushing to zero changes a result.
#pragma once

#include <bit>

#include <opslib/core/index.hpp>

namespace opslib::detail {
inline namespace OPSLIB_ISA {

// An IEEE 754 binary format.
template <int ExponentBits, int FractionBits>
struct float_format {
    static constexpr int fraction_bits = FractionBits;
    static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
    static constexpr std::uint64_t leading_one = std::uint64_t{1} << FractionBits;
    static constexpr std::uint64_t sign = leading_one << ExponentBits;
    static constexpr std::uint64_t infinity = sign - leading_one;
    static constexpr std::uint64_t quiet_nan = infinity | leading_one >> 1;
};
using binary16 = float_format<5, 10>;
using brain16 = float_format<8, 7>;  // a bfloat16
using binary32 = float_format<8, 23>;
using binary64 = float_format<11, 52>;

// Divides by 2^shift, for a shift of 1 or more, to the nearest and on a tie to the even.
constexpr std::uint64_t shift_to_nearest(std::uint64_t value, int shift) {
    if (shift > 64) return 0;
    const std::uint64_t halves = value >> (shift - 1);
    const bool above_tie = halves << (shift - 1) != value;
    return (halves >> 1) + ((halves & 1U) && (above_tie || (halves & 2U)));
}

// The bits of the number nearest to `significand * 2^exponent`.
template <class To>
constexpr std::uint64_t nearest_magnitude(std::uint64_t significand, int exponent) {
    if (significand == 0) return 0;
    const int top = exponent + 63 - std::countl_zero(significand);
    if (top > To::bias) return To::infinity;
    const int binade = top < 1 - To::bias ? 1 - To::bias : top;  // subnormals share the lowest
    const int shift = binade - To::fraction_bits - exponent;
    const std::uint64_t rounded =
        shift > 0 ? shift_to_nearest(significand, shift) : significand << -shift;
    // The leading one, and a carry out of the fraction, each add 1 to the exponent field.
    return static_cast<std::uint64_t>(binade + To::bias - 1) * To::leading_one + rounded;
}

template <class To, class From>
constexpr std::uint64_t convert_float(std::uint64_t bits) {
    const std::uint64_t sign = bits & From::sign ? To::sign : 0;
    const std::uint64_t size = bits & (From::sign - 1);
    if (size >= From::infinity)
        return sign | (size == From::infinity ? To::infinity : To::quiet_nan);
    const int field = static_cast<int>(size >> From::fraction_bits);
    const std::uint64_t significand = field ? size % From::leading_one + From::leading_one : size;
    const int exponent = (field ? field : 1) - From::bias - From::fraction_bits;
    return sign | nearest_magnitude<To>(significand, exponent);
}

template <class To>
constexpr std::uint64_t nearest_bits(float value) {
    return convert_float<To, binary32>(__builtin_bit_cast(std::uint32_t, value));
}

template <class To>
constexpr std::uint64_t nearest_bits(double value) {
    return convert_float<To, binary64>(__builtin_bit_cast(std::uint64_t, value));
}

template <class To, std::integral T>
constexpr std::uint64_t nearest_bits(T value) {
    const auto bits = static_cast<std::uint64_t>(+value);
    if (std::is_signed_v<T> && bits >> 63) return To::sign | nearest_magnitude<To>(0 - bits, 0);
    return nearest_magnitude<To>(bits, 0);
}

}  // namespace OPSLIB_ISA

template <class T>
concept plain_number = (std::integral<T> && sizeof(T) <= sizeof(std::uint64_t)) ||
                       std::same_as<T, float> || std::same_as<T, double>;

namespace bases {

template <int ExponentBits>
class short_float {
public:
    /// Like a `float`, indeterminate unless it is value-initialised.
    short_float() = default;

    /// Rounds once, to nearest even. What is too large becomes an infinity, and a NaN stays one.
    template <plain_number T>
    OPSLIB_INLINE constexpr short_float(T value)
        : bits_(static_cast<std::uint16_t>(nearest_bits<encoding>(value))) {}

    /// Exact.
    OPSLIB_INLINE constexpr operator float() const {
        return __builtin_bit_cast(
            float, static_cast<std::uint32_t>(convert_float<binary32, encoding>(bits_)));
    }

private:
    using encoding = float_format<ExponentBits, 15 - ExponentBits>;

    std::uint16_t bits_;
};

}  // namespace bases
using bases::short_float;

}  // namespace opslib::detail
