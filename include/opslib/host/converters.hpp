// Which planner converts elements on each host backend.
#pragma once

#include <opslib/cpu/convert/passes.hpp>
#include <opslib/cpu/convert/planner.hpp>
#include <opslib/dispatch/pass_set.hpp>
#include <opslib/host/program.hpp>

namespace opslib::inline OPSLIB_ISA {
struct dispatch_t;
}

namespace opslib::detail::inline OPSLIB_ISA {

// Null leaves conversions to the reference.
template <type_set Types>
constexpr conversion_planner* planner_of(const reference_t&, converting<Types>) {
    return nullptr;
}

template <type_set Types>
bool plan_with_passes_for(const conversion_request& request, job_store& store) {
    return plan_conversion(pass_table<Types>::passes, request, store);
}

template <class Arch, type_set Types>
constexpr conversion_planner* planner_of(const simd<Arch>&, converting<Types>) {
    return &plan_with_passes_for<Types>;
}

template <type_set Types>
constexpr conversion_planner* planner_of(const dispatch_t&, converting<Types>) {
    return [](const conversion_request& request, job_store& store) {
        return plan_conversion(dispatched_passes(), request, store);
    };
}

}  // namespace opslib::detail::inline OPSLIB_ISA
