// `a | b`.
#pragma once

#include <opslib/core/op.hpp>

namespace opslib {

class accumulate_op;
class into_op;

/// The op that `first | second` gives.
template <fusable_op First, fusable_op Second>
class chain : public detail::built_in_op<chain<First, Second>> {
    static_assert(!detail::writes_part<First> || std::same_as<Second, accumulate_op>,
                  "into_op must be the last op of its chain.");
    static_assert(!detail::accumulates<First> || std::same_as<Second, into_op>,
                  "accumulate_op must be the last op of its chain.");

public:
    /// Faults of the tensors are reported under the last op's name.
    static constexpr std::string_view name = Second::name;

    template <class In>
    using output_type = output_t<Second, output_t<First, In>>;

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
        const status mapped = detail::map_source(first_, view);
        return mapped ? detail::map_source(second_, view) : mapped;
    }
    OPSLIB_INLINE constexpr status map_destination(detail::window& view) const
        requires(detail::writes_part<First> || detail::writes_part<Second>)
    {
        if constexpr (detail::writes_part<First>)
            return detail::op_access::map_destination(first_, view);
        else
            return detail::op_access::map_destination(second_, view);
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

/// An op that does `first`, then `second`, in one pass and with no temporary tensor.
template <op First, op Second>
constexpr auto operator|(const First& first, const Second& second) {
    static_assert(fusable_op<First> && fusable_op<Second>,
                  "Only built-in ops and ops with expand() can be chained: run this op by itself.");
    return chain<First, Second>(first, second);
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
