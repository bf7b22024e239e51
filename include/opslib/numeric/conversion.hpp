// What each conversion does to one element: the definition of right.
#pragma once

#include <opslib/numeric/formula.hpp>
#include <opslib/numeric/nibbles.hpp>
#include <opslib/numeric/number.hpp>

namespace opslib::detail {

inline namespace OPSLIB_ISA {

// Six digits.
inline std::string text_of_number(coefficient value) {
    char text[48];
    if (value.imaginary == 0)
        std::snprintf(text, sizeof text, "%g", value.real);
    else
        std::snprintf(text, sizeof text, "%g%+gi", value.real, value.imaginary);
    return text;
}

// Whether a formula takes elements of one type to another. Each may be `opaque`.
constexpr bool is_defined(const conversion& rule) {
    const auto [kind, from, to, mode] = rule;
    if (from == opaque || to == opaque) return false;
    const bool has_bool = from == dtype::boolean || to == dtype::boolean;
    const bool are_alike = !has_bool && is_complex(from) == is_complex(to);
    switch (kind) {
        case formula::quantize: return are_alike && is_quantized(to);
        case formula::dequantize: return is_quantized(from) && is_floating(to) && !is_float8(to);
        case formula::cast:
        case formula::truncate: return has_bool || are_alike;
        case formula::unpack: return from == dtype::u8;
        case formula::pack: return are_alike;
        case formula::wrap: return is_unsigned(from) && is_unsigned(to);
        case formula::to_bool: return to == dtype::boolean;
        case formula::from_bool: return from == dtype::boolean;
        case formula::byteswap: return from == to;
        case formula::affine:
        case formula::accumulate:
        case formula::conjugate: break;
    }
    return are_alike;
}

constexpr bool works_on_nibbles(formula kind) {
    return kind == formula::unpack || kind == formula::pack;
}

// Of a `quantize` or a `dequantize`: the type that its zero points have too.
constexpr dtype quantized_type_of(const conversion& rule) {
    return rule.kind == formula::quantize ? rule.to : rule.from;
}

constexpr bool has_coefficients(formula kind) {
    return kind == formula::affine || kind == formula::quantize || kind == formula::dequantize ||
           kind == formula::accumulate || works_on_nibbles(kind);
}

constexpr bool works_on_bits(formula kind) {
    return kind == formula::wrap || kind == formula::to_bool || kind == formula::from_bool ||
           kind == formula::byteswap;
}

// The plainest conversion that gives the same bits as a defined one. Its integers may differ from
// the given ones in their signs. After this, a `cast` is among numbers, and `truncate` takes floats
// to integers.
constexpr conversion simplified(const conversion& rule) {
    const auto [kind, from, to, mode] = rule;
    if (kind != formula::cast && kind != formula::truncate) return rule;
    if (to == dtype::boolean) return {formula::to_bool, from, to};
    if (from == dtype::boolean) return {formula::from_bool, from, to};
    if (is_float8(to))
        return {formula::cast, from, to, to == dtype::f8_e8m0 ? mode : float8_mode{mode.saturate}};
    if (kind == formula::cast || !is_integer(to)) return {formula::cast, from, to};
    if (is_floating(from)) return rule;
    const index_t size = size_of(to);
    if (size < size_of(from))
        return {formula::wrap, unsigned_type_of(size_of(from)), unsigned_type_of(size)};
    if (size == size_of(from)) return {formula::cast, from, from};
    return {formula::cast, from, is_unsigned(from) ? to : signed_type_of(size)};
}

// Casts of `bool` take zero bits for false, so the type that has no zero meets it by way of `f32`.
constexpr bool goes_through_f32(const conversion& rule) {
    return (set_of(rule.from) | set_of(rule.to)) ==
           (set_of(dtype::boolean) | set_of(dtype::f8_e8m0));
}

// Of a simplified conversion.
constexpr bool changes_nothing(const conversion& rule) {
    return (rule.kind == formula::cast && rule.from == rule.to) ||
           (rule.kind == formula::conjugate && !is_complex(rule.from)) ||
           (rule.kind == formula::byteswap && size_of(rule.from) == 1);
}

// `To`, or `void` if the formula does not take a `From`.
template <formula Kind, class From, class To = From>
using converted_t =
    std::conditional_t<is_defined({Kind, dtype_of<unmarked_t<From>>, dtype_of<unmarked_t<To>>}),
                       unmarked_t<To>, void>;

constexpr bool needs_double(dtype type) { return digits_of(type) > digits_of(dtype::f32); }

// Whether the arithmetic is done in `double`, and not in `float`.
constexpr bool works_in_double(const conversion& rule) {
    return needs_double(rule.from) || needs_double(rule.to);
}

// The plain product, without the standard's rescue of infinities.
template <class Work>
std::complex<Work> times(const number& x, const coefficient& factor) {
    const auto value = nearest<std::complex<Work>>(x);
    const auto real = static_cast<Work>(factor.real);
    const auto imaginary = static_cast<Work>(factor.imaginary);
    // Volatile, or -ffast-math would regroup these sums with the caller's.
    const volatile Work parts[] = {value.real() * real - value.imag() * imaginary,
                                   value.imag() * real + value.real() * imaginary};
    return {parts[0], parts[1]};
}

template <class Work>
number evaluate_complex(formula kind, const number& x, const coefficient_pair& pair,
                        const number& held) {
    switch (kind) {
        case formula::affine:
            return times<Work>(x, pair.a) + std::complex<Work>(static_cast<Work>(pair.b.real),
                                                               static_cast<Work>(pair.b.imaginary));
        case formula::accumulate: return times<Work>(x, pair.a) + times<Work>(held, pair.b);
        case formula::conjugate: return std::complex<double>(x.real, -x.imaginary);
        case formula::cast:
        case formula::to_bool:
        case formula::byteswap:
        case formula::quantize:  // from here on, none takes complex numbers
        case formula::dequantize:
        case formula::truncate:
        case formula::unpack:
        case formula::pack:
        case formula::wrap:
        case formula::from_bool: break;
    }
    return x;
}

template <class Work>
number evaluate(const conversion& rule, const number& x, const coefficient_pair& pair,
                const number& held) {
    if (is_complex(rule.from)) return evaluate_complex<Work>(rule.kind, x, pair, held);
    const Work value = nearest<Work>(x);
    const auto a = static_cast<Work>(pair.a.real);
    const auto b = static_cast<Work>(pair.b.real);
    switch (rule.kind) {
        case formula::affine: return value * a + b;
        case formula::quantize:
            if (a == 0) return Work{0} + b;
            if (is_floating(rule.to)) return value / a + b;
            return static_cast<Work>(__builtin_nearbyint(value / a)) + b;
        case formula::unpack: return value_of_nibble(rule.to, x.bits >> static_cast<int>(a) & 15);
        case formula::pack:
            return nibble_of_value(rule.from,
                                   rule.from == dtype::u8
                                       ? static_cast<double>(x.bits & static_cast<unsigned>(b))
                                       : x.real)
                   << static_cast<int>(a);
        case formula::dequantize: return (value - b) * a;
        case formula::accumulate: return value * a + b * nearest<Work>(held);
        case formula::truncate: return __builtin_trunc(x.real);
        case formula::wrap: return x.bits & ~std::uint64_t{0} >> (64 - digits_of(rule.to));
        case formula::cast:
        case formula::conjugate:
        case formula::to_bool:
        case formula::from_bool:
        case formula::byteswap: break;
    }
    return x;
}

// `from` may equal `to`.
inline void swap_element(dtype type, const std::byte* from, std::byte* to) {
    std::byte given[max_number_size];
    std::memcpy(given, from, as_size(size_of(type)));
    const index_t part = part_size_of(type);
    for (index_t i = 0; i < size_of(type); ++i) to[i] = given[i - i % part + (part - 1 - i % part)];
}

// `held` is the destination's element, which only `accumulate` reads. `from` may equal `to`.
OPSLIB_NOINLINE inline void convert_element(const conversion& rule, const coefficient_pair& pair,
                                            const std::byte* from, const std::byte* held,
                                            std::byte* to) {
    if (rule.kind == formula::byteswap) return swap_element(rule.from, from, to);
    number x = load_number(rule.from, from);
    if (rule.kind != formula::cast) {
        const number y = rule.kind == formula::accumulate ? load_number(rule.to, held) : number();
        x = works_in_double(rule) ? evaluate<double>(rule, x, pair, y)
                                  : evaluate<float>(rule, x, pair, y);
    }
    store_number(rule.to, x, to, rule.mode);
}

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
