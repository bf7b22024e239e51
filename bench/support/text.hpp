// Reading what people type.
#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/problem.hpp"

namespace bench {

inline std::string in_quotes(std::string_view text) { return '\'' + std::string(text) + '\''; }

// Each with a space before it.
template <class Names>
std::string listed(const Names& names) {
    std::string list;
    for (const auto& name : names) list.append(" ").append(name);
    return list;
}

inline std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return lower;
}

inline std::string_view trimmed(std::string_view text) {
    // The last two are a no-break space and a byte order mark.
    for (const std::string_view blank : {" ", "\t", "\r", "\n", "\xc2\xa0", "\xef\xbb\xbf"}) {
        if (text.starts_with(blank)) return trimmed(text.substr(blank.size()));
        if (text.ends_with(blank)) return trimmed(text.substr(0, text.size() - blank.size()));
    }
    return text;
}

// Trimmed, and without one of the `pairs` of marks, such as "[]()", if it stands around all.
inline std::string_view unwrapped(std::string_view text, std::string_view pairs) {
    text = trimmed(text);
    for (; !pairs.empty() && text.size() > 1; pairs.remove_prefix(2))
        if (text.front() == pairs[0] && text.back() == pairs[1])
            return trimmed(text.substr(1, text.size() - 2));
    return text;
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
