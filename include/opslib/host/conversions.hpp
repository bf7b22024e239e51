// The converting kernels of each host backend.
#pragma once

#include <opslib/cpu/convert/passes.hpp>
#include <opslib/cpu/kernels/convert.hpp>
#include <opslib/dispatch/pass_set.hpp>
#include <opslib/host/steps.hpp>

namespace opslib::inline OPSLIB_ISA {
struct dispatch_t;
}

namespace opslib::detail::inline OPSLIB_ISA {

template <class In, class Out, type_set Types>
constexpr kernel_list converters_of(const reference_t&, step_needs<In, Out, Types>) {
    return {};
}

template <type_set Types>
pass_list passes_for() {
    return pass_table<Types>::passes;
}

template <class Arch, class In, class Out, type_set Types>
constexpr kernel_list converters_of(const simd<Arch>&, step_needs<In, Out, Types>) {
    return converting_kernels<&passes_for<Types>>;
}

// A template, so that only a program that uses `dispatch` links to its library.
template <class In, class Out, type_set Types>
constexpr kernel_list converters_of(const dispatch_t&, step_needs<In, Out, Types>) {
    return converting_kernels < Types != 0 ? &dispatched_passes : nullptr > ;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
