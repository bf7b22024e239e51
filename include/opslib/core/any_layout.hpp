// A layout that is chosen at run time.
#pragma once

#include <opslib/core/formats.hpp>

namespace opslib {
namespace detail {

struct chosen_layout {
    enum { row_major, col_major, strided, blocked } kind;
    opslib::strided steps{};
    format_tag tag;

    OPSLIB_INLINE constexpr explicit chosen_layout(decltype(kind) given) : kind(given) {}
    OPSLIB_COPYABLE(chosen_layout);

    OPSLIB_INLINE constexpr bool is_strided() const { return kind == strided; }
};

}  // namespace detail

/// Any of the layouts. Braces, or a range of integers, are strides.
class any_layout {
    using chosen = detail::chosen_layout;

public:
    OPSLIB_INLINE constexpr any_layout(row_major) : chosen_(chosen::row_major) {}
    template <index_t... Extents>
    OPSLIB_INLINE constexpr any_layout(fixed<Extents...>) : chosen_(chosen::row_major) {}
    OPSLIB_INLINE constexpr any_layout(col_major) : chosen_(chosen::col_major) {}

    OPSLIB_INLINE constexpr any_layout(const strided& steps) : chosen_(chosen::strided) {
        chosen_.steps = steps;
    }
    OPSLIB_INLINE constexpr any_layout(std::initializer_list<detail::integer> steps)
        : any_layout(strided(steps)) {}
    template <detail::integer_range R>
    OPSLIB_INLINE constexpr any_layout(R&& steps) : any_layout(strided(steps)) {}

    OPSLIB_INLINE constexpr any_layout(const blocked& tag) : chosen_(chosen::blocked) {
        chosen_.tag = detail::internals::of(tag);
    }
    template <detail::string_literal Tag>
    OPSLIB_INLINE constexpr any_layout(format<Tag> tag) : any_layout(blocked(tag)) {}

    OPSLIB_COPYABLE(any_layout);

private:
    friend detail::internals;

    OPSLIB_INLINE constexpr const chosen& inner() const { return chosen_; }

    chosen chosen_;
};

namespace detail::inline OPSLIB_ISA {

template <>
inline constexpr bool has_strides<any_layout> = false;

OPSLIB_NOINLINE constexpr status place(const any_layout& layout, const shape& extents,
                                       geometry& out) {
    const chosen_layout& chosen = internals::of(layout);
    switch (chosen.kind) {
        case chosen_layout::row_major: break;
        case chosen_layout::col_major: return place(col_major{}, extents, out);
        case chosen_layout::strided: return place(chosen.steps, extents, out);
        case chosen_layout::blocked: return place(chosen.tag, extents, out);
    }
    return place(row_major{}, extents, out);
}

template <std::same_as<any_layout> Layout>
struct printer<Layout> {
    static std::string text(const Layout& layout) {
        const auto& chosen = internals::of(layout);
        switch (chosen.kind) {
            case chosen_layout::row_major: break;
            case chosen_layout::col_major: return opslib::to_string(col_major{});
            case chosen_layout::strided: return opslib::to_string(chosen.steps);
            case chosen_layout::blocked: return text_of(chosen.tag);
        }
        return opslib::to_string(row_major{});
    }
};

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
