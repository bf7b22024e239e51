// What each conversion does to one element: the definition of right.
#pragma once

#include <opslib/numeric/formula.hpp>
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
    const auto [kind, from, to] = rule;
    if (!is_number(from) || !is_number(to) || is_complex(from) != is_complex(to)) return false;
    switch (kind) {
        case formula::quantize: return is_integer(to);
        case formula::dequantize: return is_integer(from) && is_floating(to);
        case formula::cast:
        case formula::affine:
        case formula::accumulate:
        case formula::conjugate: break;
    }
    return true;
}

// `To`, or `void` if the formula does not take a `From`.
template <formula Kind, class From, class To = From>
using converted_t = std::conditional_t<is_defined({Kind, dtype_of<From>, dtype_of<To>}), To, void>;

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
        case formula::quantize:  // these two take only real numbers
        case formula::dequantize: break;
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
        case formula::quantize: return static_cast<Work>(__builtin_nearbyint(value / a)) + b;
        case formula::dequantize: return (value - b) * a;
        case formula::accumulate: return value * a + b * nearest<Work>(held);
        case formula::cast:
        case formula::conjugate: break;
    }
    return x;
}

// `held` is the destination's element, which only `accumulate` reads. `from` may equal `to`.
OPSLIB_NOINLINE inline void convert_element(const conversion& rule, const coefficient_pair& pair,
                                            const std::byte* from, const std::byte* held,
                                            std::byte* to) {
    number x = load_number(rule.from, from);
    if (rule.kind != formula::cast) {
        const number y = rule.kind == formula::accumulate ? load_number(rule.to, held) : number();
        x = works_in_double(rule) ? evaluate<double>(rule, x, pair, y)
                                  : evaluate<float>(rule, x, pair, y);
    }
    store_number(rule.to, x, to);
}

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
