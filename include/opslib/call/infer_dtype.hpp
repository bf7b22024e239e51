// The element type of an op's output, from one that is known only at run time.
#pragma once

#include <opslib/call/describe.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

// Turns the element type before an op into the one after.
template <class Op>
constexpr status map_type(dtype& type) {
    status mapped;
    if constexpr (is_dynamic<Op>()) {
        mapped = {errc::not_known, "it expands to an any_op, so infer_dtype needs the shape too"};
    } else if constexpr (expands<Op>) {
        mapped = as_one_step(detail::map_type<expansion_t<Op>>(type));
    } else if constexpr (is_chain<Op>) {
        if (mapped = detail::map_type<first_t<Op>>(type); !mapped) return after_steps(0, mapped);
        if (mapped = detail::map_type<second_t<Op>>(type); !mapped)
            return after_steps(steps_in<first_t<Op>>, mapped);
    } else if constexpr (requires { op_access::map_type<Op>(type); }) {
        mapped = op_access::map_type<Op>(type);
    }
    return blame(mapped, name_of<Op>);
}

}  // namespace detail::inline OPSLIB_ISA

inline namespace OPSLIB_ISA {

/// The element type of an op's output: `output_t` at run time.
template <fusable_op Op>
constexpr result<dtype> infer_dtype(const Op& operation, dtype in) {
    if (!detail::is_listed(in)) return detail::unlisted(in);
    status mapped;
    if constexpr (std::same_as<Op, any_op>)
        mapped = detail::internals::of(operation).map_type(in);
    else
        mapped = detail::map_type<Op>(in);
    if (!mapped) return mapped;
    return detail::unmarked(in);
}

/// The same for an input of this shape, whose extents may be `unknown`. It also checks the op's
/// parameters, and serves an op that expands to an `any_op`.
template <fusable_op Op>
result<dtype> infer_dtype(const Op& operation, dtype in, const shape& extents) {
    if (!detail::is_listed(in)) return detail::unlisted(in);
    if (const result<shape> out = opslib::infer_shape(operation, extents); !out) return out.error();
    detail::trace view;
    view.is_sketch = true;
    detail::pipeline call;
    const status recorded = detail::record_steps(detail::refer_to(operation), in,
                                                 detail::size_of(in), extents, view, call);
    if (!recorded) return recorded;
    return call.output_type;
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
