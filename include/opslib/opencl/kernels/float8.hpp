// The OpenCL C of the 8-bit floats, which follows numeric/byte_float.hpp. Each call names a format
// and a mode by constants, which the device's compiler folds.
#pragma once

#include <string>

#include <opslib/numeric/element_types.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Adding a power of two rounds to the subnormals of a format, and subtracting one scales them.
// Neither meets a subnormal float that matters, which a device could flush.
inline constexpr std::string_view float8_source = R"CL(
INLINE float from_float8(uchar code, uint fraction_bits, uint bias, uint largest, uint nan_code) {
    const uint size = code & 0x7fu;
    const uint normal = (size << (23 - fraction_bits)) + ((127 - bias) << 23);
    const uint subnormal = as_uint(as_float(normal + 0x800000u) - as_float((128 - bias) << 23));
    const bool is_infinite = nan_code != largest + 1 && size == largest + 1;
    const uint bits = is_infinite ? 0x7f800000u : size > largest || code == nan_code ? 0x7fc00000u
                      : size >> fraction_bits == 0 ? subnormal : normal;
    return as_float(bits | (uint)(code & 0x80) << 24);
}

INLINE uchar to_float8(float x, uint fraction_bits, uint bias, uint largest, uint nan_code,
                       uint saturates) {
    const uint size = as_uint(x) & 0x7fffffffu, dropped = 23 - fraction_bits;
    const uint shift = (128 - bias + dropped) << 23;
    const uint subnormal = as_uint(as_float(size) + as_float(shift)) - shift;
    const uint normal =
        (size - ((127 - bias) << 23) + (1u << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped;
    const uint code = size > 0x7f800000u ? nan_code : size < (128 - bias) << 23 ? subnormal
                      : min(normal, largest + 1 - saturates);
    return (uchar)(code == 0 && nan_code == 0x80 ? 0 : code | (as_uint(x) >> 24 & 0x80u));
}

INLINE float from_e8m0(uchar code) {
    return as_float((uint)code << 23 | (code == 0 || code == 0xff ? 0x400000u : 0));
}

// The least power is subnormal, and half as far from the next as the others are.
INLINE uchar to_e8m0(float x, uint saturates, uint carry) {
    const uint size = as_uint(x) & 0x7fffffffu;
    const uint within = clamp(size, 0x400000u, 0x7f000000u);
    const uint code = (within + min(within, 0x800000u) - 0x800000u + carry) >> 23;
    return (uchar)(size > 0x7f800000u || (!saturates && size != within) ? 0xffu : code);
}
)CL";

inline std::string further_arguments(std::initializer_list<int> numbers) {
    std::string text;
    for (const int each : numbers) text.append(", ").append(std::to_string(each));
    return text;
}

// What follows the value in a call of those functions, and nothing for any other type.
inline std::string format_arguments(dtype type) {
    if (!is_signed_float8(type)) return {};
    const float8_format format = format_of(type);
    return further_arguments({format.fraction_bits, format.bias, format.largest, format.nan});
}

inline std::string mode_arguments(dtype to, float8_mode mode) {
    if (to == dtype::f8_e8m0)
        return further_arguments({mode.saturate, static_cast<int>(carry_for(mode.rounding, 23))});
    return is_float8(to) ? further_arguments({mode.saturate}) : std::string();
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
