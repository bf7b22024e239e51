// Floating-point formats of 8 bits, in integer arithmetic as those of 16 are. A format is a value,
// so that code which meets them at run time is compiled once for all five.
#pragma once

#include <opslib/numeric/formula.hpp>
#include <opslib/numeric/short_float.hpp>

namespace opslib::detail {
inline namespace OPSLIB_ISA {

// Its codes leave out the sign. Without saturation, what is too large gets the one after `largest`.
struct float8_format {
    int fraction_bits;
    int bias;
    std::uint8_t largest;
    std::uint8_t nan;

    constexpr bool has_sign() const { return fraction_bits != 0; }
    constexpr bool has_minus_zero() const { return nan < 0x80; }
    constexpr bool has_infinity() const { return nan != largest + 1; }
    constexpr std::uint8_t limit(float8_mode mode) const {
        return static_cast<std::uint8_t>(mode.saturate ? largest : largest + 1);
    }
};

template <int ExponentBits, int Bias>
inline constexpr float8_format float8_format_with =
    ExponentBits == 8                 ? float8_format{0, Bias, 0xfe, 0xff}
    : Bias == 1 << (ExponentBits - 1) ? float8_format{7 - ExponentBits, Bias, 0x7f, 0x80}
    : ExponentBits == 4               ? float8_format{3, Bias, 0x7e, 0x7f}
                                      : float8_format{2, Bias, 0x7b, 0x7e};

// The bits of a code's value in a wider format.
template <class To>
constexpr std::uint64_t widened_code(float8_format format, std::uint8_t code) {
    if (code == format.nan) return To::quiet_nan;
    if (!format.has_sign()) return nearest_magnitude<To>(1, code - format.bias);
    const std::uint64_t sign = code & 0x80 ? To::sign : 0;
    const unsigned size = code & 0x7fU, leading_one = 1U << format.fraction_bits;
    if (size > format.largest)
        return sign | (format.has_infinity() && size == format.largest + 1U ? To::infinity
                                                                            : To::quiet_nan);
    const auto field = static_cast<int>(size >> format.fraction_bits);
    return sign | nearest_magnitude<To>(field ? size % leading_one + leading_one : size,
                                        (field ? field : 1) - format.bias - format.fraction_bits);
}

// Added to `fraction_bits` of fraction, it carries into the exponent where a power of two rounds
// up.
constexpr std::uint64_t carry_for(e8m0_rounding rounding, int fraction_bits) {
    const std::uint64_t one = std::uint64_t{1} << fraction_bits;
    return rounding == e8m0_rounding::up ? one - 1 : rounding == e8m0_rounding::down ? 0 : one / 2;
}

// The code for the bits of a double.
constexpr std::uint8_t narrowed_code(float8_format format, std::uint64_t bits, float8_mode mode) {
    constexpr int fraction_bits = binary64::fraction_bits;
    const std::uint64_t size = bits & (binary64::sign - 1);
    const int field = static_cast<int>(size >> fraction_bits) - binary64::bias + format.bias;
    const std::uint64_t fraction = size % binary64::leading_one;
    std::uint64_t code = 0;
    if (size > binary64::infinity) {
        code = format.nan;
    } else if (field > format.largest || (field == format.largest && fraction != 0)) {
        code = format.limit(mode);
    } else if (format.has_sign()) {
        const int binade = field < 1 ? 1 : field;  // subnormals share the lowest
        code = (static_cast<std::uint64_t>(binade - 1) << format.fraction_bits) +
               shift_to_nearest(fraction + binary64::leading_one,
                                fraction_bits - format.fraction_bits + binade - field);
        if (code > format.largest) code = format.limit(mode);
    } else if (field >= 0) {
        code = static_cast<std::uint64_t>(field) +
               ((fraction + carry_for(mode.rounding, fraction_bits)) >> fraction_bits);
    } else if (!mode.saturate) {
        code = format.nan;
    }
    const bool is_signed = format.has_sign() && (code != 0 || format.has_minus_zero());
    return static_cast<std::uint8_t>(code | (is_signed && bits >> 63 ? 0x80 : 0));
}

// The bits of a double that narrows as `value` does. An integer too long for one is rounded to odd.
template <plain_number T>
constexpr std::uint64_t bits_to_narrow(T value) {
    if constexpr (std::same_as<T, double>) {
        return __builtin_bit_cast(std::uint64_t, value);
    } else if constexpr (sizeof(T) < 8) {
        return nearest_bits<binary64>(value);
    } else {
        const bool is_long = static_cast<T>(value / (T{1} << 53)) != 0;
        return nearest_bits<binary64>(is_long && (value & 0x7ff) ? (value & ~T{0x7ff}) | 0x800
                                                                 : value);
    }
}

}  // namespace OPSLIB_ISA

namespace bases {

template <int ExponentBits, int Bias>
class byte_float {
public:
    /// Like a `float`, indeterminate unless it is value-initialised.
    byte_float() = default;

    /// Rounds once. By default what is too large saturates, also an infinity. A NaN stays one.
    template <plain_number T>
    OPSLIB_INLINE constexpr byte_float(T value, float8_mode mode = {})
        : bits_(
              narrowed_code(float8_format_with<ExponentBits, Bias>, bits_to_narrow(value), mode)) {}

    /// Exact.
    OPSLIB_INLINE constexpr operator float() const {
        return __builtin_bit_cast(float, static_cast<std::uint32_t>(widened_code<binary32>(
                                             float8_format_with<ExponentBits, Bias>, bits_)));
    }

private:
    std::uint8_t bits_;
};

}  // namespace bases
using bases::byte_float;

}  // namespace opslib::detail
