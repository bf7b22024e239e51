// What a conversion is. It leaves out the element types themselves, which are slow to compile.
#pragma once

#include <cstdint>

namespace opslib {
enum class dtype : std::int32_t;
}

namespace opslib::detail {

// A set of element types, with a bit for each.
using type_set = std::uint32_t;
inline constexpr type_set all_types = ~type_set{0};

// Each result is then rounded to the output type.
enum class formula {
    cast,        // x
    affine,      // x * a + b
    quantize,    // round(x / a) + b
    dequantize,  // (x - b) * a
    accumulate,  // x * a + b * what the destination holds
    conjugate,
    truncate,  // x without its fraction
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
};

}  // namespace opslib::detail
