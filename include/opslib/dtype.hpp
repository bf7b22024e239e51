/// Element types that are known only at run time.
#pragma once

#include <complex>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <opslib/core/result.hpp>
#include <opslib/half.hpp>
#include <opslib/print/printer.hpp>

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
            return found(type_identity<half>{}, "f16");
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
            return found(type_identity<bfloat16>{}, "bf16");
    }
    return status(errc::unsupported, "dtype: {} is not the number of a supported element type",
                  static_cast<std::int32_t>(type));
}

// What a visitor returns, with room for a failure.
template <class T>
struct fallible : std::type_identity<result<T>> {};
template <class T>
struct fallible<result<T>> : std::type_identity<result<T>> {};
template <>
struct fallible<status> : std::type_identity<status> {};
template <>
struct fallible<void> : std::type_identity<status> {};

}  // namespace detail::inline OPSLIB_ISA

inline namespace OPSLIB_ISA {

/// Calls `visitor(std::type_identity<T>{})` with the C++ type T of `type`. The visitor returns one
/// type for all T. `void` or `status` gives a `status`; `R` or `result<R>` gives a `result<R>`.
template <class Visitor>
constexpr auto visit(dtype type, Visitor&& visitor) {
    using returned = std::remove_cvref_t<decltype(visitor(std::type_identity<float>{}))>;
    using outcome = typename detail::fallible<returned>::type;
    return detail::look_up<outcome>(type, [&](auto element, const char*) -> outcome {
        static_assert(std::same_as<std::remove_cvref_t<decltype(visitor(element))>, returned>,
                      "Make the visitor return the same type for every element type.");
        if constexpr (std::is_void_v<returned>) {
            visitor(element);
            return {};
        } else {
            return visitor(element);
        }
    });
}

/// The bytes in one element.
constexpr result<std::size_t> dtype_size(dtype type) {
    return detail::look_up<result<std::size_t>>(
        type, []<class T>(std::type_identity<T>, const char*) { return sizeof(T); });
}

/// The enumerator's name, such as "f32".
constexpr result<std::string_view> dtype_name(dtype type) {
    return detail::look_up<result<std::string_view>>(
        type, [](auto, std::string_view name) { return name; });
}

}  // namespace OPSLIB_ISA

template <>
struct detail::printer<dtype> {
    static std::string text(dtype type) {
        if (const result<std::string_view> name = dtype_name(type)) return std::string(*name);
        return std::string("dtype(").append(std::to_string(static_cast<int>(type))).append(")");
    }
};

}  // namespace opslib
