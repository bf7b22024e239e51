#pragma once

#include <opslib/ops/permute_op.hpp>
#include <opslib/ops/rearrange_pattern.hpp>
#include <opslib/ops/reshape_op.hpp>

namespace opslib {
namespace detail {

// Messages point at the name, so it must be a constant, which never expires.
struct axis_name {
    const char* text;

    consteval axis_name(const char* literal) : text(literal) {}
};

struct axis_length {
    axis_name name;
    integer length;
};

// The lengths that were given for a pattern's names.
struct named_lengths {
    index_t of[parsed_pattern::most] = {};
    std::uint64_t given = 0;
    status fault;

    OPSLIB_INLINE constexpr named_lengths() = default;
    OPSLIB_COPYABLE(named_lengths);

    OPSLIB_INLINE constexpr bool has(std::size_t name) const { return given >> name & 1U; }
};

inline namespace OPSLIB_ISA {

inline constexpr std::string_view rearrange_name = "rearrange";
inline constexpr std::string_view repeat_name = "repeat";

constexpr const std::string_view& op_name_of(const parsed_pattern& pattern) {
    return pattern.kind == pattern_kind::repeat ? repeat_name : rearrange_name;
}

// `{text}` is for the name.
constexpr status add_length(const parsed_pattern& pattern, std::string_view word, integer given,
                            named_lengths& lengths) {
    const std::size_t name = pattern.find(word);
    const index_t length = given.value;
    if (name == parsed_pattern::absent || name == pattern.ellipsis ||
        number_spelt(pattern, name) != 0)
        return {errc::invalid_argument, "a length is given for '{text}', which names no axis"};
    if (lengths.has(name)) return {errc::invalid_argument, "the length of '{text}' is given twice"};
    if (length < 0 && length != unknown)
        return {errc::invalid_argument, "'{text}' has the negative length {}", length};
    if (given.saturated)
        return {errc::invalid_argument, "the length of '{text}' overflows a 64-bit index"};
    lengths.of[name] = length;
    lengths.given |= std::uint64_t{1} << name;
    return {};
}

inline std::string text_of(std::string_view written, const parsed_pattern& pattern,
                           const named_lengths& lengths) {
    std::string text = spliced({op_name_of(pattern), "(\"", written, "\""});
    for (std::size_t name = 0; name < pattern.names.size(); ++name)
        if (lengths.has(name))
            text +=
                spliced({", ", pattern.spelling_of(name), " = ", text_of_extent(lengths.of[name])});
    return lengths.fault ? text + ")"
                         : spliced({text, ", invalid: ", lengths.fault.message(), ")"});
}

// Adds the lengths of the names that share an axis of the input. `{text}` is for the group.
constexpr status split_axis(const pattern_group& group, const named_lengths& lengths,
                            std::size_t axis, index_t extent, shape& split) {
    element_count product;
    std::size_t missing = 0;
    for (std::size_t name = group.first; name < group.first + group.size; ++name) {
        if (lengths.has(name))
            product.include(lengths.of[name]);
        else
            ++missing;
    }
    if (missing > 1)
        return {errc::invalid_argument,
                "{} names in {text} have no length, but only one can be worked out", missing};
    if (product.overflows())
        return {errc::overflow, "the lengths in {text} overflow a 64-bit index"};
    const index_t given = product.value();
    const bool known = extent != unknown && given != unknown;
    if (missing == 0 && known && extent != given)
        return {errc::invalid_argument, "axis {} has extent {}, but {text} has length {}", axis,
                extent, given};
    if (missing == 1 && given == 0)
        return {errc::invalid_argument,
                "the missing length in {text} could be anything beside a length of 0"};
    if (missing == 1 && known && extent % given != 0)
        return {errc::invalid_argument,
                "axis {} has extent {}, which {text} cannot split: it is not a multiple of {}",
                axis, extent, given};
    for (std::size_t name = group.first; name < group.first + group.size; ++name)
        split.push_back(lengths.has(name) ? lengths.of[name] : known ? extent / given : unknown);
    return {};
}

// A rearrangement of one shape: split its axes, add the new ones, permute them, and merge them.
class rearrangement {
public:
    constexpr explicit rearrangement(const parsed_pattern& pattern) : pattern_(pattern) {}

    // A pattern that neither splits nor merges needs only a window.
    template <class Window>
    constexpr status apply(const named_lengths& lengths, Window& view) {
        status outcome = lengths.fault;
        if (outcome) outcome = read_left(lengths, view);
        if (outcome) outcome = read_new_names(lengths);
        if (outcome) outcome = read_right();
        if (!outcome) return outcome;
        if (!pattern_.splits) drop_units(view);
        if constexpr (std::same_as<Window, trace>)
            if (pattern_.splits) outcome = reshape_trace(split_, false, view);
        for (std::size_t axis = split_.size(); axis < named_.size(); ++axis)
            view.axes.push_back({named_[axis], 1, no_axis});
        if (outcome) outcome = permute_window(order_, view);
        if (outcome && !pattern_.merges) add_unit_axes(added_, view);
        if constexpr (std::same_as<Window, trace>)
            if (outcome && pattern_.merges) outcome = reshape_trace(out_, false, view);
        return outcome;
    }

private:
    constexpr status read_left(const named_lengths& lengths, const window& view) {
        const bool open = pattern_.ellipsis != parsed_pattern::absent;
        const std::size_t spelt = pattern_.left.size() - (open ? 1 : 0);
        if (open ? view.axes.size() < spelt : view.axes.size() != spelt)
            return with_text(status(errc::invalid_argument,
                                    "the pattern takes {} axes{text}, but the tensor has {}", spelt,
                                    view.axes.size()),
                             open ? " or more" : "");
        elided_ = view.axes.size() - spelt;
        std::size_t axis = 0;
        for (const pattern_group& group : pattern_.left) {
            if (group.is_ellipsis) {
                for (std::size_t i = 0; i < elided_; ++i)
                    split_.push_back(view.axes[axis++].extent);
                continue;
            }
            if (const status fits =
                    split_axis(group, lengths, axis, view.axes[axis].extent, split_);
                !fits)
                return with_text(fits, pattern_.spellings + group.spelling);
            dropped_ |= axis_set{group.size == 0} << axis++;
        }
        return with_text(check_shape(split_), "split tensor");
    }

    constexpr status read_new_names(const named_lengths& lengths) {
        named_ = split_;
        for (std::size_t name = pattern_.names_on_left; name < pattern_.names.size(); ++name) {
            const index_t number = number_spelt(pattern_, name);
            if (number == 0 && !lengths.has(name))
                return with_text(
                    {errc::invalid_argument, "'{text}' is only on the right, and has no length"},
                    pattern_.spelling_of(name));
            named_.push_back(number == 0 ? lengths.of[name] : number);
        }
        return with_text(check_shape(named_), "tensor with the new axes");
    }

    constexpr status read_right() {
        for (const pattern_group& group : pattern_.right) {
            element_count merged;
            for (std::size_t i = group.first; i < group.first + group.size; ++i) {
                const std::size_t name = pattern_.right_names[i];
                const std::size_t first = name <= pattern_.ellipsis ? name : name - 1 + elided_;
                const std::size_t count = name == pattern_.ellipsis ? elided_ : 1;
                for (std::size_t axis = first; axis < first + count; ++axis) {
                    order_.push_back(as_index(axis));
                    merged.include(named_[axis]);
                    if (group.is_ellipsis) out_.push_back(named_[axis]);
                }
            }
            if (group.is_ellipsis) continue;
            if (merged.overflows()) return extent_overflows(out_.size());
            added_ |= axis_set{group.size == 0} << out_.size();
            out_.push_back(merged.value());
        }
        return with_text(check_shape(out_), "result");
    }

    constexpr void drop_units(window& view) const {
        drop_axes(dropped_, view);
        for (std::size_t axis = 0; axis < split_.size(); ++axis)
            view.axes[axis].extent = split_[axis];  // a given length may tell an unknown one
    }

    const parsed_pattern& pattern_;
    std::size_t elided_ = 0;  // how many axes the ellipsis stands for
    axis_set dropped_ = 0;    // the axes of the input without a name
    axis_set added_ = 0;      // and those of the output
    shape split_;
    shape named_;  // the same, and then the new axes
    axes order_;
    shape out_;
};

}  // namespace OPSLIB_ISA

namespace bases {

// The hooks of an op whose pattern is checked at compile time.
template <string_literal Pattern, pattern_kind Kind>
class pattern_op {
    static_assert(explain_pattern<Pattern, Kind>());

