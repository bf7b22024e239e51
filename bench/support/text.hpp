// Reading what people type.
#pragma once

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/problem.hpp"

namespace bench {

inline std::string in_quotes(std::string_view text) { return '\'' + std::string(text) + '\''; }

inline std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

// The trimmed pieces between separators, empty ones included.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (;;) {
        const std::size_t end = text.find(separator);
        pieces.push_back(trimmed(text.substr(0, end)));
        if (end == std::string_view::npos) return pieces;
        text.remove_prefix(end + 1);
    }
}

// Throws std::runtime_error, which names `what`, unless the text is an integer.
inline index_t parse_integer(std::string_view text, std::string_view what) {
    text = trimmed(text);
    index_t value = 0;
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (fault != std::errc{} || end != text.data() + text.size())
        throw std::runtime_error(std::string(what) + ": " + in_quotes(text) +
                                 " is not a 64-bit integer");
    return value;
}

}  // namespace bench
