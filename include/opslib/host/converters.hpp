// The kernel that converts, for each host backend.
#pragma once

#include <opslib/host/program.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Null leaves conversions to the reference.
template <type_set Types>
constexpr conversion_planner* planner_of(reference_t, converting<Types>) {
    return nullptr;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
