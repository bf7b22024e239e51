// The pipelines of a concat: one for each source.
#pragma once

#include <opslib/call/arguments.hpp>
#include <opslib/call/describe.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr std::string_view concat_name = "concat";

// The shape of the inputs that have been joined so far.
struct concatenation {
    index_t named_axis;
    std::size_t axis = 0;
    std::size_t inputs = 0;
    shape extents = {};

    constexpr status include(const shape& next) {
        if (inputs++ == 0) {
            extents = next;
            return find_axis(named_axis, next.rank(), axis);
        }
        if (next.rank() != extents.rank())
            return {errc::shape_mismatch, "input {} has {} axes, but those before it have {}",
                    inputs - 1, next.rank(), extents.rank()};
        for (std::size_t i = 0; i < next.rank(); ++i) {
            if (i == axis) continue;
            if (extents[i] == unknown) extents[i] = next[i];
            if (next[i] != unknown && next[i] != extents[i])
                return {errc::shape_mismatch,
                        "axis {} of input {} has extent {}, but in those before it {}",
                        i,
                        inputs - 1,
                        next[i],
                        extents[i]};
        }
        if (next[axis] == unknown) extents[axis] = unknown;
        if (extents[axis] != unknown && !add(extents[axis], next[axis]))
            return extent_overflows(axis);
        return {};
    }

    constexpr status check_complete() const {
        return inputs != 0 ? status() : status(errc::invalid_argument, "there are no inputs");
    }
};

OPSLIB_PLANNING inline status describe_concat(const call_arguments& given, checked_call& call) {
    const op_ref& each = given.operation;
    const any_arrangement& dst = *given.dst;
    if (each.writes_part) return {errc::invalid_argument, "into_op cannot apply to the sources"};
    concatenation joined{given.axis};
    shape extents;
    status outcome = given.parts.check_each([&](const any_arrangement& src) {
        geometry placed;
        status valid = place_source(src, placed);
        if (valid) valid = infer_result(each, src, extents);
        return valid ? joined.include(extents) : valid;
    });
    geometry placed;
    if (outcome) outcome = joined.check_complete();
    if (outcome) outcome = place_destination(dst, placed);
    if (outcome) outcome = check_same_shape(joined.extents, dst.shape());
    if (!outcome) return outcome;

    call.set_whole_operand(joined.inputs, role::destination, placed, element_size_of(dst),
                           placed.count);
    index_t stop = 0;
    return given.parts.check_each([&](const any_arrangement& src) {
        (void)infer_result(each, src, extents);
        pipeline part;
        const status valid = describe_pipeline(concat_name, each, src, dense(dst, extents), part);
        if (!valid) return valid;
        part.dst = placed;
        if (part.count != 0) part.to.origin[joined.axis] = stop;
        stop += extents[joined.axis];
        part.source = call.pipelines();
        part.destination = joined.inputs;
        call.set_source(part);
        call.add(part);
        return valid;
    });
}

}  // namespace opslib::detail::inline OPSLIB_ISA
