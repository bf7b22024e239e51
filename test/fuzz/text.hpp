// Texts for the parsers, and the properties that all parsers share.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <opslib/core.hpp>

#include "fuzz/input.hpp"

namespace opslib::fuzz {

using tokens = std::vector<std::string>;

inline constexpr std::string_view spaces[] = {" ", "\t", "\n", "\r", "\v", "\f", "\xc2\xa0"};

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

// The rest of the input as it is or, so that random bytes reach far too, as words of the language.
inline std::string take_text(input& in, std::span<const std::string_view> words) {
    std::string text;
    for (const bool raw = in.one_in(2); !in.empty();)
        if (raw)
            text += static_cast<char>(in.byte());
        else
            text += in.pick(words);
    subject = "text: '" + text + "'";
    return text;
}

// Runs of digits, "None", "..." and single characters, without the spaces between them.
inline tokens tokens_of(std::string_view text) {
    tokens found;
    while (!text.empty()) {
        const auto is_next = [&](std::string_view word) { return text.starts_with(word); };
        if (const auto* space = std::ranges::find_if(spaces, is_next); space != std::end(spaces)) {
            text.remove_prefix(space->size());
            continue;
        }
        std::size_t length = is_next("None") ? 4 : is_next("...") ? 3 : 1;
        while (is_digit(text[0]) && length < text.size() && is_digit(text[length])) ++length;
        found.emplace_back(text.substr(0, length));
        text.remove_prefix(length);
    }
    return found;
}

// Spaces between tokens change nothing, and a refusal points into the text.
template <class Parsed>
result<Parsed> parse_with_any_spacing(const std::string& text) {
    // Without a terminator, so that the sanitizer sees a read past the end.
    const std::vector<char> exact(text.begin(), text.end());
    const result<Parsed> parsed = Parsed::parse({exact.data(), exact.size()});

    std::string spaced;
    for (const std::string& token : tokens_of(text))
        spaced.append(spaces[spaced.size() % std::size(spaces)]).append(token).append(" ");
    const result<Parsed> again = Parsed::parse(spaced);
    require(parsed.has_value() == again.has_value(), "spacing does not decide what parses");
    if (parsed) {
        require(to_string(*parsed) == to_string(*again), "spacing does not change the meaning");
        return parsed;
    }

    require(parsed.error().code() == errc::invalid_argument, "bad text is an invalid argument");
    const std::string message = parsed.error().message();
    require(message.find('{') == std::string::npos, "the message is filled in");
    constexpr std::string_view place = "at character ";
    if (const std::size_t at = message.find(place); at != std::string::npos) {
        const std::size_t column = std::stoul(message.substr(at + place.size()));
        require(column >= 1 && column <= text.size() + 1, "the message points into the text");
    }
    return parsed;
}

}  // namespace opslib::fuzz
