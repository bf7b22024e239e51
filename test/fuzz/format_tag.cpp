// blocked::parse and the places of elements, against a second reading of the tag notation.
#include <optional>

#include "fuzz/text.hpp"

namespace opslib::fuzz::format_tag {
namespace {

constexpr index_t largest = std::numeric_limits<index_t>::max();

constexpr std::string_view words[] = {"a",  "b",  "c",  "A",  "B",  "aBc", "AB",   "bA",
                                      "2a", "3a", "2b", "8b", "1b", "4c",  "0",    "1",
                                      " ",  "z",  "d",  "C",  "2a", "2b",  "32768"};

// Storage is a number in a mixed radix. Each digit belongs to an axis; a block's has a fixed size.
struct digit {
    std::size_t axis;
    index_t size;
};

struct reading {
    std::vector<std::size_t> order;
    std::vector<digit> blocks;
    std::string plain_text;  // without spaces and leading zeros
};

std::optional<std::size_t> axis_of(const std::string& token, char first_letter) {
    if (token.size() != 1 || token[0] < first_letter || token[0] > first_letter + 25) return {};
    return token[0] - first_letter;
}

std::optional<reading> read_tag(const std::string& text) {
    constexpr index_t most_in_blocks = index_t{1} << 30;
    const tokens all_tokens = tokens_of(text);
    auto token = all_tokens.begin();
    reading tag;
    std::vector<bool> capitals(26);
    for (; token != all_tokens.end() && !is_digit(token->front()); ++token) {
        const auto capital = axis_of(*token, 'A');
        const auto axis = capital ? capital : axis_of(*token, 'a');
        if (!axis) return {};
        capitals[*axis] = capital.has_value();
        tag.order.push_back(*axis);
        tag.plain_text += *token;
    }
    for (std::size_t axis = 0; axis < tag.order.size(); ++axis)
        if (std::ranges::count(tag.order, axis) != 1) return {};

    std::vector<bool> with_blocks(26);
    for (index_t elements = 1; token != all_tokens.end(); token += 2) {
        if (!is_digit(token->front()) || token + 1 == all_tokens.end()) return {};
        const index_t size = std::strtoll(token->c_str(), nullptr, 10);
        const auto axis = axis_of(token[1], 'a');
        if (!axis || size == 0 || size > most_in_blocks / elements) return {};
        elements *= size;
        with_blocks[*axis] = true;
        tag.blocks.push_back({*axis, size});
        tag.plain_text += std::to_string(size) + token[1];
    }
    if (tag.order.empty() || tag.blocks.size() > 12 || capitals != with_blocks) return {};
    return tag;
}

// Outermost first.
std::vector<digit> digits_of(const reading& tag, const shape& extents) {
    std::vector<digit> digits;
    for (const std::size_t axis : tag.order) {
        index_t size = extents[axis];
        for (const digit& block : tag.blocks)
            if (block.axis == axis) size = size / block.size + (size % block.size != 0);
        digits.push_back({axis, size});
    }
    digits.insert(digits.end(), tag.blocks.begin(), tag.blocks.end());
    return digits;
}

index_t storage_of(const std::vector<digit>& digits) {
    if (std::ranges::count(digits, 0, &digit::size) > 0) return 0;
    index_t product = 1;
    for (const digit& next : digits) {
        if (next.size > largest / product) return unknown;
        product *= next.size;
    }
    return product;
}

// The index that the digits of an offset spell must be placed at that offset.
void check_offset(const detail::geometry& placed, const std::vector<digit>& digits,
                  index_t offset) {
    std::vector<index_t> index(placed.axes.size(), 0);
    std::vector<index_t> weight(placed.axes.size(), 1);
    index_t rest = offset;
    for (auto next = digits.rbegin(); next != digits.rend(); rest /= next++->size) {
        index[next->axis] += rest % next->size * weight[next->axis];
        weight[next->axis] *= next->size;
    }
    index_t found = 0;
    for (std::size_t axis = 0; axis < index.size(); ++axis)
        found += placed.offset(axis, index[axis]);
    require(found == offset, "each element lies where the tag says");
}

void check_places(const blocked& layout, const reading& tag, const shape& extents) {
    subject += " on " + to_string(extents);
    const std::vector<digit> digits = digits_of(tag, extents);
    const index_t storage = storage_of(digits);
    require(view<char, blocked>(nullptr, extents, layout).storage_size() == storage,
            "storage holds whole blocks, or its size is refused");
    if (storage <= 0) return;
    detail::geometry placed;
    detail::place(layout, extents, placed).check();
    for (index_t offset = storage - 1; offset > 0; offset -= offset / 3 + 1)
        check_offset(placed, digits, offset);
}

}  // namespace

void check(input& in) {
    index_t sizes[3];
    for (index_t& size : sizes)
        size = in.pick<index_t>({3, 1, 2, 8, 17, 5, 0, index_t{1} << 31, largest});
    const std::string text = take_text(in, words);

    const result<blocked> parsed = parse_with_any_spacing<blocked>(text);
    const std::optional<reading> tag = read_tag(text);
    require(parsed.has_value() == tag.has_value(), "exactly the tag notation parses");
    if (!parsed) return;
    require(to_string(*parsed) == tag->plain_text, "a layout prints as its tag");
    const result<blocked> back = blocked::parse(tag->plain_text);
    require(back && *back == *parsed, "what is printed reads back");

    shape extents;
    for (std::size_t axis = 0; axis < tag->order.size(); ++axis)
        extents.push_back(sizes[axis % std::size(sizes)]);
    check_places(*parsed, *tag, extents);
    extents.push_back(1);
    require(view<char, blocked>(nullptr, extents, *parsed).storage_size() == unknown,
            "a shape of another rank is refused");
}

}  // namespace opslib::fuzz::format_tag
