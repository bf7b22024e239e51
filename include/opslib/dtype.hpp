/// Element types that are known only at run time.
#pragma once

#include <opslib/core/printer.hpp>
#include <opslib/core/result.hpp>
#include <opslib/float8.hpp>
#include <opslib/half.hpp>
#include <opslib/numeric/element_types.hpp>

namespace opslib {

namespace detail::inline OPSLIB_ISA {

// What a visitor returns, with room for a failure.
template <class T>
struct fallible : std::type_identity<result<T>> {};
template <class T>
struct fallible<result<T>> : std::type_identity<result<T>> {};
template <>
struct fallible<status> : std::type_identity<status> {};
template <>
struct fallible<void> : std::type_identity<status> {};

template <bool WithFloat8, class Visitor>
constexpr auto visit_type(dtype type, Visitor& visitor) {
    using returned = std::remove_cvref_t<decltype(visitor(std::type_identity<float>{}))>;
    using outcome = typename fallible<returned>::type;
    return look_up<outcome>(type, [&](auto element, type_facts facts) -> outcome {
        if constexpr (!WithFloat8 && float8_number<typename decltype(element)::type>) {
            return with_text(
                {errc::unsupported, "visit: {text} is an 8-bit float, which only visit_all takes"},
                facts.name);
        } else {
            static_assert(std::same_as<std::remove_cvref_t<decltype(visitor(element))>, returned>,
                          "Make the visitor return the same type for every element type.");
            if constexpr (std::is_void_v<returned>) {
                visitor(element);
                return {};
            } else {
                return visitor(element);
            }
        }
    });
}

}  // namespace detail::inline OPSLIB_ISA

inline namespace OPSLIB_ISA {

/// Calls `visitor(std::type_identity<T>{})` with the C++ type T of `type`. The visitor returns one
/// type for all T. `void` or `status` gives a `status`; `R` or `result<R>` gives a `result<R>`.
/// The 8-bit floats are `unsupported`, and the visitor is not compiled for them.
template <class Visitor>
constexpr auto visit(dtype type, Visitor&& visitor) {
    return detail::visit_type<false>(type, visitor);
}

/// The same for every `dtype`, with the 8-bit floats.
template <class Visitor>
constexpr auto visit_all(dtype type, Visitor&& visitor) {
    return detail::visit_type<true>(type, visitor);
}

/// The bytes in one element.
constexpr result<std::size_t> dtype_size(dtype type) {
    if (!detail::is_listed(type)) return detail::unlisted(type);
    return detail::as_size(detail::size_of(type));
}

/// The enumerator's name, such as "f32".
constexpr result<std::string_view> dtype_name(dtype type) {
    if (!detail::is_listed(type)) return detail::unlisted(type);
    return std::string_view(detail::text_of(type));
}

}  // namespace OPSLIB_ISA

template <>
struct detail::printer<dtype> {
    static std::string text(dtype type) { return text_of_any(type); }
};

}  // namespace opslib
