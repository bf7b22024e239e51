// The converting kernels of each host backend.
#pragma once

#include <opslib/cpu/convert/passes.hpp>
#include <opslib/cpu/kernels/convert.hpp>
#include <opslib/dispatch/kernel_set.hpp>
#include <opslib/host/steps.hpp>

namespace opslib::inline OPSLIB_ISA {
struct dispatch_t;
}

namespace opslib::detail::inline OPSLIB_ISA {

template <type_set Types>
pass_list passes_for() {
    return pass_table<Types>::passes;
}

template <class Arch, type_set Types>
constexpr kernel_list kernels_of(const simd<Arch>&, family_tag<family::converting, 1, Types>) {
    return converting_kernels<&passes_for<Types>>;
}

template <type_set Types>
constexpr kernel_list kernels_of(const dispatch_t&, family_tag<family::converting, 1, Types>) {
    return converting_kernels<&dispatched_passes>;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
