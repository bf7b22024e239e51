// Reading einops' patterns, at compile time or at run time, and a sentence for each mistake in
// them.
#pragma once

#include <opslib/core/formats.hpp>
#include <opslib/core/window.hpp>

namespace opslib::detail {

// Only a pattern of `repeat` may add axes that are longer than 1.
enum class pattern_kind { rearrange, repeat };

enum class pattern_mistake {
    none,
    arrow,
    character,
    parentheses,
    nesting,
    number,
    bad_length,
    name,
    repeated,
    grouped_ellipsis,
    only_left,
    only_right,
    too_long,
};

// One axis of a tensor, or a bare ellipsis. A group without members is an axis of extent 1.
struct pattern_group {
    std::size_t first;  // of its members, which follow each other
    std::size_t size;
    bool is_ellipsis;
    std::size_t spelling;
};

// The names on the left are numbered in their order, the ellipsis among them. The new names of the
// right follow, and a number there is a name that is spelt in digits.
struct parsed_pattern {
    static constexpr std::size_t most = max_rank + 1;
    static constexpr std::size_t absent = most;

    pattern_kind kind = pattern_kind::rearrange;
    pattern_mistake mistake = pattern_mistake::none;
    std::size_t where = 0;  // the column of the mistake, or the name that is only on the left
    inline_list<pattern_group, most> left;
    inline_list<pattern_group, most> right;
    inline_list<std::size_t, most> names;        // where each is spelt
    inline_list<std::size_t, most> right_names;  // the members of the groups on the right
    std::size_t names_on_left = 0;
    std::size_t ellipsis = absent;
    bool splits = false;
    bool merges = false;
    char spellings[1024] = {};  // each ends in a zero, for messages

    OPSLIB_INLINE constexpr parsed_pattern() = default;
    OPSLIB_COPYABLE(parsed_pattern);

