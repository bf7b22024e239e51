// The element types that have a number at run time, and the way from each to the other.
#pragma once

#include <complex>

#include <opslib/core/inline_list.hpp>
#include <opslib/core/printer.hpp>
#include <opslib/core/status.hpp>
#include <opslib/numeric/byte_float.hpp>
#include <opslib/numeric/formula.hpp>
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
    f8_e4m3fn = 17,
    f8_e4m3fnuz = 18,
    f8_e5m2 = 19,
    f8_e5m2fnuz = 20,
    f8_e8m0 = 24,
};

namespace detail::inline OPSLIB_ISA {

enum class type_family { none, signed_integer, unsigned_integer, floating, complex };

struct type_facts {
    const char* name = nullptr;
    type_family family = type_family::none;
    index_t digits = 0;  // the significant bits of a number, or of a complex number's parts
    index_t size = 0;    // filled in by `type_table`
};

constexpr status unlisted(dtype type) {
    return {errc::unsupported, "dtype: {} is not the number of a supported element type",
            static_cast<std::int32_t>(type)};
}

// The one list of element types. Gives `found(std::type_identity<T>{}, facts)` for the type T of a
// dtype.
template <class Outcome, class Found>
constexpr Outcome look_up(dtype type, Found found) {
    using std::type_identity;
    using enum type_family;
    switch (type) {
        case dtype::f32: return found(type_identity<float>{}, {"f32", floating, 24});
        case dtype::u8: return found(type_identity<std::uint8_t>{}, {"u8", unsigned_integer, 8});
        case dtype::i8: return found(type_identity<std::int8_t>{}, {"i8", signed_integer, 7});
        case dtype::u16:
            return found(type_identity<std::uint16_t>{}, {"u16", unsigned_integer, 16});
        case dtype::i16: return found(type_identity<std::int16_t>{}, {"i16", signed_integer, 15});
        case dtype::i32: return found(type_identity<std::int32_t>{}, {"i32", signed_integer, 31});
        case dtype::i64: return found(type_identity<std::int64_t>{}, {"i64", signed_integer, 63});
        case dtype::boolean: return found(type_identity<bool>{}, {"boolean", none, 1});
        case dtype::f16: return found(type_identity<short_float<5>>{}, {"f16", floating, 11});
        case dtype::f64: return found(type_identity<double>{}, {"f64", floating, 53});
        case dtype::u32:
            return found(type_identity<std::uint32_t>{}, {"u32", unsigned_integer, 32});
        case dtype::u64:
            return found(type_identity<std::uint64_t>{}, {"u64", unsigned_integer, 64});
        case dtype::c64: return found(type_identity<std::complex<float>>{}, {"c64", complex, 24});
        case dtype::c128:
            return found(type_identity<std::complex<double>>{}, {"c128", complex, 53});
        case dtype::bf16: return found(type_identity<short_float<8>>{}, {"bf16", floating, 8});
        case dtype::f8_e4m3fn:
            return found(type_identity<byte_float<4, 7>>{}, {"f8_e4m3fn", floating, 4});
        case dtype::f8_e4m3fnuz:
            return found(type_identity<byte_float<4, 8>>{}, {"f8_e4m3fnuz", floating, 4});
        case dtype::f8_e5m2:
            return found(type_identity<byte_float<5, 15>>{}, {"f8_e5m2", floating, 3});
        case dtype::f8_e5m2fnuz:
            return found(type_identity<byte_float<5, 16>>{}, {"f8_e5m2fnuz", floating, 3});
        case dtype::f8_e8m0:
            return found(type_identity<byte_float<8, 127>>{}, {"f8_e8m0", floating, 1});
    }
    return unlisted(type);
}

// Any element type that is not listed, and so can only be moved.
inline constexpr dtype opaque{};

constexpr type_set set_of(dtype type) { return type_set{1} << static_cast<int>(type); }

inline constexpr struct type_table {
    inline_list<dtype, 32> all;
    type_facts by_number[32];

    // Looks further than there is room, so that a number too large for a `type_set` is an error.
    constexpr type_table() {
        for (int i = 0; i < 64; ++i)
            (void)look_up<status>(dtype{i}, [&]<class T>(std::type_identity<T>, type_facts facts) {
                all.push_back(dtype{i});
                by_number[i] = {facts.name, facts.family, facts.digits, sizeof(T)};
                return status();
            });
    }
} dtypes;

constexpr bool is_listed(dtype type) {
    const auto number = static_cast<std::uint32_t>(type);
    return number < std::size(dtypes.by_number) && dtypes.by_number[number].size != 0;
}

// These take a listed dtype or `opaque`.
constexpr const type_facts& facts_of(dtype type) {
    return dtypes.by_number[static_cast<int>(type)];
}
constexpr const char* text_of(dtype type) {
    return type == opaque ? "opaque" : facts_of(type).name;
}
constexpr index_t size_of(dtype type) { return facts_of(type).size; }
constexpr index_t digits_of(dtype type) { return facts_of(type).digits; }
constexpr bool is_number(dtype type) { return facts_of(type).family != type_family::none; }
constexpr bool is_complex(dtype type) { return facts_of(type).family == type_family::complex; }
constexpr bool is_floating(dtype type) { return facts_of(type).family == type_family::floating; }
constexpr bool is_unsigned(dtype type) {
    return facts_of(type).family == type_family::unsigned_integer;
}
constexpr bool is_integer(dtype type) {
    return is_unsigned(type) || facts_of(type).family == type_family::signed_integer;
}

constexpr bool is_float8(dtype type) { return is_floating(type) && size_of(type) == 1; }
// The four that tensors are quantised to. The fifth is for scales.
constexpr bool is_signed_float8(dtype type) { return is_float8(type) && type != dtype::f8_e8m0; }
constexpr bool is_quantized(dtype type) { return is_integer(type) || is_signed_float8(type); }

// Of an 8-bit float.
constexpr float8_format format_of(dtype type) {
    return type == dtype::f8_e4m3fn     ? float8_format_with<4, 7>
           : type == dtype::f8_e4m3fnuz ? float8_format_with<4, 8>
           : type == dtype::f8_e5m2     ? float8_format_with<5, 15>
           : type == dtype::f8_e5m2fnuz ? float8_format_with<5, 16>
                                        : float8_format_with<8, 127>;
}

// Whether the sign bit alone, of a number or of a part of one, is a zero.
constexpr bool has_minus_zero(dtype type) {
    return is_float8(type) ? format_of(type).has_minus_zero()
                           : is_floating(type) || is_complex(type);
}

// The bytes of a number, or of each part of a complex one.
constexpr index_t part_size_of(dtype type) { return size_of(type) / (is_complex(type) ? 2 : 1); }

// These two take 1, 2, 4 or 8 bytes.
constexpr dtype signed_type_of(index_t size) {
    return size == 1 ? dtype::i8 : size == 2 ? dtype::i16 : size == 4 ? dtype::i32 : dtype::i64;
}
constexpr dtype unsigned_type_of(index_t size) {
    return size == 1 ? dtype::u8 : size == 2 ? dtype::u16 : size == 4 ? dtype::u32 : dtype::u64;
}

inline std::string text_of_any(dtype type) {
    if (is_listed(type)) return text_of(type);
    return spliced({"dtype(", std::to_string(static_cast<int>(type)), ")"});
}

struct other_type {
    template <class U>
    constexpr other_type(std::type_identity<U>) {}
};

// For `look_up`: succeeds on the row of `T`. A generic lambda would compile once for each row.
template <class T>
struct is_row_of {
    constexpr status operator()(std::type_identity<T>, type_facts) const { return {}; }
    constexpr status operator()(other_type, type_facts) const { return unlisted(opaque); }
};

template <class T>
constexpr dtype find_dtype() {
#if defined(__FLT16_MAX__) && (defined(__clang__) || __GNUC__ >= 13 || defined(__SSE2__))
    if (std::same_as<T, _Float16>) return dtype::f16;  // also std::float16_t
#endif
#if defined(__STDCPP_BFLOAT16_T__)
    if (std::same_as<T, decltype(0.0bf16)>) return dtype::bf16;
#endif
    for (const dtype type : dtypes.all) {
        if constexpr (whole_number<T>) {  // `long long` is as good as `long`
            if (is_integer(type) && size_of(type) == sizeof(T) &&
                is_unsigned(type) == std::is_unsigned_v<T>)
                return type;
        } else if (look_up<status>(type, is_row_of<T>{})) {
            return type;
        }
    }
    return opaque;
}

template <class T>
inline constexpr dtype dtype_of = find_dtype<T>();

template <class T>
concept numeric = is_number(dtype_of<T>);
template <class T>
concept complex_number = is_complex(dtype_of<T>);
template <class T>
concept floating_number = is_floating(dtype_of<T>);
template <class T>
concept float8_number = is_float8(dtype_of<T>);
template <class T>
concept integer_number = numeric<T> && whole_number<T>;

// Calls `found(std::type_identity<T>{})` for the type T of a dtype that is a number, but no 8-bit
// float: those go by their formats.
template <class Found>
constexpr void with_type(dtype type, Found found) {
    (void)look_up<status>(type, [&]<class T>(std::type_identity<T> element, type_facts) {
        if constexpr (numeric<T> && !float8_number<T>) found(element);
        return status();
    });
}

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
