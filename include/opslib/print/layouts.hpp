// The text of layouts.
#pragma once

#include <opslib/core/formats.hpp>
#include <opslib/core/printer.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <>
struct printer<row_major> {
    static std::string text(row_major) { return "row_major"; }
};

template <>
struct printer<col_major> {
    static std::string text(col_major) { return "col_major"; }
};

template <std::same_as<strided> Layout>
struct printer<Layout> {
    static std::string text(const Layout& layout) {
        return std::string("strided").append(opslib::to_string(layout.strides()));
    }
};

template <index_t... Extents>
struct printer<fixed<Extents...>> {
    static std::string text(fixed<Extents...> layout) {
        return std::string("fixed").append(opslib::to_string(layout.extents));
    }
};

// The tag, which `blocked::parse` reads back.
template <>
struct printer<blocked> {
    static std::string text(const blocked& layout) {
        const format_tag& tag = internals::of(layout);
        std::uint32_t with_blocks = 0;
        std::string blocks;
        for (std::size_t i = 0; i < tag.block_count; ++i) {
            with_blocks |= 1U << tag.blocks[i].axis;
            blocks += std::to_string(tag.blocks[i].size);
            blocks += static_cast<char>('a' + tag.blocks[i].axis);
        }
        std::string letters;
        for (std::size_t i = 0; i < tag.rank; ++i)
            letters +=
                static_cast<char>((with_blocks >> tag.order[i] & 1U ? 'A' : 'a') + tag.order[i]);
        return letters + blocks;
    }
};

template <string_literal Tag>
struct printer<format<Tag>> : printer<blocked> {};

}  // namespace opslib::detail::inline OPSLIB_ISA
