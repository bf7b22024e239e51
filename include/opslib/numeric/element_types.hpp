// The element types that have a number at run time, and the way from each to the other.
#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>

#include <opslib/core/status.hpp>
#include <opslib/numeric/short_float.hpp>

namespace opslib {

/// An element type. The numbers are those of ONNX's `TensorProto::DataType`, so a cast converts.
/// Every function here refuses a number that is not listed as `unsupported`.
enum class dtype : std::int32_t {
    f32 = 1,
    u8 = 2,
    i8 = 3,
    u16 = 4,
    i16 = 5,
    i32 = 6,
    i64 = 7,
    boolean = 9,
    f16 = 10,
    f64 = 11,
    u32 = 12,
    u64 = 13,
    c64 = 14,   ///< `std::complex<float>`
    c128 = 15,  ///< `std::complex<double>`
    bf16 = 16,
};

namespace detail::inline OPSLIB_ISA {

// Gives `found(std::type_identity<T>{}, name)` for the type T of a dtype.
template <class Outcome, class Found>
constexpr Outcome look_up(dtype type, Found found) {
    using std::type_identity;
    switch (type) {
        case dtype::f32:
            return found(type_identity<float>{}, "f32");
        case dtype::u8:
            return found(type_identity<std::uint8_t>{}, "u8");
        case dtype::i8:
            return found(type_identity<std::int8_t>{}, "i8");
        case dtype::u16:
            return found(type_identity<std::uint16_t>{}, "u16");
        case dtype::i16:
            return found(type_identity<std::int16_t>{}, "i16");
        case dtype::i32:
            return found(type_identity<std::int32_t>{}, "i32");
        case dtype::i64:
            return found(type_identity<std::int64_t>{}, "i64");
        case dtype::boolean:
            return found(type_identity<bool>{}, "boolean");
        case dtype::f16:
            return found(type_identity<short_float<5>>{}, "f16");
        case dtype::f64:
            return found(type_identity<double>{}, "f64");
        case dtype::u32:
            return found(type_identity<std::uint32_t>{}, "u32");
        case dtype::u64:
            return found(type_identity<std::uint64_t>{}, "u64");
        case dtype::c64:
            return found(type_identity<std::complex<float>>{}, "c64");
        case dtype::c128:
            return found(type_identity<std::complex<double>>{}, "c128");
        case dtype::bf16:
            return found(type_identity<short_float<8>>{}, "bf16");
    }
    return status(errc::unsupported, "dtype: {} is not the number of a supported element type",
                  static_cast<std::int32_t>(type));
}

// Any element type that is not a number, and so can only be moved.
inline constexpr dtype opaque{};

template <class T>
constexpr dtype find_dtype() {
    using enum dtype;
    if constexpr (whole_number<T>) {
        constexpr bool has_sign = std::is_signed_v<T>;
        if (sizeof(T) == 1) return has_sign ? i8 : u8;
        if (sizeof(T) == 2) return has_sign ? i16 : u16;
        if (sizeof(T) == 4) return has_sign ? i32 : u32;
        if (sizeof(T) == 8) return has_sign ? i64 : u64;
    }
#if defined(__FLT16_MAX__) && (defined(__clang__) || __GNUC__ >= 13 || defined(__SSE2__))
    if (std::same_as<T, _Float16>) return f16;  // also std::float16_t
#endif
#if defined(__STDCPP_BFLOAT16_T__)
    if (std::same_as<T, decltype(0.0bf16)>) return bf16;
#endif
    if (std::same_as<T, short_float<5>>) return f16;
    if (std::same_as<T, short_float<8>>) return bf16;
    if (std::same_as<T, float>) return f32;
    if (std::same_as<T, double>) return f64;
    if (std::same_as<T, std::complex<float>>) return c64;
    return std::same_as<T, std::complex<double>> ? c128 : opaque;
}

template <class T>
inline constexpr dtype dtype_of = find_dtype<T>();

constexpr bool is_complex(dtype type) { return type == dtype::c64 || type == dtype::c128; }
constexpr bool is_floating(dtype type) {
    return type == dtype::f16 || type == dtype::bf16 || type == dtype::f32 || type == dtype::f64;
}
constexpr bool is_integer(dtype type) { return !is_floating(type) && !is_complex(type); }
constexpr bool is_unsigned(dtype type) {
    return type == dtype::u8 || type == dtype::u16 || type == dtype::u32 || type == dtype::u64;
}

template <class T>
concept numeric = dtype_of<T> != opaque;
template <class T>
concept complex_number = is_complex(dtype_of<T>);
template <class T>
concept real_number = numeric<T> && !complex_number<T>;
template <class T>
concept floating_number = is_floating(dtype_of<T>);
template <class T>
concept integer_number = numeric<T> && whole_number<T>;

// A set of element types, with a bit for each.
using type_set = std::uint32_t;
constexpr type_set set_of(dtype type) { return type_set{1} << static_cast<int>(type); }

// Calls `found(std::type_identity<T>{})` for the type T of a dtype that is a number.
template <class Found>
constexpr void with_type(dtype type, Found found) {
    (void)look_up<status>(type, [&]<class T>(std::type_identity<T> element, const char*) {
        if constexpr (numeric<T>) found(element);
        return status();
    });
}

constexpr index_t size_of(dtype type) {
    index_t size = 0;
    with_type(type, [&]<class T>(std::type_identity<T>) { size = sizeof(T); });
    return size;
}

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
