// The index type and its arithmetic.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>  // has the concepts of <ranges>, without the views, which are slow to compile
#include <type_traits>

#include <opslib/core/internals.hpp>

namespace opslib {

/// Every extent, stride and offset.
using index_t = std::int64_t;

/// The most axes that a tensor can have.
inline constexpr std::size_t max_rank = 32;

/// An extent that is not known yet. Inference carries it through; running refuses it.
inline constexpr index_t unknown = std::numeric_limits<index_t>::min();

namespace detail {

inline constexpr index_t max_index = std::numeric_limits<index_t>::max();

template <class T>
concept whole_number = std::integral<T> && !std::same_as<T, bool>;

template <class R>
concept integer_range =
    std::ranges::input_range<R> && whole_number<std::remove_cv_t<std::ranges::range_value_t<R>>>;

// Lets one pair of braces mix integer types. Huge unsigned values saturate instead of wrapping,
// and are refused wherever that would change a result.
struct integer {
    index_t value;
    bool saturated = false;

    template <whole_number T>
    OPSLIB_INLINE constexpr integer(T number) : value(static_cast<index_t>(+number)) {
        if constexpr (std::is_unsigned_v<T> && sizeof(T) >= sizeof(index_t))
            saturated = number > T{max_index};
        if (saturated) value = max_index;
    }
};

inline namespace OPSLIB_ISA {

// Both return whether the result fits.
constexpr bool multiply(index_t& product, index_t factor) {
    return !__builtin_mul_overflow(product, factor, &product);
}
constexpr bool add(index_t& sum, index_t term) { return !__builtin_add_overflow(sum, term, &sum); }

constexpr index_t magnitude(index_t value) { return value < 0 ? -value : value; }

// For a dividend that is not negative and a positive divisor.
constexpr index_t divide_up(index_t dividend, index_t divisor) {
    return dividend == 0 ? 0 : (dividend - 1) / divisor + 1;
}
constexpr index_t round_up(index_t value, index_t unit) { return divide_up(value, unit) * unit; }
constexpr index_t round_down(index_t value, index_t unit) { return value / unit * unit; }

// Of a positive number and any other.
constexpr index_t common_divisor(index_t positive, index_t other) {
    while (other != 0) {
        const index_t rest = positive % other;
        positive = other;
        other = rest;
    }
    return magnitude(positive);
}

constexpr std::size_t as_size(index_t value) { return static_cast<std::size_t>(value); }
constexpr index_t as_index(std::size_t value) { return static_cast<index_t>(value); }

}  // namespace OPSLIB_ISA
}  // namespace detail
}  // namespace opslib
