// The text of lists of integers and of failures.
#pragma once

#include <opslib/core/printer.hpp>
#include <opslib/core/shape.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// "(2, 3, ?)". A list that was too long says how many entries it dropped.
template <class List>
    requires std::derived_from<List, integer_list<List>>
struct printer<List> {
    static std::string text(const List& numbers) {
        std::string text = "(";
        text += joined(numbers, [](index_t number) {
            return std::same_as<List, shape> && number == unknown ? "?" : std::to_string(number);
        });
        if (const std::size_t dropped = given_size(numbers) - numbers.size(); dropped != 0)
            text.append(", and ").append(std::to_string(dropped)).append(" more");
        return text + ")";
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
        return std::string("errc(").append(std::to_string(static_cast<int>(code))).append(")");
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
