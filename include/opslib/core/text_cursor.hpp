// Reading short texts that users type, in which spacing between tokens means nothing.
#pragma once

#include <string_view>

#include <opslib/core/index.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class text_cursor {
public:
    constexpr explicit text_cursor(std::string_view text) : text_(text) { skip_spaces(); }

    constexpr bool at_end() const { return position_ == text_.size(); }
    constexpr char peek() const { return at_end() ? '\0' : text_[position_]; }
    constexpr bool at_digit() const { return peek() >= '0' && peek() <= '9'; }

    // Counted from 1, for messages.
    constexpr std::size_t column() const { return position_ + 1; }

    constexpr char take() {
        const char taken = text_[position_++];
        skip_spaces();
        return taken;
    }

    constexpr bool take(std::string_view token) {
        if (!text_.substr(position_).starts_with(token)) return false;
        position_ += token.size();
        skip_spaces();
        return true;
    }

    // Reads a run of digits, saturating at the ends of `index_t`.
    constexpr index_t take_number(bool negative = false) {
        index_t number = 0;
        for (; at_digit(); ++position_)
            if (!multiply(number, 10) || !add(number, negative ? '0' - peek() : peek() - '0'))
                number = negative ? -max_index - 1 : max_index;
        skip_spaces();
        return number;
    }

private:
    constexpr void skip_spaces() {
        for (;; ++position_) {
            if (text_.substr(position_).starts_with("\xc2\xa0"))  // a no-break space in UTF-8
                ++position_;
            else if (peek() != ' ' && (peek() < '\t' || peek() > '\r'))
                return;
        }
    }

    std::string_view text_;
    std::size_t position_ = 0;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
