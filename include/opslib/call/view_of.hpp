// `view_of` for ops that are not linear: each step must leave a view.
#pragma once

#include <opslib/call/describe.hpp>
#include <opslib/core/view_of.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// NumPy's rule: each new axis must lie within a run of old ones that continue each other.
inline status view_reshaped(const shape& out, strided_part& part) {
    const auto before = part.tensor.axes;
    resize(part.tensor.axes, out.rank());
    std::size_t old = before.size();
    dimension run{1, 1};  // what is left of it
    for (std::size_t axis = out.rank(); axis-- > 0;) {
        while (run.extent % out[axis] != 0) {
            const dimension next = before[--old];
            if (next.extent == 1) continue;
            if (run.extent == 1) run.stride = next.stride;
            if (next.stride != run.extent * run.stride)
                return {errc::unsupported,
                        "strides cannot describe the result: axis {} would join runs with the "
                        "strides {} and {}, of which the second is {} long",
                        axis,
                        next.stride,
                        run.stride,
                        run.extent};
            run.extent *= next.extent;
        }
        part.tensor.axes[axis] = {out[axis], run.stride};
        run = {run.extent / out[axis], run.stride * out[axis]};
    }
    return {};
}

// The window that follows must stay inside the input, unless the border repeats one element.
inline status view_padded(const step& pad, strided_part& part) {
    for (std::size_t axis = 0; axis < pad.in.rank(); ++axis) {
        dimension& padded = part.tensor.axes[axis];
        padded.extent = pad.out[axis];
        if (pad.in[axis] == 1 && repeats_elements(pad.mode)) {
            padded.stride = 0;
            continue;
        }
        index_t low = pad.after.origin[axis] - pad.before[axis], high = low;
        for (const window_axis& kept : pad.after.axes)
            if (kept.source == axis) (kept.step < 0 ? low : high) += (kept.extent - 1) * kept.step;
        if (low < 0 || high >= pad.in[axis])
            return with_text(status(errc::unsupported,
                                    "strides cannot describe the result: axis {} {text}", axis),
                             pad.mode == pad_mode::wrap ? "wraps around" : "has a border");
    }
    return {};
}

// Only an axis with one element can repeat it.
inline status view_repeated(const step& repeat, strided_part& part) {
    for (std::size_t axis = 0; axis < repeat.in.rank(); ++axis) {
        dimension& repeated = part.tensor.axes[axis];
        if (repeat.out[axis] == repeat.in[axis]) continue;
        if (repeat.in[axis] != 1 && repeated.stride != 0)
            return {errc::unsupported,
                    "strides cannot describe the result: axis {} repeats each of {} elements", axis,
                    repeat.in[axis]};
        repeated = {repeat.out[axis], 0};
    }
    return {};
}

inline constexpr status new_elements{errc::unsupported,
                                     "strides cannot describe the result: it has new elements"};

// Leaves `part` looking through the step's window.
inline status view_step(const step& next, strided_part& part) {
    status found = new_elements;
    window after = next.after;
    switch (next.kind) {
        case step_kind::reshape: found = view_reshaped(next.out, part); break;
        case step_kind::pad:
            found = view_padded(next, part);
            for (std::size_t axis = 0; axis < next.before.size(); ++axis)
                after.origin[axis] -= next.before[axis];
            break;
        case step_kind::repeat: found = view_repeated(next, part); break;
        case step_kind::convert: break;
    }
    if (found) part.look_through(after);
    return found;
}

inline status view_through(const pipeline& call, strided_part& part, std::size_t& position) {
    const window& last = call.last_window();
    if (const status known = check_known(last.extents()); !known) return known;
    if (last.extents().count() == 0) {
        part.tensor.axes.clear();
        for (const window_axis& axis : last.axes) part.tensor.axes.push_back({axis.extent, 0});
        return {};
    }
    for (position = 0; position < call.steps.size(); ++position)
        if (call.steps[position].in.count() == 0)
            return {errc::unsupported, "strides cannot describe the result: it is all border"};
    part.look_through(call.from);
    for (position = 0; position < call.steps.size(); ++position)
        if (const status found = view_step(call.steps[position], part); !found) return found;
    return {};
}

template <class Op>
struct viewer<Op, false> {
    static_assert(is_dynamic<Op>() || !has_conversion<Op>,
                  "A conversion makes new elements, so it has no view: run it into a destination.");

    static status apply(const Op& operation, const any_arrangement& tensor, strided_part& part) {
        const op_ref erased = detail::refer_to(operation);
        if (erased.writes_part)
            return {errc::unsupported, "into_op has no view: pass its slice_op instead"};
        trace view;
        view.on_conversion = &new_elements;
        return follow_steps(erased, tensor.type(), element_size_of(tensor), tensor.shape(), view,
                            [&](const pipeline& call, std::size_t& position) {
                                return view_through(call, part, position);
                            });
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
