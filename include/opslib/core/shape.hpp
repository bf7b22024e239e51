// Lists with one integer per axis.
#pragma once

#include <initializer_list>

#include <opslib/core/inline_list.hpp>
#include <opslib/core/status.hpp>

namespace opslib {
namespace detail {

struct saturation;

namespace bases {

template <class Self, std::size_t Capacity = max_rank>
class integer_list : public inline_list<index_t, Capacity> {
public:
    OPSLIB_INLINE constexpr integer_list() {}  // NOLINT: `= default` would zero every entry
    OPSLIB_COPYABLE(integer_list);

    OPSLIB_INLINE constexpr integer_list(std::initializer_list<integer> numbers) {
        assign(numbers);
    }
    template <class R>
        requires(!std::is_base_of_v<integer_list, std::remove_cvref_t<R>> && integer_range<R>)
    OPSLIB_INLINE constexpr integer_list(R&& numbers) {
        assign(numbers);
    }

    OPSLIB_INLINE friend constexpr bool operator==(const Self& a, const Self& b) {
        if (given_size(a) != given_size(b)) return false;
        for (std::size_t i = 0; i < a.size(); ++i)
            if (a[i] != b[i]) return false;
        return true;
    }

private:
    template <class, std::size_t>
    friend class integer_list;
    friend struct detail::saturation;

    template <class Numbers>
    OPSLIB_INLINE constexpr void assign(Numbers& numbers) {
        std::size_t count = 0;
        for (const integer number : numbers) {
            if (count < Capacity) [[likely]]
                (*this)[count] = number.value;
            saturated_ |= number.saturated;
            ++count;
        }
        // Another list has already dropped what was too much, and only counts it.
        if constexpr (std::is_base_of_v<inline_list<index_t, Capacity>, Numbers>)
            count = given_size(numbers);
        if constexpr (requires { numbers.saturated_; }) saturated_ = numbers.saturated_;
        set_given_size(*this, count);
    }

    bool saturated_ = false;
};

}  // namespace bases
using bases::integer_list;

struct saturation {
    // Whether an entry stands for an unsigned value past `index_t`, and has not been changed since.
    template <class Self, std::size_t Capacity>
    OPSLIB_INLINE static constexpr bool is_in(const integer_list<Self, Capacity>& list) {
        for (std::size_t i = 0; list.saturated_ && i < list.size(); ++i)
            if (list[i] == max_index) return true;
        return false;
    }
};

// Inherited constructors cannot be forced inline, so each list spells its own.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define OPSLIB_INTEGER_LIST(type)                                                         \
    OPSLIB_INLINE constexpr type() : integer_list() {}                                    \
    OPSLIB_INLINE constexpr type(std::initializer_list<detail::integer> numbers)          \
        : integer_list(numbers) {}                                                        \
    template <class R>                                                                    \
        requires(!std::same_as<std::remove_cvref_t<R>, type> && detail::integer_range<R>) \
    OPSLIB_INLINE constexpr type(R&& numbers) : integer_list(numbers) {}                  \
    OPSLIB_COPYABLE(type)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace detail

/// The extents of a tensor in logical order, from braces or any range of integers.
/// `shape{}` is a scalar with one element.
class shape : public detail::integer_list<shape> {
public:
    OPSLIB_INTEGER_LIST(shape);

    OPSLIB_INLINE constexpr std::size_t rank() const { return size(); }

    /// The number of elements, or `unknown` if it is not known, not valid or too large.
    OPSLIB_INLINE constexpr index_t count() const {
        if (detail::given_size(*this) > max_rank) return unknown;
        index_t product = 1;
        bool known = true;
        bool empty = false;
        for (const index_t extent : *this) {
            if (extent < 0 && extent != unknown) return unknown;
            empty |= extent == 0;
            known = known && extent > 0 && detail::multiply(product, extent);
        }
        return empty ? 0 : known ? product : unknown;
    }
};

/// The distance in elements between neighbours along each axis.
class strides : public detail::integer_list<strides> {
public:
    OPSLIB_INTEGER_LIST(strides);
};

/// Axis numbers. Negative ones count from the end.
class axes : public detail::integer_list<axes> {
public:
    OPSLIB_INTEGER_LIST(axes);
};

namespace detail::inline OPSLIB_ISA {

// Accepts `unknown` extents.
constexpr status check_shape(const shape& extents) {
    if (given_size(extents) > max_rank)
        return {errc::invalid_argument, "the {text} has {} axes, but the most is {}",
                given_size(extents), max_rank};
    for (std::size_t axis = 0; axis < extents.size(); ++axis)
        if (extents[axis] < 0 && extents[axis] != unknown)
            return {errc::invalid_argument, "axis {} of the {text} has the negative extent {}",
                    axis, extents[axis]};
    if (saturation::is_in(extents))
        return {errc::overflow, "an extent of the {text} overflows a 64-bit index"};
    return {};
}

constexpr status extent_overflows(std::size_t axis) {
    return {errc::overflow, "the extent of axis {} overflows a 64-bit index", axis};
}

constexpr status check_known(const shape& out) {
    for (std::size_t axis = 0; axis < out.rank(); ++axis)
        if (out[axis] == unknown)
            return {errc::not_known, "the extent of axis {} of the result is not known", axis};
    return {};
}

// `name` is what the messages call the destination, and must never expire.
constexpr status check_same_shape(const shape& expected, const shape& destination,
                                  const char* name = "destination") {
    if (expected.rank() != destination.rank())
        return with_text(
            status(errc::shape_mismatch, "the result has {} axes, but the {text} has {}",
                   expected.rank(), destination.rank()),
            name);
    for (std::size_t axis = 0; axis < expected.rank(); ++axis) {
        if (expected[axis] == unknown) return check_known(expected);
        if (expected[axis] != destination[axis])
            return with_text(status(errc::shape_mismatch,
                                    "axis {} of the result has extent {}, but the {text}'s has {}",
                                    axis, expected[axis], destination[axis]),
                             name);
    }
    return {};
}

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
