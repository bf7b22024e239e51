/// Storage types for floating-point numbers of 16 bits.
///
/// Each is built from a `float`, a `double` or an integer, rounding to nearest even, and converts
/// to `float`, in which arithmetic and comparisons are done. `std::bit_cast` gives the bits.
#pragma once

#include <bit>

#include <opslib/numeric/short_float.hpp>

namespace opslib {

/// IEEE 754 binary16: 5 bits of exponent and 10 of fraction.
using half = detail::short_float<5>;

/// The upper half of a `float`: 8 bits of exponent and 7 of fraction.
using bfloat16 = detail::short_float<8>;

}  // namespace opslib
