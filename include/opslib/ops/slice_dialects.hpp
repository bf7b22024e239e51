// Slices as ONNX and TensorFlow write them, and bounds that arrive late.
#pragma once

#include <bit>

#include <opslib/core/shape.hpp>
#include <opslib/ops/slice_entry.hpp>

namespace opslib {

/// The masks of TensorFlow's StridedSlice. Bit `i` belongs to entry `i` of `begin`, not to axis
/// `i`.
struct tensorflow_masks {
    int begin_mask = 0;
    int end_mask = 0;
    int ellipsis_mask = 0;
    int new_axis_mask = 0;
    int shrink_axis_mask = 0;
};

namespace detail {

// One number per entry of a slice.
class entry_numbers : public integer_list<entry_numbers, 2 * max_rank> {
public:
    OPSLIB_INTEGER_LIST(entry_numbers);
};

// The same, where braces may also hold `deferred`.
class entry_bounds : public inline_list<slice_bound, 2 * max_rank> {
public:
    OPSLIB_INLINE constexpr entry_bounds(std::initializer_list<bound_argument> given) {
        for (const bound_argument& argument : given) push_back(argument.bound);
    }
    template <integer_range R>
    OPSLIB_INLINE constexpr entry_bounds(R&& numbers) {
        for (const bound_argument argument : numbers) push_back(argument.bound);
    }
};

inline namespace OPSLIB_ISA {

constexpr status check_length(const char* list, std::size_t length, std::size_t starts) {
    if (starts > 2 * max_rank)
        return {errc::invalid_argument, "the slice has {} entries, but the most is {}", starts,
                2 * max_rank};
    if (length == starts) return {};
    return with_text(
        status(errc::invalid_argument, "there are {} starts but {} {text}", starts, length), list);
}

constexpr status read_onnx(const entry_bounds& starts, const entry_bounds& ends,
                           const entry_numbers& on_axes, const entry_numbers& steps,
                           slice_spec& spec) {
    spec.dialect = slice_dialect::onnx;
    const std::size_t count = given_size(starts);
    status checked = check_length("ends", given_size(ends), count);
    if (checked && !on_axes.empty()) checked = check_length("axes", given_size(on_axes), count);
    if (checked && !steps.empty()) checked = check_length("steps", given_size(steps), count);
    for (std::size_t i = 0; checked && i < count; ++i)
        spec.entries.push_back({entry_kind::range, starts[i], ends[i], steps.empty() ? 1 : steps[i],
                                on_axes.empty() ? as_index(i) : on_axes[i]});
    return checked;
}

constexpr status read_tensorflow(const entry_bounds& begin, const entry_bounds& end,
                                 const entry_numbers& steps, const tensorflow_masks& masks,
                                 slice_spec& spec) {
    const std::size_t count = given_size(begin);
    status checked = check_length("ends", given_size(end), count);
    if (checked && !steps.empty()) checked = check_length("steps", given_size(steps), count);
    if (!checked) return checked;
    if (std::popcount(static_cast<unsigned>(masks.ellipsis_mask)) > 1)
        return {errc::invalid_argument, "a slice can have one ellipsis, but ellipsis_mask is {}",
                masks.ellipsis_mask};

    for (std::size_t i = 0; i < count; ++i) {
        const auto marks = [i](int mask) {
            return i < 32 && (static_cast<unsigned>(mask) >> i & 1U);
        };
        entry part{entry_kind::range, begin[i], end[i], steps.empty() ? 1 : steps[i], 0};
        if (marks(masks.ellipsis_mask) || marks(masks.new_axis_mask)) {
            part.kind = marks(masks.ellipsis_mask) ? entry_kind::ellipsis : entry_kind::new_axis;
            part.start.used = part.stop.used = false;
        } else if (marks(masks.shrink_axis_mask)) {
            if (part.step <= 0)
                return {errc::invalid_argument,
                        "entry {} shrinks its axis and needs a positive step, but has {}", i,
                        part.step};
            part.kind = entry_kind::index;
            part.stop.used = false;
        } else {
            part.start.used &= !marks(masks.begin_mask);
            part.stop.used &= !marks(masks.end_mask);
        }
        spec.entries.push_back(part);
    }
    return {};
}

// Fills the deferred starts or the deferred stops.
constexpr void bind_side(slice_spec& spec, slice_bound entry::*side, const entry_numbers& values,
                         const char* side_name) {
    std::size_t wanted = 0;
    for (entry& part : spec.entries) {
        slice_bound& bound = part.*side;
        if (!bound.deferred) continue;
        if (wanted < values.size()) bound = {values[wanted], bound.used, false};
        ++wanted;
    }
    if (spec.fault && wanted != given_size(values))
        spec.fault = with_text(
            status(errc::invalid_argument, "there are {} deferred {text}, but bind was given {}",
                   wanted, given_size(values)),
            side_name);
}

}  // namespace OPSLIB_ISA
}  // namespace detail
}  // namespace opslib
