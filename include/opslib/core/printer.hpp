// `to_string` and `operator<<`, for every type with a specialisation of `detail::printer`.
#pragma once

#include <iosfwd>
#include <string>

#include <opslib/core/config.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

// Specialisations have `static std::string text(const T&)`. Overloads would also take whatever
// converts to T, and any string converts to a shape.
template <class T>
struct printer {};

template <class T>
concept printable = requires(const T& value) { printer<T>::text(value); };

// The text of each item, with commas between.
template <class Items, class Text>
std::string joined(const Items& items, Text text_of) {
    std::string text;
    const char* separator = "";
    for (const auto& item : items) {
        text.append(separator).append(text_of(item));
        separator = ", ";
    }
    return text;
}

}  // namespace detail::inline OPSLIB_ISA

inline namespace OPSLIB_ISA {

/// Text for people to read: of a shape, strides, axes, status, errc, dtype, op, layout or plan.
template <detail::printable T>
std::string to_string(const T& value) {
    return detail::printer<T>::text(value);
}

/// Writes `to_string(value)`.
template <class Traits, detail::printable T>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const T& value) {
    return out << opslib::to_string(value).c_str();
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
