// The pipelines of a split: one for each destination.
#pragma once

#include <opslib/call/arguments.hpp>
#include <opslib/call/describe.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr std::string_view split_name = "split";

// Makes a pipeline write only some indices of an axis, from `start` on, to the whole of `tensor`.
inline void narrow_to(const geometry& tensor, std::size_t axis, index_t start, pipeline& part) {
    window& last = part.last_window();
    if (tensor.count != 0) move_origin(last, last.axes[axis], start);
    last.axes[axis].extent = tensor.axes[axis].extent;
    part.count = tensor.count;
    part.dst = tensor;
    part.to.cover(tensor.extents());
}

OPSLIB_PLANNING inline status describe_split(const call_arguments& given, checked_call& call) {
    const op_ref& first = given.operation;
    const any_arrangement& src = *given.src;
    if (first.writes_part || first.accumulates)
        return {errc::invalid_argument, "into_op and accumulate_op cannot apply to the source"};
    geometry placed;
    shape extents;
    std::size_t axis = 0;
    status outcome = place_source(src, placed);
    if (outcome) outcome = infer_result(first, src, extents);
    if (outcome) outcome = find_axis(given.axis, extents.rank(), axis);
    if (!outcome) return outcome;
    if (extents[axis] == unknown) return check_known(extents);

    index_t total = 0;
    any_arrangement joined = src;
    outcome = given.parts.check_each([&](const any_arrangement& dst) {
        geometry part;
        if (const status valid = place_destination(dst, part); !valid) return valid;
        joined = dense(dst, extents);
        shape expected = extents;
        if (dst.shape().rank() == expected.rank()) expected[axis] = dst.shape()[axis];
        if (!add(total, expected[axis])) total = max_index;
        return check_same_shape(expected, dst.shape());
    });
    if (!outcome) return outcome;
    if (call.destinations == 0) return {errc::invalid_argument, "there are no outputs"};
    if (total != extents[axis])
        return {errc::shape_mismatch, "axis {} has extent {}, but the destinations' add up to {}",
                axis, extents[axis], total};

    // The op is recorded once, so that all parts share its coefficients.
    pipeline whole;
    if (const status valid = describe_pipeline(split_name, first, src, joined, whole); !valid)
        return valid;
    call.set_source(whole);
    index_t stop = 0;
    return given.parts.check_each([&](const any_arrangement& dst) {
        geometry tensor;
        (void)place_destination(dst, tensor);
        pipeline part = whole;
        if (part.failed()) return no_memory;
        narrow_to(tensor, axis, std::exchange(stop, stop + dst.shape()[axis]), part);
        part.destination = 1 + call.pipelines();
        call.set_destination(part);
        call.add(part);
        return check_destination_type(whole.output_type, whole.output_size, dst);
    });
}

}  // namespace opslib::detail::inline OPSLIB_ISA
