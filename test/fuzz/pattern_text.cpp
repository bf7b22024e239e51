// any_op::rearrange and any_op::repeat on any text, with any lengths.
#include <algorithm>
#include <cctype>

#include <opslib/any.hpp>

#include "fuzz/text.hpp"

namespace opslib::fuzz::pattern_text {
namespace {

using lengths = std::vector<std::pair<std::string, index_t>>;

constexpr std::string_view unicode_ellipsis = "\xe2\x80\xa6";

// A status has no room for the last.
constexpr std::string_view names[] = {"a", "b", "c", "\xc3\xa9",
                                      "a_name_that_is_longer_than_what_a_status_can_hold"};

constexpr std::string_view words[] = {"a ", "b ",     "c ",     "(a b)", "(",
                                      ")",  "...",    "1 ",     "2",     " ->",
                                      "_",  names[3], names[4], " ",     unicode_ellipsis};

// Few texts are valid by chance, so this puts a side, and then its words from last to first.
std::string take_both_sides(input& in) {
    std::string left = in.one_in(3) ? "" : "... ";  // which suits any rank
    std::string right = left;
    for (index_t count = in.between(0, in.one_in(8) ? 40 : 3); count > 0; --count) {
        const std::string_view word = in.pick(words);
        left += word;
        right.insert(0, word == "(" ? ")" : word == ")" ? "(" : word);
    }
    return left + "->" + right;
}

// Names and numbers, "->", ellipses and single characters, with other spaces between them.
std::string respaced(std::string_view text) {
    std::string spaced;
    bool in_name = false;
    while (!text.empty()) {
        const auto is_next = [&](std::string_view word) { return text.starts_with(word); };
        const auto* const space = std::ranges::find_if(spaces, is_next);
        const bool is_space = space != std::end(spaces);
        const std::size_t length = is_space                                      ? space->size()
                                   : is_next("...") || is_next(unicode_ellipsis) ? 3
                                   : is_next("->")                               ? 2
                                                                                 : 1;
        const auto first = static_cast<unsigned char>(text[0]);
        const bool is_letter =
            length == 1 && (first >= 0x80 || first == '_' || std::isalnum(first));
        if (!is_space && !(is_letter && in_name))
            spaced += spaces[spaced.size() % std::size(spaces)];
        if (!is_space) spaced += text.substr(0, length);
        in_name = is_letter;
        text.remove_prefix(length);
    }
    return spaced;
}

// The texts are gone before the op is used, and the op before its refusal is.
result<shape> infer(bool repeats, const std::string& text, const lengths& given,
                    const shape& extents) {
    any_op operation;
    {
        // Without a terminator, so that the sanitizer sees a read past the end.
        const std::vector<char> exact(text.begin(), text.end());
        const std::string_view pattern(exact.data(), exact.size());
        operation = repeats ? any_op::repeat(pattern, lengths(given))
                            : any_op::rearrange(pattern, lengths(given));
    }
    require(to_string(operation).find(text) != std::string::npos, "an op prints its pattern");
    const result<shape> inferred = infer_shape(operation, extents);
    const std::string message = inferred ? "" : inferred.error().message();
    operation = {};
    require(inferred || inferred.error().message() == message, "a refusal outlives its op");
    return inferred;
}

void check_refusal(const status& refusal, const std::string& op_name, const std::string& text) {
    const std::string message = refusal.message();
    subject += "\n" + message;
    require(refusal.code() == errc::invalid_argument || refusal.code() == errc::overflow,
            "a bad pattern or length is an invalid argument, or overflows");
    require(message.starts_with(op_name + ": "), "the message names the op");
    require(message.find('{') == std::string::npos, "the message is filled in");
    std::size_t column = 1;
    std::sscanf(message.c_str() + op_name.size(), ": character %zu", &column);
    require(column >= 1 && column <= text.size() + 1, "the message points into the text");
}

}  // namespace

void check(input& in) {
    shape extents;
    for (index_t rank = in.one_in(16) ? in.between(0, max_rank) : in.between(1, 3); rank > 0;
         --rank)
        extents.push_back(in.one_in(16) ? in.pick<index_t>({0, unknown, index_t{1} << 40})
                                        : in.pick({6, 1, 2}));
    lengths given;
    for (index_t left = in.pick({0, 1, 0, 0, 1, 2}); left > 0; --left) {
        const std::string_view name = in.pick(names);
        given.emplace_back(name, in.pick<index_t>({2, 1, 2, 0, -1, unknown, index_t{1} << 62}));
    }
    std::string text = in.one_in(3) ? take_text(in, words) : take_both_sides(in);
    const bool repeats = in.one_in(3);
    if (repeats) text += in.pick(words);
    subject = "text: '" + text + "' on " + to_string(extents);
    for (const auto& [name, length] : given)
        subject += ", " + name + " = " + std::to_string(length);

    const result<shape> inferred = infer(repeats, text, given, extents);
    const result<shape> again = infer(repeats, respaced(text), given, extents);
    require(inferred.has_value() == again.has_value(), "spacing does not decide what is valid");
    if (!inferred) {
        require(inferred.error().code() == again.error().code(), "spacing changes no refusal");
        return check_refusal(inferred.error(), repeats ? "repeat" : "rearrange", text);
    }
    require(*inferred == *again, "spacing does not change the meaning");
    if (!repeats &&
        std::ranges::count(extents, unknown) + std::ranges::count(*inferred, unknown) == 0)
        require(inferred->count() == extents.count(), "the number of elements stays");
}

}  // namespace opslib::fuzz::pattern_text
