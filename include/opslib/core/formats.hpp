// Layouts named by a oneDNN-style tag. A destination's padding is written as zero, and a source's
// padding never reaches the result.
#pragma once

#include <opslib/core/format_tag.hpp>
#include <opslib/core/layouts.hpp>
#include <opslib/core/result.hpp>

namespace opslib {
namespace detail {

template <std::size_t Size>
struct string_literal {
    char characters[Size] = {};

    OPSLIB_INLINE constexpr string_literal(const char (&text)[Size]) {
        for (std::size_t i = 0; i < Size; ++i) characters[i] = text[i];
    }
    OPSLIB_INLINE constexpr std::string_view text() const { return {characters, Size - 1}; }
};

template <string_literal Tag>
inline constexpr parsed_tag parsed_literal = parse_tag(Tag.text());

}  // namespace detail

/// The layout of a tag known at compile time, such as `format<"aBcd8b">`.
template <detail::string_literal Tag>
struct format {
private:
    using fault = detail::tag_fault;
    static constexpr fault found = detail::parsed_literal<Tag>.fault;

    static_assert(found != fault::no_axes,
                  "A format tag must start with axis letters, as \"abcd\".");
    static_assert(found != fault::repeated_axis, "An axis appears twice in this format tag.");
    static_assert(found != fault::missing_axis,
                  "An axis is missing from this format tag: use each letter from 'a' on, once.");
    static_assert(found != fault::malformed_block,
                  "After its axes, a format tag takes only blocks such as \"8b\".");
    static_assert(found != fault::bad_block_size,
                  "A block of this format tag is empty or too large.");
    static_assert(found != fault::too_many_blocks, "A format tag takes at most 12 blocks.");
    static_assert(found != fault::block_without_capital,
                  "Write an axis that has a block as a capital letter, as in \"aBcd8b\".");
    static_assert(found != fault::capital_without_block,
                  "An axis written as a capital letter needs a block, as in \"aBcd8b\".");
};

/// The layout of a tag known at run time.
class blocked {
public:
    template <detail::string_literal Tag>
    OPSLIB_INLINE constexpr blocked(format<Tag>) : tag_(detail::parsed_literal<Tag>.tag) {}

    /// Reads a tag such as "aBcd8b", or says what is wrong with it.
    OPSLIB_INLINE static constexpr result<blocked> parse(std::string_view tag) {
        const detail::parsed_tag parsed = detail::parse_tag(tag);
        if (parsed.fault != detail::tag_fault::none) return detail::status_of(parsed);
        return blocked(parsed.tag);
    }

    OPSLIB_INLINE friend bool operator==(const blocked&, const blocked&) = default;

private:
    friend detail::internals;

    OPSLIB_INLINE constexpr explicit blocked(const detail::format_tag& tag) : tag_(tag) {}
    OPSLIB_INLINE constexpr const detail::format_tag& inner() const { return tag_; }

    detail::format_tag tag_;
};

/// oneDNN's names. The logical order is N, C, (D,) H, W, or O, I, H, W for weights.
using nchw = format<"abcd">;
using nhwc = format<"acdb">;
using ncdhw = format<"abcde">;
using ndhwc = format<"acdeb">;
using nChw4c = format<"aBcd4b">;
using nChw8c = format<"aBcd8b">;
using nChw16c = format<"aBcd16b">;
using OIhw16i16o = format<"ABcd16b16a">;

/// clDNN's names. The logical order is batch, feature, y, x.
using bfyx = nchw;
using byxf = nhwc;
using yxfb = format<"cdba">;
using fyxb = format<"bcda">;
using b_fs_yx_fsv4 = nChw4c;
using b_fs_yx_fsv16 = nChw16c;
using b_fs_yx_fsv32 = format<"aBcd32b">;
using bs_fs_yx_bsv16_fsv16 = format<"ABcd16a16b">;

namespace detail::inline OPSLIB_ISA {

template <string_literal Tag>
inline constexpr index_t static_rank<format<Tag>> = parsed_literal<Tag>.tag.rank;

template <string_literal Tag>
inline constexpr bool has_strides<format<Tag>> = parsed_literal<Tag>.tag.block_count == 0;
template <>
inline constexpr bool has_strides<blocked> = false;

template <string_literal Tag>
constexpr status place(format<Tag>, const shape& extents, geometry& out) {
    return place(parsed_literal<Tag>.tag, extents, out);
}

constexpr status place(const blocked& layout, const shape& extents, geometry& out) {
    return place(internals::of(layout), extents, out);
}

// What `blocked::parse` reads back.
inline std::string text_of(const format_tag& tag) {
    std::uint32_t with_blocks = 0;
    std::string blocks;
    for (std::size_t i = 0; i < tag.block_count; ++i) {
        with_blocks |= 1U << tag.blocks[i].axis;
        blocks += std::to_string(tag.blocks[i].size);
        blocks += static_cast<char>('a' + tag.blocks[i].axis);
    }
    std::string letters;
    for (std::size_t i = 0; i < tag.rank; ++i)
        letters += static_cast<char>((with_blocks >> tag.order[i] & 1U ? 'A' : 'a') + tag.order[i]);
    return letters + blocks;
}

template <>
struct printer<blocked> {
    static std::string text(const blocked& layout) { return text_of(internals::of(layout)); }
};

template <string_literal Tag>
struct printer<format<Tag>> : printer<blocked> {};

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
