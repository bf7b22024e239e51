// The OpenCL C of numeric/nibbles.hpp.
#pragma once

#include <string_view>

#include <opslib/core/config.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Each is named after the type of the values.
inline constexpr std::string_view nibble_source = R"CL(
INLINE uchar unpacked_uchar(uint code) { return code; }
INLINE char unpacked_char(uint code) { return (int)(code ^ 8) - 8; }
INLINE float unpacked_float(uint code) {
    const uint size = code & 7;
    return as_float((code & 8) << 28 | (size < 2 ? size * 0x3f000000u : (size + 252) << 22));
}

#define FLOAT4_CODE(x, is_negative)                                                        \
    ((x) != (x) ? 8 : (is_negative) << 3 |                                                 \
                      (fabs(x) > 0.25f) + (fabs(x) >= 0.75f) + (fabs(x) > 1.25f) +         \
                      (fabs(x) >= 1.75f) + (fabs(x) > 2.5f) + (fabs(x) >= 3.5f) + (fabs(x) > 5))

INLINE uint packed_uchar(uint x, uint mask) { return min(x & mask, 15u); }
INLINE uint packed_char(int x, uint mask) { return clamp(x, -8, 7) & 15; }
INLINE uint packed_float(float x, uint mask) { return FLOAT4_CODE(x, as_uint(x) >> 31); }
#ifdef NEEDS_DOUBLES
INLINE uint packed_double(double x, uint mask) { return FLOAT4_CODE(x, (uint)(as_ulong(x) >> 63)); }
#endif
)CL";

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
