// Numbers of 4 bits, two to a byte. They are no element types: `unpack_op` gives their values, and
// `pack_op` takes values.
#pragma once

#include <opslib/core/op.hpp>
#include <opslib/numeric/element_types.hpp>

namespace opslib {

/// The formats that `pack_op` and `unpack_op` name.
struct int4 {};         ///< -8 to 7, in two's complement.
struct uint4 {};        ///< 0 to 15.
struct float4_e2m1 {};  ///< 0, 0.5, 1, 1.5, 2, 3, 4 and 6, each with either sign.

namespace detail::inline OPSLIB_ISA {

template <class T>
concept nibble_format =
    std::same_as<T, int4> || std::same_as<T, uint4> || std::same_as<T, float4_e2m1>;

// The type of a format's values, by which conversions know the format.
template <class Format>
using unpacked_t =
    std::conditional_t<std::same_as<Format, int4>, std::int8_t,
                       std::conditional_t<std::same_as<Format, uint4>, std::uint8_t, float>>;

// These two are not listed. The first stands for any format in a `type_set` and a `pass_rule`. The
// second is `f32` with a mark: it has the values of `float4_e2m1`, and so counts as quantised.
inline constexpr dtype nibbles{21};
inline constexpr dtype float4_values{23};

constexpr dtype unmarked(dtype type) { return type == float4_values ? dtype::f32 : type; }

constexpr const char* format_name(dtype values) {
    return values == dtype::i8 ? "int4" : values == dtype::u8 ? "uint4" : "float4_e2m1";
}

constexpr double float4_size(unsigned code) {
    return code < 4 ? code * 0.5 : (2 + code % 2) * (code < 6 ? 1 : 2);
}

constexpr double value_of_nibble(dtype values, unsigned code) {
    if (values == dtype::u8) return code;
    if (values == dtype::i8) return static_cast<int>(code ^ 8) - 8;
    const std::uint64_t sign = std::uint64_t{code >> 3} << 63;  // -ffast-math would lose a -0.0
    return __builtin_bit_cast(double,
                              sign | __builtin_bit_cast(std::uint64_t, float4_size(code % 8)));
}

// The format has no NaN. This is its -0, as in ONNX's test data.
inline constexpr unsigned float4_for_nan = 8;

// Saturates, and rounds to nearest even.
constexpr unsigned nibble_of_value(dtype values, double value) {
    if (values == dtype::u8) return value > 15 ? 15 : static_cast<unsigned>(value);
    if (values == dtype::i8)
        return value < -8 ? 8 : value > 7 ? 7 : static_cast<unsigned>(value + 16) % 16;
    const auto bits = __builtin_bit_cast(std::uint64_t, value);
    const std::uint64_t size = bits & (binary64::sign - 1);
    if (size > binary64::infinity) return float4_for_nan;
    unsigned code = 0;
    for (; code < 7; ++code) {
        const double tie = (float4_size(code) + float4_size(code + 1)) / 2;
        if (size + code % 2 <= __builtin_bit_cast(std::uint64_t, tie)) break;
    }
    return code | static_cast<unsigned>(bits >> 63) << 3;
}

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
