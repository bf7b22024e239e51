// The pipeline of a gather or a scatter. Its op sees the selection as a tensor, whose window is
// then laid on the real tensor and on the indices.
#pragma once

#include <opslib/call/arguments.hpp>
#include <opslib/call/describe.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// `void` stands for a type that the call checks.
template <class T>
concept index_type = std::is_void_v<T> || (whole_number<T> && (sizeof(T) == 4 || sizeof(T) == 8));

inline status check_index_type(const any_arrangement& indices) {
    if (is_integer(indices.type()) && indices.element_size() >= 4) return {};
    return with_text({errc::unsupported, "the indices are {text}, not integers of 32 or 64 bits"},
                     text_of(indices.type()));
}

// A window on the selection as one on a tensor of `rank` axes, which `side` names.
inline window laid_on(const window& view, const selection& selected,
                      std::size_t selection::origin::*side, std::size_t rank) {
    window laid = view;
    laid.origin.clear();
    while (laid.origin.size() < rank) laid.origin.push_back(0);
    for (std::size_t i = 0; i < view.origin.size(); ++i)
        if (const std::size_t axis = selected.origins[i].*side; axis != no_axis)
            laid.origin[axis] = view.origin[i];
    for (window_axis& along : laid.axes)
        if (along.source != no_axis) along.source = selected.origins[along.source].*side;
    return laid;
}

inline status describe_gathered(const call_arguments& given, const selection& selected,
                                const std::string_view& name, pipeline& made) {
    const status outcome = describe_pipeline(name, given.operation,
                                             dense(*given.src, selected.extents), *given.dst, made);
    if (outcome.code() != errc::overflow || *given.operation.name != "copy") return outcome;
    // Without an op the selection is the result, so if it is too large the destination is at fault.
    status fault = place_destination(*given.dst, made.dst = {});
    if (fault) fault = check_same_shape(selected.extents, given.dst->shape());
    return fault ? outcome : fault;
}

inline status describe_scattered(const call_arguments& given, const selection& selected,
                                 const std::string_view& name, pipeline& made) {
    const op_ref& operation = given.operation;
    if (operation.writes_part || operation.accumulates)
        return {errc::invalid_argument, "into_op and accumulate_op cannot apply to the updates"};
    shape updates;
    status outcome = infer_result(operation, *given.src, updates);
    if (outcome) outcome = selected.check_updates(updates);
    if (outcome)
        outcome = describe_pipeline(name, operation, *given.src, dense(*given.dst, updates), made);
    made.clears_padding = false;
    return outcome;
}

// Makes every check that needs no address. `call` has two sources and a destination.
OPSLIB_PLANNING inline status describe_picks(const call_arguments& given, checked_call& call) {
    const any_arrangement &src = *given.src, &indices = *given.indices, &dst = *given.dst;
    const bool scatters = given.picking.scatters;
    pipeline made;
    geometry tensor;
    selection selected;
    status outcome = place_source(src, tensor);
    if (outcome) outcome = with_text(place_view(indices, made.pick.indices), "index tensor");
    if (outcome) outcome = check_index_type(indices);
    if (outcome && scatters) outcome = place_destination(dst, tensor = {});
    if (outcome)
        outcome = selected.select(given.picking, (scatters ? dst : src).shape(), indices.shape());
    if (!outcome) return outcome;
    outcome = scatters ? describe_scattered(given, selected, call.op, made)
                       : describe_gathered(given, selected, call.op, made);
    if (!outcome) return outcome;

    pick_map& pick = made.pick;
    pick.index_size = element_size_of(indices);
    pick.is_signed = !is_unsigned(indices.type());
    pick.scatters = scatters;
    pick.has_tuples = given.picking.form == index_form::tuples;
    pick.axis = selected.axis;
    pick.axes = selected.axes;
    window& view = scatters ? made.to : made.from;
    pick.view = laid_on(view, selected, &selection::origin::in_indices, pick.indices.axes.size());
    view = laid_on(view, selected, &selection::origin::in_tensor, tensor.axes.size());
    (scatters ? made.dst : made.src) = tensor;
    made.destination = 2;

    call.set_whole_operand(1, role::indices, pick.indices, pick.index_size, made.count);
    if (scatters) {
        call.set_source(made);
        call.set_whole_operand(2, role::destination, tensor, made.output_size, made.count);
    } else {
        call.set_whole_operand(0, role::source, tensor, made.element_size,
                               made.reads_source() ? made.count : 0);
        call.set_destination(made);
    }
    call.add(made);
    return {};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
