// What a slice selects.
#pragma once

#include <algorithm>

#include <opslib/core/window.hpp>
#include <opslib/ops/slice_entry.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

constexpr bool is_unbound(const slice_bound& bound) { return bound.used && bound.deferred; }

constexpr status not_bound(std::size_t axis) {
    return with_text(
        {errc::not_known,
         "a deferred bound on axis {} of the {text} has no value: bind it before running", axis},
        "source");
}

constexpr index_t clamp_bound(const slice_bound& bound, index_t extent, index_t omitted,
                              index_t least, index_t most) {
    if (!bound.used) return omitted;
    return std::min(std::max(bound.value < 0 ? bound.value + extent : bound.value, least), most);
}

constexpr status take_range(const entry& part, slice_dialect dialect, std::size_t position,
                            window_axis& axis, window& view) {
    if (part.step == 0) return {errc::invalid_argument, "the step on axis {} is 0", position};
    const index_t extent = axis.extent;
    const bool unbound = is_unbound(part.start) || is_unbound(part.stop);
    if (unbound && !view.is_sketch) return not_bound(position);
    if (unbound || extent == unknown) {
        move_origin(view, axis, unknown);
        axis.extent = unknown;
        return {};
    }
    index_t start = 0;
    if (part.step > 0) {
        start = clamp_bound(part.start, extent, 0, 0, extent);
        const index_t length = clamp_bound(part.stop, extent, extent, 0, extent) - start;
        axis.extent = length <= 0 ? 0 : part.step == 1 ? length : (length - 1) / part.step + 1;
    } else {
        const index_t least = dialect == slice_dialect::onnx ? 0 : -1;
        start = clamp_bound(part.start, extent, extent - 1, least, extent - 1);
        const index_t length = start - clamp_bound(part.stop, extent, -1, -1, extent - 1);
        axis.extent = length <= 0 ? 0 : 1 - (length - 1) / part.step;  // never negates the step
    }
    if (axis.extent > 0) move_origin(view, axis, start);
    // With two elements or more, the step is smaller than the tensor and cannot overflow.
    if (axis.extent > 1) axis.step *= part.step;
    return {};
}

constexpr status take_index(const slice_bound& index, std::size_t position, const window_axis& axis,
                            window& view) {
    if (index.deferred && !view.is_sketch) return not_bound(position);
    if (index.deferred || axis.extent == unknown) {
        move_origin(view, axis, unknown);
        return {};
    }
    if (index.value < -axis.extent || index.value >= axis.extent)
        return {errc::out_of_range, "index {} is out of range for axis {} of extent {}",
                index.value, position, axis.extent};
    move_origin(view, axis, index.value < 0 ? index.value + axis.extent : index.value);
    return {};
}

constexpr status slice_named_axes(const slice_spec& spec, window& view) {
    std::uint64_t seen = 0;
    for (const entry& part : spec.entries) {
        std::size_t axis = 0;
        if (const status found = find_axis(part.axis, view.axes.size(), axis); !found) return found;
        if (seen >> axis & 1U) return {errc::invalid_argument, "axis {} is sliced twice", axis};
        seen |= std::uint64_t{1} << axis;
        if (const status taken = take_range(part, spec.dialect, axis, view.axes[axis], view);
            !taken)
            return taken;
    }
    return {};
}

constexpr status slice_axes_in_order(const slice_spec& spec, window& view) {
    std::size_t indexed = 0;
    std::size_t ellipses = 0;
    for (const entry& part : spec.entries) {
        indexed += part.kind == entry_kind::range || part.kind == entry_kind::index;
        ellipses += part.kind == entry_kind::ellipsis;
    }
    const auto before = view.axes;
    if (ellipses > 1)
        return {errc::invalid_argument, "a slice can have one ellipsis, but this has {}", ellipses};
    if (indexed > before.size())
        return {errc::invalid_argument, "{} axes are indexed, but the tensor has {}", indexed,
                before.size()};

    view.axes.clear();
    std::size_t next = 0;
    for (const entry& part : spec.entries) {
        if (part.kind == entry_kind::range) {
            window_axis axis = before[next];
            if (const status taken = take_range(part, spec.dialect, next++, axis, view); !taken)
                return taken;
            view.axes.push_back(axis);
        } else if (part.kind == entry_kind::index) {
            if (const status taken = take_index(part.start, next, before[next], view); !taken)
                return taken;
            ++next;
        } else if (part.kind == entry_kind::new_axis) {
            view.axes.push_back({1, 1, no_axis});
        } else {
            for (std::size_t n = indexed; n < before.size(); ++n)
                view.axes.push_back(before[next++]);
        }
    }
    while (next < before.size()) view.axes.push_back(before[next++]);
    if (given_size(view.axes) > max_rank)
        return {errc::invalid_argument, "the result would have {} axes, but the most is {}",
                given_size(view.axes), max_rank};
    return {};
}

constexpr status check_spec(const slice_spec& spec) {
    if (spec.fault && given_size(spec.entries) > spec.entries.size())
        return {errc::invalid_argument, "the slice has {} entries, but the most is {}",
                given_size(spec.entries), spec.entries.size()};
    return spec.fault;
}

constexpr status slice_window(const slice_spec& spec, window& view) {
    if (const status checked = check_spec(spec); !checked) return checked;
    return spec.dialect == slice_dialect::onnx ? slice_named_axes(spec, view)
                                               : slice_axes_in_order(spec, view);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