    static constexpr const parsed_pattern& pattern = pattern_of<Pattern, Kind>;
    using window_type = std::conditional_t<pattern.splits || pattern.merges, trace, window>;

public:
    OPSLIB_INLINE constexpr explicit pattern_op(std::initializer_list<axis_length> lengths) {
        for (const axis_length& given : lengths)
            if (lengths_.fault)
                lengths_.fault = with_text(
                    add_length(pattern, given.name.text, given.length, lengths_), given.name.text);
    }
    OPSLIB_COPYABLE(pattern_op);

    OPSLIB_INLINE std::string text() const { return text_of(Pattern.text(), pattern, lengths_); }
    OPSLIB_INLINE constexpr status map_source(window_type& view) const {
        return rearrangement(pattern).apply(lengths_, view);
    }

private:
    named_lengths lengths_;
};

}  // namespace bases
using bases::pattern_op;

}  // namespace detail

/// Splits, reorders and merges axes by a pattern of einops' `rearrange`, which is checked at
/// compile time: `rearrange_op<"n c (h p) w -> n (c p) h w">({{"p", 2}})`.
template <detail::string_literal Pattern>
class rearrange_op : public detail::built_in_op<rearrange_op<Pattern>>,
                     detail::pattern_op<Pattern, detail::pattern_kind::rearrange> {
public:
    static constexpr std::string_view name = detail::rearrange_name;

    OPSLIB_INLINE constexpr rearrange_op() : rearrange_op::pattern_op({}) {}
    OPSLIB_COPYABLE(rearrange_op);

    /// The names are string literals. Each group on the left needs the lengths of all its names but
    /// one, and any other length is checked.
    OPSLIB_INLINE constexpr explicit rearrange_op(
        std::initializer_list<detail::axis_length> lengths)
        : rearrange_op::pattern_op(lengths) {}

private:
    friend detail::op_access;
};

}  // namespace opslib