    OPSLIB_INLINE constexpr const char* spelling_of(std::size_t name) const {
        return spellings + names[name];
    }
    OPSLIB_INLINE constexpr std::size_t find(std::string_view word) const {
        for (std::size_t name = 0; name < names.size(); ++name) {
            // Not by `strlen`, in which GCC 12 misjudges the array and warns.
            const char* const spelt = spelling_of(name);
            std::size_t same = 0;
            while (same < word.size() && spelt[same] != 0 && word[same] == spelt[same]) ++same;
            if (same == word.size() && spelt[same] == 0) return name;
        }
        return absent;
    }
};

inline namespace OPSLIB_ISA {

// The length that a name of digits stands for; 0 for any other.
constexpr index_t number_spelt(const parsed_pattern& pattern, std::size_t name) {
    const char* const spelt = pattern.spelling_of(name);
    std::size_t digits = 0;
    while (spelt[digits] >= '0' && spelt[digits] <= '9') ++digits;
    return text_cursor({spelt, digits}).take_number();
}

class pattern_parser {
public:
    constexpr pattern_parser(pattern_kind kind, std::string_view text)
        : text_(text), cursor_(text) {
        pattern_.kind = kind;
    }

    constexpr parsed_pattern parse() {
        pattern_.mistake = read_sides();
        return pattern_;
    }

private:
    using enum pattern_mistake;

    constexpr pattern_mistake read_sides() {
        std::size_t arrows = 0;  // not with `find`, which is no constant under GCC's sanitizers
        for (std::size_t i = 0; i < text_.size(); ++i) arrows += text_.substr(i).starts_with("->");
        if (arrows != 1) return arrow;
        while (!cursor_.take("->"))
            if (const pattern_mistake found = read_group(pattern_.left); found != none)
                return found;
        on_right_ = true;
        pattern_.names_on_left = pattern_.names.size();
        while (!cursor_.at_end())
            if (const pattern_mistake found = read_group(pattern_.right); found != none)
                return found;
        for (pattern_.where = 0; pattern_.where < pattern_.names.size(); ++pattern_.where)
            if (!is_on_right(pattern_.where)) return only_left;
        return none;
    }

    constexpr bool is_on_right(std::size_t wanted) const {
        for (const std::size_t member : pattern_.right_names)
            if (member == wanted) return true;
        return false;
    }

    constexpr pattern_mistake read_group(inline_list<pattern_group, parsed_pattern::most>& side) {
        const auto& members = on_right_ ? pattern_.right_names : pattern_.names;
        pattern_group group{members.size(), 0, false, 0};
        const bool in_parentheses = cursor_.take("(");
        while (!in_parentheses || !cursor_.take(")")) {
            pattern_.where = cursor_.column();
            if (cursor_.peek() == '(') return nesting;
            if (cursor_.at_end() || cursor_.peek() == ')' || rest().starts_with("->"))
                return parentheses;
            const bool is_ellipsis = cursor_.take("...") || cursor_.take(unicode_ellipsis);
            if (is_ellipsis && in_parentheses && !on_right_) return grouped_ellipsis;
            const pattern_mistake found = is_ellipsis ? add_name("...") : read_word();
            if (found != none) return found;
            group.is_ellipsis = is_ellipsis && !in_parentheses;
            pattern_.merges |= is_ellipsis && in_parentheses;
            if (!in_parentheses) break;
        }
        group.size = members.size() - group.first;
        (on_right_ ? pattern_.merges : pattern_.splits) |= group.size > 1;
        if (!on_right_) spell_group(group);
        side.push_back(group);
        return given_size(side) > side.size() || given_size(members) > members.size() ||
                       given_size(pattern_.names) > pattern_.names.size() ||
                       spelt_ > sizeof pattern_.spellings
                   ? too_long
                   : none;
    }

    constexpr pattern_mistake read_word() {
        const std::string_view word = rest().substr(0, word_length());
        if (word.empty()) return character;
        const bool starts_with_digit = cursor_.at_digit();
        cursor_.take(word);
        text_cursor digits(word);
        const index_t length = digits.take_number();
        if (digits.at_end()) return word == "1" ? none : add_number(word, length);
        if (starts_with_digit || word.front() == '_' || word.back() == '_') return name;
        return add_name(word);
    }

    // Letters beyond ASCII are welcome.
    constexpr std::size_t word_length() const {
        std::string_view after = rest();
        for (; !after.empty(); after.remove_prefix(1)) {
            const auto c = static_cast<unsigned char>(after[0]);
            const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c >= 0x80;
            if (!letter && c != '_' && (c < '0' || c > '9')) break;
            if (text_cursor(after).column() != 1 || after.starts_with(unicode_ellipsis)) break;
        }
        return rest().size() - after.size();
    }

    constexpr bool may_add_axis() const {
        return on_right_ && pattern_.kind == pattern_kind::repeat;
    }

    constexpr pattern_mistake add_number(std::string_view word, index_t length) {
        if (!may_add_axis()) return number;
        return length == 0 || length == max_index ? bad_length : add_new_name(word);
    }

    constexpr pattern_mistake add_name(std::string_view word) {
        const std::size_t known = pattern_.find(word);
        if (known == parsed_pattern::absent)
            return !on_right_ || (may_add_axis() && word != "...") ? add_new_name(word)
                                                                   : only_right;
        if (!on_right_ || is_on_right(known)) return repeated;
        pattern_.right_names.push_back(known);
        return none;
    }

    constexpr pattern_mistake add_new_name(std::string_view word) {
        if (spelt_ + word.size() >= sizeof pattern_.spellings) return too_long;
        if (on_right_) pattern_.right_names.push_back(pattern_.names.size());
        if (word == "...") pattern_.ellipsis = pattern_.names.size();
        pattern_.names.push_back(spelt_);
        spell(word);
        ++spelt_;
        return none;
    }

    constexpr void spell_group(pattern_group& group) {
        group.spelling = group.size == 1 ? pattern_.names[group.first] : spelt_;
        if (group.size == 1) return;
        spell("(");
        for (std::size_t i = 0; i < group.size; ++i) {
            if (i != 0) spell(" ");
            spell(pattern_.spelling_of(group.first + i));
        }
        spell(")");
        ++spelt_;
    }

    constexpr void spell(std::string_view word) {
        for (const char c : word) {
            if (spelt_ < sizeof pattern_.spellings - 1) pattern_.spellings[spelt_] = c;
            ++spelt_;
        }
    }

    constexpr std::string_view rest() const { return text_.substr(cursor_.column() - 1); }

    static constexpr std::string_view unicode_ellipsis = "\xe2\x80\xa6";

    std::string_view text_;
    text_cursor cursor_;
    parsed_pattern pattern_;
    bool on_right_ = false;
    std::size_t spelt_ = 0;
};

inline status status_of(const parsed_pattern& pattern) {
    using enum pattern_mistake;
    const auto at_column = [&](const char* what) {
        return with_text(
            {errc::invalid_argument, "character {} of the pattern {text}", pattern.where}, what);
    };
    const bool repeats = pattern.kind == pattern_kind::repeat;
    switch (pattern.mistake) {
        case none: break;
        case arrow: return {errc::invalid_argument, "the pattern needs one -> between its sides"};
        case character: return at_column("starts no name, 1, parenthesis or ellipsis");
        case parentheses: return at_column("leaves the parentheses unbalanced");
        case nesting: return at_column("nests parentheses");
        case number:
            return at_column(repeats
                                 ? "starts a number other than 1 on the left: name the axis instead"
                                 : "starts a number other than 1: name the axis instead");
        case bad_length: return at_column("starts a length that is 0 or overflows a 64-bit index");
        case name: return at_column("starts a name that begins with no letter or ends in _");
        case repeated: return at_column("repeats a name, or the ellipsis, of its side");
        case grouped_ellipsis: return at_column("is an ellipsis in parentheses on the left");
        case only_left:
            return with_copied_text({errc::invalid_argument, "'{text}' is only on the left"},
                                    {pattern.spelling_of(pattern.where)});
        case only_right:
            return at_column(repeats ? "starts an ellipsis that is not on the left"
                                     : "starts a name, or an ellipsis, that is not on the left: "
                                       "only repeat adds axes");
        case too_long: return at_column("is past the most axes or letters");
    }
    return {};
}

template <string_literal Pattern, pattern_kind Kind>
inline constexpr parsed_pattern pattern_of = pattern_parser(Kind, Pattern.text()).parse();

template <string_literal Pattern, pattern_kind Kind>
constexpr bool explain_pattern() {
    using enum pattern_mistake;
    constexpr pattern_mistake found = pattern_of<Pattern, Kind>.mistake;
    constexpr bool repeats = Kind == pattern_kind::repeat;
    static_assert(found != arrow, "Write one -> between the two sides of this pattern.");
    static_assert(found != character,
                  "Write only names, 1, parentheses and ... on each side of this pattern.");
    static_assert(found != parentheses, "Balance the parentheses on each side of this pattern.");
    static_assert(found != nesting, "Flatten the nested parentheses of this pattern.");
    static_assert(
        found != number || repeats,
        "The only number in a rearrange pattern is 1: name the axis and give its length.");
    static_assert(
        found != number || !repeats,
        "The only number on the left of a repeat pattern is 1: name the axis and give its length.");
    static_assert(found != bad_length,
                  "Write a length that is positive and fits index_t in this pattern.");
    static_assert(found != name,
                  "Start the name of an axis with a letter, and do not end it with an underscore.");
    static_assert(found != repeated,
                  "Write each name, and the ellipsis, once on each side of this pattern.");
    static_assert(found != grouped_ellipsis,
                  "Take the ellipsis out of its parentheses on the left of this pattern.");
    static_assert(found != only_left,
                  "A name or the ellipsis is missing on the right of this pattern: a pattern drops "
                  "no axis.");
    static_assert(
        found != only_right || repeats,
        "A name or the ellipsis is missing on the left of this pattern: rearrange adds no "
        "axis but 1. For more, use repeat_op::from_einops.");
    static_assert(found != only_right || !repeats,
                  "Write the ellipsis on the left of this pattern too.");
    static_assert(found != too_long, "Shorten this pattern: it has too many axes or letters.");
    return true;
}

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
