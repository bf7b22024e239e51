// Recording the steps of a pipeline, and what a pad and a repeat mean.
#pragma once

#include <opslib/call/pipeline.hpp>
#include <opslib/numeric/conversion.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The index of an axis whose element a mode puts at `i`, which may be outside. `unknown` for a mode
// that puts something else there.
constexpr index_t repeated_index(pad_mode mode, index_t i, index_t extent) {
    switch (mode) {
        case pad_mode::constant: break;
        case pad_mode::edge: return i < 0 ? 0 : i < extent ? i : extent - 1;
        case pad_mode::reflect:
            i = extent == 1 ? 0 : magnitude(i) % (2 * extent - 2);
            return i < extent ? i : 2 * extent - 2 - i;
        case pad_mode::wrap: return (i % extent + extent) % extent;
        case pad_mode::symmetric:
            i = (i < 0 ? -1 - i : i) % (2 * extent);
            return i < extent ? i : 2 * extent - 1 - i;
    }
    return unknown;
}

constexpr bool repeats_elements(pad_mode mode) { return repeated_index(mode, -1, 1) != unknown; }

// How many times a `repeat` step has each element of an axis that is not empty.
inline index_t copies_along(const step& repeat, std::size_t axis) {
    return repeat.out[axis] / repeat.in[axis];
}

// Ends the window of a trace that records, and adds a step with the result `out`. The caller fills
// in the rest of the step, and starts the next window.
inline status add_step(const trace& view, step_kind kind, const shape& out) {
    if (!view.is_sketch) {
        if (const status known = check_known(out); !known) return known;
        if (!check_known(view.extents()))
            return {errc::not_known, "an extent of its input is not known"};
    }
    if (view.on_step && view.call->steps.size() == view.refused_step) return *view.on_step;
    step* const added = view.call->steps.append();
    if (!added) return no_memory;
    added->kind = kind;
    added->in = view.extents();
    added->out = out;
    added->after = view;  // until `finish_steps`
    return {};
}

// Room for the constant of the last step, in the element type there. Null if there is no memory.
inline std::byte* room_for_constant(pipeline& call) {
    call.steps.back().constant = call.constants.size();
    const std::size_t size = as_size(round_up(call.output_size, max_number_size));
    std::byte* const room = call.constants.append(size);
    if (room) std::memset(room, 0, size);
    return room;
}

// Gives the last step a number as its constant, rounded as by `cast_op`. Elements that are no
// numbers take 0, and `bool` any number.
inline status add_constant(pipeline& call, const number& value) {
    const dtype type = call.output_type;
    if (type == opaque && (value.real != 0 || value.imaginary != 0))
        return {errc::invalid_argument,
                "the elements are not numbers, so the constant must be 0 or of their type"};
    if (value.imaginary != 0 && !is_complex(type))
        return {errc::invalid_argument, "the constant is complex, but the elements are real"};
    std::byte* const room = room_for_constant(call);
    if (!room) return no_memory;
    // One of the elements stays as it is, even an infinity of 8 bits.
    if (type != opaque) store_number(type, value, room, {.saturate = value.type != type});
    return {};
}

// The same for one of the elements.
inline status add_constant(pipeline& call, const void* element) {
    std::byte* const room = room_for_constant(call);
    if (!room) return no_memory;
    std::memcpy(room, element, as_size(call.output_size));
    return {};
}

// Each step was recorded with the window before it, and `from` is the last. Moves them back.
inline void finish_steps(pipeline& call) {
    for (std::size_t i = call.steps.size(); i-- > 0;) swap_values(call.steps[i].after, call.from);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
