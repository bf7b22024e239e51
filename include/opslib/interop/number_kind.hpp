// What, beside its size, tells one element type from another in other libraries.
#pragma once

#include <complex>
#include <type_traits>

#include <opslib/numeric/short_float.hpp>

namespace opslib::detail {

enum class number_kind { other, boolean, signed_integer, unsigned_integer, real, brain, complex };

template <class T>
inline constexpr number_kind kind_of =
    std::is_same_v<T, bool> ? number_kind::boolean
    : std::is_integral_v<T>
        ? (std::is_signed_v<T> ? number_kind::signed_integer : number_kind::unsigned_integer)
    : std::is_same_v<T, short_float<8>> ? number_kind::brain
    : std::is_same_v<T, short_float<5>> || std::is_same_v<T, float> || std::is_same_v<T, double>
        ? number_kind::real
    : std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>
        ? number_kind::complex
        : number_kind::other;

}  // namespace opslib::detail
