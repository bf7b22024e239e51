// What a call needs of an op's type, so that the rest compiles once for all ops.
#pragma once

#include <opslib/core/chain.hpp>
#include <opslib/numeric/element_types.hpp>

namespace opslib::detail {

// A fusable op, which must outlive this.
struct op_ref : op_facts {
    const void* operation;
    status (*on_source)(const void*, trace&);
    status (*on_destination)(const void*, window&);

    OPSLIB_INLINE status map_source(trace& view) const { return on_source(operation, view); }
    OPSLIB_INLINE status map_destination(window& view) const {
        return on_destination(operation, view);
    }
};

// `find_code(tag)` gives an `any_op_code`. <opslib/dispatch.hpp> has the overload for the derived
// tag. Either will do for any file of a program.
template <class Later>
struct from_headers {};
template <class Later>
struct from_library : from_headers<Later> {};

// `Later` puts off the lookup until the file has included all that it will.
template <class Later>
OPSLIB_INLINE const auto& code_of_any_op() {
    return find_code(from_library<Later>{});
}

inline namespace OPSLIB_ISA {

template <fusable_op Op>
status map_source_of(const void* operation, trace& view) {
    return detail::map_source(*static_cast<const Op*>(operation), view);
}

template <fusable_op Op>
status map_destination_of(const void* operation, window& view) {
    return detail::map_destination(*static_cast<const Op*>(operation), view);
}

template <fusable_op Op>
op_ref refer_to(const Op& operation) {
    return {detail::facts_of_op(operation), __builtin_addressof(operation), &map_source_of<Op>,
            &map_destination_of<Op>};
}

// The element types that an op converts from or to. `In` is `void` if only the call knows it.
template <class Op, class In>
constexpr type_set converted_types() {
    if constexpr (is_dynamic<Op>()) {
        return all_types;
    } else if constexpr (expands<Op>) {
        return converted_types<expansion_t<Op>, In>();
    } else if constexpr (is_chain<Op>) {
        return converted_types<first_t<Op>, In>() |
               converted_types<second_t<Op>, marked_output_t<first_t<Op>, In>>();
    } else if constexpr (requires { typename Op::template output_type<In>; }) {
        return std::is_void_v<In> ? all_types
                                  : set_of(dtype_of<unmarked_t<In>>) |
                                        set_of(dtype_of<output_t<Op, In>>) |
                                        op_access::further_types<Op>();
    } else {
        return 0;
    }
}

template <class Op>
inline constexpr bool has_conversion = converted_types<Op, void>() != 0;

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
