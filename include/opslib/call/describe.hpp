// From an op that is not linear, and its views, to a pipeline.
#pragma once

#include <opslib/call/checked_call.hpp>
#include <opslib/call/steps.hpp>
#include <opslib/core/chain.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The element types that an op converts from or to.
template <class Op, class In>
constexpr type_set converted_types() {
    if constexpr (expands<Op>) {
        return converted_types<expansion_t<Op>, In>();
    } else if constexpr (requires(const Op& both) { both.first(); }) {
        using first = std::remove_cvref_t<decltype(std::declval<Op>().first())>;
        using second = std::remove_cvref_t<decltype(std::declval<Op>().second())>;
        return converted_types<first, In>() | converted_types<second, output_t<first, In>>();
    } else if constexpr (requires { typename Op::template output_type<In>; }) {
        return set_of(dtype_of<In>) | set_of(dtype_of<output_t<Op, In>>);
    } else {
        return 0;
    }
}

template <class Op>
inline constexpr bool has_conversion = converted_types<Op, float>() != 0;

// Sets `steps` and `from`, for a source with elements of type `T`.
template <class T, fusable_op Op>
status record_steps(const Op& operation, const shape& in, pipeline& call) {
    call.output_type = dtype_of<T>;
    call.output_size = sizeof(T);
    trace view;
    view.call = &call;
    view.cover(in);
    if (const status mapped = detail::map_source(operation, view); !mapped) return mapped;
    call.from = view;
    finish_steps(call);
    return {};
}

// Makes every check that needs no address. `made` is new.
template <fusable_op Op, tensor_view Src, tensor_view Dst>
status describe_pipeline(const std::string_view& name, const Op& operation, const Src& src,
                         const Dst& dst, pipeline& made) {
    made.op = &name;
    made.output_type = dtype_of<typename Src::value_type>;  // conversions update both
    made.output_size = sizeof(typename Src::value_type);
    trace from;
    from.call = &made;
    const status valid = detail::describe_ends(operation, src, dst, made, from);
    if (valid) finish_steps(made);
    return valid;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
