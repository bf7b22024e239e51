/// Storage types for ONNX's floating-point numbers of 8 bits.
///
/// Each is built from a `float`, a `double` or an integer, as ONNX's Cast does by default or as a
/// `float8_mode` says, and converts to `float`, in which arithmetic and comparisons are done.
/// `std::bit_cast` gives the bits.
#pragma once

#include <bit>

#include <opslib/numeric/byte_float.hpp>

namespace opslib {

/// 4 bits of exponent and 3 of fraction, up to 448. No infinities.
using float8_e4m3fn = detail::byte_float<4, 7>;

/// The same up to 240, with one NaN in the place of -0.
using float8_e4m3fnuz = detail::byte_float<4, 8>;

/// The upper half of a `half`: 5 bits of exponent and 2 of fraction, up to 57344.
using float8_e5m2 = detail::byte_float<5, 15>;

/// The same without infinities, and with one NaN in the place of -0.
using float8_e5m2fnuz = detail::byte_float<5, 16>;

/// The powers of two from 2^-127 to 2^127, and NaN. It has no zero, and ignores a number's sign.
using float8_e8m0 = detail::byte_float<8, 127>;

}  // namespace opslib
