// From a box of a pipeline's result back to the boxes that it needs of each tensor on the way.
#pragma once

#include <algorithm>

#include <opslib/call/steps.hpp>
#include <opslib/lower/reshape_groups.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A pipeline of n steps has the points 0 to 2n + 1. Window k goes from point 2k to point 2k + 1,
// and step k from there to the next.
inline std::size_t last_point(const pipeline& whole) { return 2 * whole.steps.size() + 1; }

inline const window& window_at(const pipeline& whole, std::size_t number) {
    return number == 0 ? whole.from : whole.steps[number - 1].after;
}

inline index_t element_size_at(const pipeline& whole, std::size_t point) {
    for (std::size_t k = point / 2; k-- > 0;)
        if (whole.steps[k].kind == step_kind::convert) return size_of(whole.steps[k].rule.to);
    return whole.element_size;
}

struct index_range {
    index_t first;
    index_t count;
    // What else, beside the counts, decides how the next step takes the range.
    index_t phase;

    OPSLIB_INLINE index_t last() const { return first + count - 1; }
};

struct region {
    inline_list<index_range, max_rank> axes;
    bool is_needed = true;  // false before a pad of which only the constant is taken

    OPSLIB_INLINE index_t count() const {
        index_t product = is_needed;
        for (const index_range& axis : axes) multiply(product, axis.count);
        return product;
    }
};

// All of a pipeline's result.
inline region whole_result(const pipeline& whole) {
    region all;
    for (const window_axis& axis : whole.to.axes) all.axes.push_back({0, axis.extent, 0});
    return all;
}

OPSLIB_INLINE void region_before(const window& view, const region& after, region& before) {
    resize(before.axes, view.origin.size());
    for (std::size_t axis = 0; axis < view.origin.size(); ++axis)
        before.axes[axis] = {view.origin[axis], 1, 0};
    for (std::size_t axis = 0; axis < view.axes.size(); ++axis) {
        const window_axis& along = view.axes[axis];
        if (along.source == no_axis) continue;
        const index_range& taken = after.axes[axis];
        before.axes[along.source].first +=
            along.step * (along.step < 0 ? taken.last() : taken.first);
        before.axes[along.source].count += magnitude(along.step) * (taken.count - 1);
    }
}

// Of the indices from `first` to `last` of a padded axis, where the padding before it is negative.
inline index_range range_before_pad(pad_mode mode, index_t first, index_t last, index_t extent) {
    if (first >= 0 && last < extent) return {first, last - first + 1, 0};
    const auto passes = [&](index_t place, index_t period) {
        return ((place - first) % period + period) % period <= last - first;
    };
    const pad_mode clamping = mode == pad_mode::constant ? pad_mode::edge : mode;
    index_t low = repeated_index(clamping, first, extent);
    index_t high = repeated_index(clamping, last, extent);
    switch (mode) {
        case pad_mode::constant:
        case pad_mode::edge: break;
        case pad_mode::wrap:
            if (high - low == last - first) return {low, high - low + 1, 0};
            low = 0;
            high = extent - 1;
            break;
        case pad_mode::reflect:
            if (high < low) std::swap(low, high);
            if (extent > 1 && passes(0, 2 * extent - 2)) low = 0;
            if (extent > 1 && passes(extent - 1, 2 * extent - 2)) high = extent - 1;
            break;
        case pad_mode::symmetric:
            if (high < low) std::swap(low, high);
            if (passes(0, 2 * extent)) low = 0;
            if (passes(extent, 2 * extent)) high = extent - 1;
    }
    return {low, high - low + 1, first < 0 ? first : first + 1};
}

inline void region_before_reshape(const step& reshape, const region& after, region& before) {
    for (reshape_group group; group.advance(reshape);) {
        index_t low = 0, high = 0;
        for (std::size_t axis = group.first_out; axis < group.end_out; ++axis) {
            low = low * reshape.out[axis] + after.axes[axis].first;
            high = high * reshape.out[axis] + after.axes[axis].last();
        }
        index_t inside = group.count;
        bool parted = false;
        for (std::size_t axis = group.first_in; axis < group.end_in; ++axis) {
            if (parted) {
                before.axes[axis] = {0, reshape.in[axis], 0};
                continue;
            }
            inside = axis + 1 == group.end_in ? 1 : inside / reshape.in[axis];
            const index_t first = inside == 1 ? low : low / inside;
            const index_t last = inside == 1 ? high : high / inside;
            low -= first * inside;
            high -= first * inside;
            parted = last != first;
            before.axes[axis] = {first, last - first + 1, parted ? low : 0};
        }
    }
}

inline void region_before(const step& next, const region& after, region& before) {
    resize(before.axes, next.in.size());
    switch (next.kind) {
        case step_kind::reshape: return region_before_reshape(next, after, before);
        case step_kind::convert:
            for (std::size_t axis = 0; axis < next.in.size(); ++axis) {
                const auto [first, count, phase] = after.axes[axis];
                before.axes[axis] = {first, count, axis == next.axis ? first : 0};
            }
            return;
        case step_kind::repeat:
            for (std::size_t axis = 0; axis < next.in.size(); ++axis) {
                const index_range& taken = after.axes[axis];
                const index_t copies = copies_along(next, axis), first = taken.first / copies;
                before.axes[axis] = {first, taken.last() / copies - first + 1,
                                     taken.first % copies};
            }
            return;
        case step_kind::pad:
            for (std::size_t axis = 0; axis < next.in.size(); ++axis) {
                const index_t first = after.axes[axis].first - next.before[axis];
                const index_t last = first + after.axes[axis].count - 1;
                before.axes[axis] = range_before_pad(next.mode, first, last, next.in[axis]);
                if (!repeats_elements(next.mode) && (last < 0 || first >= next.in[axis]))
                    before.is_needed = false;
            }
    }
}

// Fills in the region of each point from that of the last. No tensor on the way may be empty.
inline void walk_regions_back(const pipeline& whole, region* at) {
    for (std::size_t point = last_point(whole); point-- > 0;) {
        at[point].is_needed = at[point + 1].is_needed;
        if (point % 2 == 0)
            region_before(window_at(whole, point / 2), at[point + 1], at[point]);
        else
            region_before(whole.steps[point / 2], at[point + 1], at[point]);
    }
}

}  // namespace opslib::detail::inline OPSLIB_ISA
