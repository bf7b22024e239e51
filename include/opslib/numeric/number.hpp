// One number of any element type, held exactly, and the rules for rounding it to another.
#pragma once

#include <cstring>

#include <opslib/numeric/element_types.hpp>

namespace opslib::detail {

struct number {
    double real = 0;  // the nearest, for an integer that no double equals
    double imaginary = 0;
    bool is_integer = false;
    dtype type = opaque;     // that it came as
    std::uint64_t bits = 0;  // of an integer, extended by its sign

    OPSLIB_INLINE constexpr number() = default;

    template <class T>
        requires(dtype_of<T> != opaque)
    OPSLIB_INLINE constexpr number(T value) : is_integer(integer_number<T>), type(dtype_of<T>) {
        if constexpr (complex_number<T>) {
            real = value.real();
            imaginary = value.imag();
        } else {
            real = static_cast<double>(value);
        }
        if constexpr (integer_number<T>) bits = static_cast<std::uint64_t>(+value);
    }
};

inline namespace OPSLIB_ISA {

template <integer_number T>
T saturated(const number& value) {
    constexpr T least = std::numeric_limits<T>::min();
    constexpr T most = std::numeric_limits<T>::max();
    if (value.is_integer && value.real < 0)
        return static_cast<std::int64_t>(value.bits) < static_cast<std::int64_t>(least)
                   ? least
                   : static_cast<T>(value.bits);
    if (value.is_integer)
        return value.bits > static_cast<std::uint64_t>(most) ? most : static_cast<T>(value.bits);
    const double rounded = __builtin_nearbyint(value.real);
    if (rounded <= static_cast<double>(least)) return least;
    if (rounded >= static_cast<double>(most)) return most;
    return rounded > static_cast<double>(least) ? static_cast<T>(rounded) : T{0};  // 0 for NaN
}

// Rounds once, to nearest even. To an integer it also saturates, and NaN gives 0.
template <numeric T>
T nearest(const number& value) {
    if constexpr (complex_number<T>) {
        using part = typename T::value_type;
        return {nearest<part>(value), static_cast<part>(value.imaginary)};
    } else if constexpr (integer_number<T>) {
        return saturated<T>(value);
    } else {
        if (!value.is_integer) return static_cast<T>(value.real);
        return value.real < 0 ? static_cast<T>(static_cast<std::int64_t>(value.bits))
                              : static_cast<T>(value.bits);
    }
}

// Any byte but 0 is a true `boolean`.
OPSLIB_NOINLINE inline number load_number(dtype type, const std::byte* from) {
    if (type == dtype::boolean) return *from != std::byte{0};
    if (is_float8(type))
        return __builtin_bit_cast(
            double, widened_code<binary64>(format_of(type), static_cast<std::uint8_t>(*from)));
    number value;
    with_type(type, [&]<class T>(std::type_identity<T>) {
        T element;
        std::memcpy(static_cast<void*>(&element), from, sizeof element);
        value = element;
    });
    return value;
}

OPSLIB_NOINLINE inline void store_number(dtype type, const number& value, std::byte* to,
                                         float8_mode mode = {}) {
    if (is_float8(type)) {
        const std::uint64_t bits = !value.is_integer ? bits_to_narrow(value.real)
                                   : value.real < 0
                                       ? bits_to_narrow(static_cast<std::int64_t>(value.bits))
                                       : bits_to_narrow(value.bits);
        *to = std::byte{narrowed_code(format_of(type), bits, mode)};
    }
    if (type == dtype::boolean) *to = std::byte{value.real != 0 || value.imaginary != 0};
    with_type(type, [&]<class T>(std::type_identity<T>) {
        const T element = nearest<T>(value);
        std::memcpy(to, &element, sizeof element);
    });
}

// The bytes of the largest number.
inline constexpr std::size_t max_number_size = sizeof(std::complex<double>);

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
