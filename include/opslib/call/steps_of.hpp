// The steps of an op by themselves, for questions that involve no call.
#pragma once

#include <opslib/call/steps.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class Op>
constexpr bool has_conversion() {
    if constexpr (expands<Op>)
        return has_conversion<expansion_t<Op>>();
    else if constexpr (requires(const Op& both) { both.first(); })
        return has_conversion<std::remove_cvref_t<decltype(std::declval<Op>().first())>>() ||
               has_conversion<std::remove_cvref_t<decltype(std::declval<Op>().second())>>();
    else
        return requires { typename Op::template output_type<float>; };
}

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

}  // namespace opslib::detail::inline OPSLIB_ISA
