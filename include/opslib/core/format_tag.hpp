// oneDNN's tag notation, such as "aBcd8b": axes from outermost to innermost, a capital for an axis
// with blocks, then the inner blocks from outermost to innermost.
#pragma once

#include <opslib/core/geometry.hpp>
#include <opslib/core/text_cursor.hpp>

namespace opslib::detail {

struct tag_block {
    std::uint8_t axis = 0;
    std::int32_t size = 0;

    OPSLIB_INLINE friend bool operator==(const tag_block&, const tag_block&) = default;
};

struct format_tag {
    std::uint8_t rank = 0;
    std::uint8_t block_count = 0;
    std::uint8_t order[26] = {};
    tag_block blocks[max_blocks] = {};

    OPSLIB_INLINE constexpr format_tag() = default;
    OPSLIB_INLINE friend bool operator==(const format_tag&, const format_tag&) = default;
};

inline namespace OPSLIB_ISA {

enum class tag_fault {
    none,
    no_axes,
    repeated_axis,
    missing_axis,
    malformed_block,
    bad_block_size,
    too_many_blocks,
    block_without_capital,
    capital_without_block,
};

struct parsed_tag {
    format_tag tag;
    tag_fault fault = tag_fault::none;
    std::size_t where = 0;  // the column or the axis at fault
};

constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

constexpr parsed_tag parse_tag(std::string_view text) {
    constexpr index_t max_block_elements = index_t{1} << 30;
    text_cursor in(text);
    format_tag tag;
    std::uint32_t seen = 0;
    std::uint32_t capitals = 0;
    while (is_lower(in.peek()) || is_upper(in.peek())) {
        const bool capital = is_upper(in.peek());
        const auto axis = static_cast<std::uint8_t>(in.take() - (capital ? 'A' : 'a'));
        if (seen >> axis & 1U) return {tag, tag_fault::repeated_axis, axis};
        seen |= 1U << axis;
        if (capital) capitals |= 1U << axis;
        tag.order[tag.rank++] = axis;
    }
    if (tag.rank == 0) return {tag, tag_fault::no_axes, in.column()};
    for (std::size_t axis = 0; axis < tag.rank; ++axis)
        if (!(seen >> axis & 1U)) return {tag, tag_fault::missing_axis, axis};

    std::uint32_t with_blocks = 0;
    for (index_t elements = 1; !in.at_end();) {
        const std::size_t column = in.column();
        if (!in.at_digit()) return {tag, tag_fault::malformed_block, column};
        const index_t size = in.take_number();
        if (!is_lower(in.peek())) return {tag, tag_fault::malformed_block, in.column()};
        const auto axis = static_cast<std::uint8_t>(in.take() - 'a');
        if (size == 0 || !multiply(elements, size) || elements > max_block_elements)
            return {tag, tag_fault::bad_block_size, column};
        if (!(capitals >> axis & 1U)) return {tag, tag_fault::block_without_capital, axis};
        if (tag.block_count == max_blocks) return {tag, tag_fault::too_many_blocks, column};
        with_blocks |= 1U << axis;
        tag.blocks[tag.block_count++] = {axis, static_cast<std::int32_t>(size)};
    }
    for (std::size_t axis = 0; axis < tag.rank; ++axis)
        if ((capitals & ~with_blocks) >> axis & 1U)
            return {tag, tag_fault::capital_without_block, axis};
    return {tag, tag_fault::none, 0};
}

constexpr status status_of(const parsed_tag& parsed) {
    constexpr const char* letters[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i",
                                       "j", "k", "l", "m", "n", "o", "p", "q", "r",
                                       "s", "t", "u", "v", "w", "x", "y", "z"};
    const auto at_column = [&](const char* pattern) {
        return status(errc::invalid_argument, pattern, parsed.where);
    };
    const auto at_axis = [&](const char* pattern) {
        return with_text(at_column(pattern), letters[parsed.where]);
    };
    switch (parsed.fault) {
        case tag_fault::none: break;
        case tag_fault::no_axes:
            return at_column("format tag: expected an axis letter at character {}");
        case tag_fault::repeated_axis:
            return at_axis("format tag: axis {} ('{text}') appears twice");
        case tag_fault::missing_axis:
            return at_axis("format tag: axis {} ('{text}') is missing; letters start from 'a'");
        case tag_fault::malformed_block:
            return at_column("format tag: expected a block such as '8b' at character {}");
        case tag_fault::bad_block_size:
            return at_column("format tag: the block at character {} is empty or too large");
        case tag_fault::too_many_blocks:
            return at_column("format tag: the block at character {} is one more than the most, 12");
        case tag_fault::block_without_capital:
            return at_axis("format tag: axis {} ('{text}') has a block but no capital letter");
        case tag_fault::capital_without_block:
            return at_axis("format tag: axis {} ('{text}') has a capital letter but no block");
    }
    return {};
}

constexpr status place(const format_tag& tag, const shape& extents, geometry& out) {
    if (!set_extents(extents, out)) return why_not_runnable(extents);
    if (tag.rank != extents.size())
        return {errc::invalid_argument, "the {text} has {} axes, but its layout has {}",
                extents.size(), tag.rank};
    index_t product = 1;
    for (std::size_t i = tag.block_count; i-- > 0;) {
        if (tag.blocks[i].size > 1)
            out.blocks.push_back({tag.blocks[i].axis, tag.blocks[i].size, product});
        product *= tag.blocks[i].size;
    }
    for (std::size_t i = tag.rank; i-- > 0;) {
        dimension& axis = out.axes[tag.order[i]];
        axis.stride = product;
        if (!multiply(product, divide_up(axis.extent, out.block_extent(tag.order[i]))) &&
            out.count != 0)
            return size_overflows(tag.order[i], axis.extent);
    }
    out.end = product;
    return {};
}

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
