// `to_string` and `operator<<`, for every type with a specialisation of `detail::printer`.
#pragma once

#include <iosfwd>

#include <opslib/core/shape.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

// Specialisations have `static std::string text(const T&)`. Overloads would also take whatever
// converts to T, and any string converts to a shape.
template <class T>
struct printer {};

template <class T>
concept printable = requires(const T& value) { printer<T>::text(value); };

// Also because GCC 12 at -O3 warns wrongly about a literal plus a temporary string.
OPSLIB_NOINLINE OPSLIB_TEXT inline std::string spliced(
    std::initializer_list<std::string_view> parts) {
    std::string text;
    for (const std::string_view part : parts) text.append(part);
    return text;
}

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

// "(1, 2, 3, and 4 more)".
template <class List, class Text>
OPSLIB_TEXT std::string text_of_list(const List& list, std::size_t shown, std::size_t size,
                                     Text text_of) {
    std::string text = "(";
    for (std::size_t i = 0; i < shown; ++i)
        text.append(i == 0 ? "" : ", ").append(text_of(list[i]));
    if (shown < size) text += spliced({", and ", std::to_string(size - shown), " more"});
    return text + ")";
}

// Only the first few entries of a `held_list` are shown.
template <class List, class Text>
std::string text_of_held(const List& list, Text text_of) {
    constexpr std::size_t most = 8;
    const std::size_t shown = !list.is_whole() ? 0 : list.size() < most ? list.size() : most;
    return text_of_list(list, shown, list.size(), text_of);
}

inline std::string text_of_extent(index_t extent) {
    return extent == unknown ? "?" : std::to_string(extent);
}

// "(2, 3, ?)". A list that was too long says how many entries it dropped.
template <class List>
    requires std::derived_from<List, integer_list<List>>
struct printer<List> {
    static std::string text(const List& numbers) {
        return text_of_list(numbers, numbers.size(), given_size(numbers), [](index_t number) {
            return std::same_as<List, shape> ? text_of_extent(number) : std::to_string(number);
        });
    }
};

template <>
struct printer<status> {
    static std::string text(const status& outcome) { return outcome.message(); }
};

template <>
struct printer<errc> {
    static std::string text(errc code) {
        switch (code) {
            case errc::ok: return "ok";
            case errc::invalid_argument: return "invalid_argument";
            case errc::shape_mismatch: return "shape_mismatch";
            case errc::out_of_range: return "out_of_range";
            case errc::not_known: return "not_known";
            case errc::buffer_too_small: return "buffer_too_small";
            case errc::overflow: return "overflow";
            case errc::aliased_destination: return "aliased_destination";
            case errc::unsupported: return "unsupported";
            case errc::out_of_memory: return "out_of_memory";
            case errc::device_error: return "device_error";
        }
        return spliced({"errc(", std::to_string(static_cast<int>(code)), ")"});
    }
};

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
