// What a conversion is. It leaves out the element types themselves, which are slow to compile.
#pragma once

#include <cstdint>

#include <opslib/core/config.hpp>

namespace opslib {

enum class dtype : std::int32_t;

/// Which power of two a number becomes as a `float8_e8m0`. A tie for `nearest` goes up.
enum class e8m0_rounding : std::uint8_t { up, down, nearest };

/// How a number becomes an 8-bit float: the attributes `saturate` and `round_mode` of ONNX's Cast.
struct float8_mode {
    /// If not, what is out of range becomes NaN, or an infinity as a `float8_e5m2`.
    bool saturate = true;
    /// The other four types always round to nearest even.
    e8m0_rounding rounding = e8m0_rounding::up;

    OPSLIB_INLINE friend bool operator==(const float8_mode&, const float8_mode&) = default;
};

}  // namespace opslib

namespace opslib::detail {

// A set of element types, with a bit for each.
using type_set = std::uint32_t;
inline constexpr type_set all_types = ~type_set{0};

// Each result is then rounded to the output type.
enum class formula {
    cast,        // x
    affine,      // x * a + b
    quantize,    // round(x / a) + b, or x / a + b for a float; b if a is 0
    dequantize,  // (x - b) * a
    accumulate,  // x * a + b * what the destination holds
    conjugate,
    truncate,  // x without its fraction
    // These two go along an axis of the two nibbles of a byte. The type of the values tells their
    // format. The results of `pack` along that axis are joined by their bits.
    unpack,  // the value of the nibble that starts at bit a
    pack,    // the nibble nearest to x, at bit a; an unsigned x is first masked by b
    // These four need no arithmetic.
    wrap,       // the low bits of x, from an unsigned type to a narrower one
    to_bool,    // x != 0
    from_bool,  // 0 or 1
    byteswap,
};

struct coefficient {
    double real;
    double imaginary;
};

struct coefficient_pair {
    coefficient a;
    coefficient b;
};

struct conversion {
    formula kind;
    dtype from;
    dtype to;
    float8_mode mode = {};  // of a cast to an 8-bit float

    OPSLIB_INLINE void fields(auto& visit) { visit(kind, from, to, mode); }
};

}  // namespace opslib::detail
