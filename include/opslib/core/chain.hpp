// `a | b`.
#pragma once

#include <opslib/core/op.hpp>

namespace opslib {

class accumulate_op;
class into_op;

template <fusable_op First, fusable_op Second>
class chain;

namespace detail::inline OPSLIB_ISA {

template <class Op>
inline constexpr std::size_t steps_in = 1;
template <class First, class Second>
inline constexpr std::size_t steps_in<chain<First, Second>> = steps_in<First> + steps_in<Second>;

template <class Op>
concept is_chain = (steps_in<Op> > 1);

template <is_chain Op>
using first_t = std::remove_cvref_t<decltype(std::declval<Op>().first())>;
template <is_chain Op>
using second_t = std::remove_cvref_t<decltype(std::declval<Op>().second())>;

}  // namespace detail::inline OPSLIB_ISA

/// The op that `first | second` gives.
template <fusable_op First, fusable_op Second>
class chain : public detail::built_in_op<chain<First, Second>> {
    static_assert(!detail::writes_part<First> || std::same_as<Second, accumulate_op>,
                  "into_op must be the last op of its chain.");
    static_assert(!detail::accumulates<First> || std::same_as<Second, into_op>,
                  "accumulate_op must be the last op of its chain.");
    static_assert(!detail::is_dynamic<First>() && !detail::is_dynamic<Second>(),
                  "Join an any_op to other ops with |, which gives an any_op.");

public:
    /// Faults of the tensors are reported under the last op's name.
    static constexpr std::string_view name = Second::name;

    template <class In>
    using output_type = detail::marked_output_t<Second, detail::marked_output_t<First, In>>;

    OPSLIB_INLINE constexpr chain(const First& first, const Second& second)
        : first_(first), second_(second) {}
    OPSLIB_INLINE constexpr chain(const chain&) = default;
    OPSLIB_INLINE chain& operator=(const chain&) = default;
    OPSLIB_INLINE constexpr ~chain() = default;

    OPSLIB_INLINE constexpr const First& first() const { return first_; }
    OPSLIB_INLINE constexpr const Second& second() const { return second_; }

private:
    friend detail::op_access;

    using window_type =
        std::conditional_t<detail::is_linear<First>() && detail::is_linear<Second>(),
                           detail::window, detail::trace>;

    OPSLIB_INLINE std::string text() const {
        return detail::spliced({opslib::to_string(first_), " | ", opslib::to_string(second_)});
    }
    OPSLIB_INLINE constexpr status map_source(window_type& view) const {
        if (const status mapped = detail::map_source(first_, view); !mapped)
            return detail::after_steps(0, mapped);
        if (const status mapped = detail::map_source(second_, view); !mapped)
            return detail::after_steps(detail::steps_in<First>, mapped);
        return {};
    }
    OPSLIB_INLINE constexpr status map_destination(detail::window& view) const
        requires(detail::writes_part<First> || detail::writes_part<Second>)
    {
        if (const status mapped = detail::map_destination(first_, view); !mapped)
            return detail::after_steps(0, mapped);
        if (const status mapped = detail::map_destination(second_, view); !mapped)
            return detail::after_steps(detail::steps_in<First>, mapped);
        return {};
    }

    First first_;
    Second second_;
};

template <>
inline constexpr bool detail::accumulates<accumulate_op> = true;
template <class First, class Second>
inline constexpr bool detail::accumulates<chain<First, Second>> =
    detail::accumulates<First> || detail::accumulates<Second>;

inline namespace OPSLIB_ISA {

/// An op that does `first`, then `second`, in one pass, or in stages where that is faster. With an
/// `any_op` on either side it is an `any_op`.
template <op First, op Second>
constexpr auto operator|(const First& first, const Second& second) {
    static_assert(fusable_op<First> && fusable_op<Second>,
                  "Only built-in ops and ops with expand() can be chained: run this op by itself.");
    if constexpr (detail::is_dynamic<First>() || detail::is_dynamic<Second>()) {
        detail::dependent_t<any_op, First> both(first);
        both |= second;
        return both;
    } else {
        return chain<First, Second>(first, second);
    }
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
