// From an op and its views, of whatever types, to a pipeline.
#pragma once

#include <opslib/call/any_arrangement.hpp>
#include <opslib/call/checked_call.hpp>
#include <opslib/call/op_ref.hpp>
#include <opslib/call/scales.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Sets `steps` and `from`. `call` is new, and `view` has only its options.
inline status record_steps(const op_ref& operation, dtype type, index_t size, const shape& in,
                           trace view, pipeline& call) {
    call.output_type = type;
    call.output_size = size;
    view.call = &call;
    view.cover(in);
    if (const status mapped = operation.map_source(view); !mapped) return mapped;
    call.from = view;
    finish_steps(call);
    return {};
}

// The shape of an op's result. The source has been placed.
inline status infer_result(const op_ref& operation, const any_arrangement& src, shape& out) {
    trace view;
    view.cover(src.shape());
    const status mapped = operation.map_source(view);
    out = view.extents();
    if (mapped) return mapped;
    pipeline recorded;  // an earlier step may refuse the elements, which no shape tells
    const status first =
        record_steps(operation, src.type(), element_size_of(src), src.shape(), trace(), recorded);
    return first ? mapped : first;
}

// Records an op's steps and gives them to `follow(call, position)`, which sets `position` if
// it fails at one of them. That failure gets the name and the place of the op that made the step.
template <class Follow>
status follow_steps(const op_ref& operation, dtype type, index_t size, const shape& in, trace view,
                    Follow follow) {
    pipeline call;
    if (const status recorded = record_steps(operation, type, size, in, view, call); !recorded)
        return recorded;
    view.refused_step = call.steps.size();
    const status followed = follow(call, view.refused_step);
    if (followed || view.refused_step == call.steps.size()) return followed;
    view.on_step = &followed;
    call = {};
    return record_steps(operation, type, size, in, view, call);
}

// These two make every check that needs no address. `made` is new.
OPSLIB_PLANNING inline status describe_pipeline(const std::string_view& name,
                                                const op_ref& operation, const any_arrangement& src,
                                                const any_arrangement& dst, pipeline& made) {
    made.op = &name;
    made.clears_padding = !operation.writes_part;
    made.output_type = src.type();  // conversions update both
    made.output_size = element_size_of(src);
    trace from;
    from.call = &made;
    if (const status valid = describe_ends(src, dst, made, from, operation); !valid) return valid;
    finish_steps(made);
    return blame(check_destination_type(made.output_type, made.output_size, dst), name);
}

// The same under the op's own name, with the tensors that a blocked op takes.
OPSLIB_PLANNING inline status describe_chain(const op_ref& operation, const any_arrangement& src,
                                             list_view<const any_arrangement> scales,
                                             const any_arrangement& dst, pipeline& made) {
    const std::string_view& name = *operation.name;
    if (const status placed = place_scales(scales, made); !placed) return blame(placed, name);
    const status valid = describe_pipeline(name, operation, src, dst, made);
    if (!valid || !made.scaling || made.scaling->is_taken) return valid;
    return blame(status(errc::invalid_argument, "there are {} sources, but no op is blocked",
                        made.sources()),
                 name);
}

// For a linear op.
OPSLIB_NOINLINE inline status describe_transfer(const op_ref& operation, const any_arrangement& src,
                                                const any_arrangement& dst, transfer& made) {
    made.op = operation.name;
    made.clears_padding = !operation.writes_part;
    trace from;
    if (const status valid = describe_ends(src, dst, made, from, operation); !valid) return valid;
    return blame(check_destination_type(src.type(), made.element_size, dst), *made.op);
}

inline status check_pipeline(const op_ref& operation, list_view<const any_arrangement> sources,
                             const any_arrangement& dst) {
    pipeline only;
    return describe_chain(operation, sources[0], sources.from(1), dst, only);
}

// The ways in from <opslib/run.hpp>, which only declares them.
template <class Op, class Dst, class... Src>
status check_steps(const Op& operation, const Dst& dst, const Src&... sources) {
    const any_arrangement erased[] = {sources...};
    const list_view all(erased, sizeof...(Src));
    if constexpr (std::same_as<Op, any_op>)
        return code_of_any_op<Op>().check_pipeline(detail::refer_to(operation), all, dst);
    else
        return check_pipeline(detail::refer_to(operation), all, dst);
}

template <class Op, class Src, class Dst>
status describe_at_run_time(const Op& operation, const Src& src, const Dst& dst, transfer& call) {
    if constexpr (std::same_as<Op, any_op>)
        return code_of_any_op<Op>().describe_transfer(detail::refer_to(operation), src, dst, call);
    else
        return describe_transfer(detail::refer_to(operation), src, dst, call);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
