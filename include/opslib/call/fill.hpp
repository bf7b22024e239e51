// The pipeline of a fill: it pads an empty source with the constant, and broadcasts that.
#pragma once

#include <opslib/call/arguments.hpp>
#include <opslib/call/checked_call.hpp>
#include <opslib/call/steps.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr std::string_view fill_name = "fill";

OPSLIB_PLANNING inline status describe_fill(const call_arguments& given, checked_call& call) {
    pipeline made;
    if (const status valid = place_destination(*given.dst, made.dst); !valid) return valid;
    step* const pad = made.steps.append();
    if (!pad) return no_memory;
    made.op = &fill_name;
    made.destination = 0;  // the call has no source
    made.output_type = given.dst->type();
    made.output_size = made.element_size = element_size_of(*given.dst);
    made.count = made.dst.count;
    made.to.cover(made.dst.extents());
    pad->kind = step_kind::pad;
    pad->in = {0};
    pad->out = {1};
    pad->before.push_back(0);
    set_extents(pad->in, made.src);
    made.from.cover(pad->in);
    pad->after.cover(pad->out);
    pad->after.axes = made.to.axes;
    for (window_axis& axis : pad->after.axes) axis.source = no_axis;
    const status stored =
        given.value ? add_constant(made, *given.value) : add_constant(made, given.element);
    if (!stored) return stored;
    call.set_destination(made);
    call.add(made);
    return {};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
