// Truncating casts, casts of `bool` and byte swaps in plain C++, without the library's conversions.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <limits>
#include <vector>

#include <opslib/dtype.hpp>

namespace opslib::test::plain {

using bytes = std::vector<std::byte>;
using exact = long double;
static_assert(std::numeric_limits<exact>::digits >= 64);

inline bool is_complex(dtype type) { return type == dtype::c64 || type == dtype::c128; }
inline bool is_whole(dtype type) {
    return *visit_all(type, []<class T>(std::type_identity<T>) { return std::is_integral_v<T>; });
}

inline std::complex<exact> value_at(dtype type, const std::byte* place) {
    if (type == dtype::boolean) return *place == std::byte{0} ? 0 : 1;
    return *visit_all(type, [&]<class T>(std::type_identity<T>) -> std::complex<exact> {
        T element;
        std::memcpy(static_cast<void*>(&element), place, sizeof element);
        if constexpr (std::is_arithmetic_v<T>)
            return static_cast<exact>(element);
        else if constexpr (std::is_convertible_v<T, float>)
            return static_cast<float>(element);
        else
            return element;
    });
}

template <class T>
T truncated(std::complex<exact> value, bool wraps) {
    const exact x = value.real();
    if constexpr (std::is_same_v<T, bool>) {
        return x != 0 || value.imag() != 0;
    } else if constexpr (std::is_integral_v<T>) {
        if (wraps && x < 0) return static_cast<T>(static_cast<std::int64_t>(x));
        if (wraps) return static_cast<T>(static_cast<std::uint64_t>(x));
        if (std::isnan(x)) return 0;
        return static_cast<T>(
            std::clamp<exact>(x, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    } else {
        return T(static_cast<float>(x));
    }
}

/// The pairs of types that `cast` knows: to integers and `bool`, and from `bool`.
inline std::vector<std::pair<dtype, dtype>> pairs() {
    std::vector<std::pair<dtype, dtype>> known;
    for (const dtype from : detail::dtypes.all)
        for (const dtype to : detail::dtypes.all)
            if (from == dtype::boolean || to == dtype::boolean ||
                (!is_complex(from) && is_whole(to)))
                known.emplace_back(from, to);
    return known;
}

inline bytes cast(dtype from, dtype to, const bytes& src) {
    const std::size_t in_size = *dtype_size(from), count = src.size() / in_size;
    bytes dst(count * *dtype_size(to));
    const bool wraps = is_whole(from);
    visit_all(to, [&]<class T>(std::type_identity<T>) {
        for (std::size_t i = 0; i < count; ++i) {
            const T element = truncated<T>(value_at(from, &src[i * in_size]), wraps);
            std::memcpy(&dst[i * sizeof element], &element, sizeof element);
        }
    }).check();
    return dst;
}

inline bytes swapped(dtype type, bytes all) {
    const auto part = static_cast<std::ptrdiff_t>(*dtype_size(type)) / (is_complex(type) ? 2 : 1);
    for (auto first = all.begin(); first != all.end(); first += part)
        std::reverse(first, first + part);
    return all;
}

/// Adds an element for each bit that has only that one set, and a zero after each. Among them are
/// -0 and subnormals, in either part of a complex number.
inline bytes with_single_bits(dtype type, bytes values) {
    const std::size_t size = *dtype_size(type);
    for (std::size_t bit = 0; bit < 8 * size; ++bit) {
        values.resize(values.size() + 2 * size);
        values[values.size() - 2 * size + bit / 8] = std::byte{1} << bit % 8;
    }
    return values;
}

}  // namespace opslib::test::plain
