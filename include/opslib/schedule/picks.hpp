// The schedule of a gather or a scatter.
#pragma once

#include <opslib/call/picks.hpp>
#include <opslib/lower/picks.hpp>
#include <opslib/schedule/plans.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// `device()` gives a result of the device. It is asked only once the call has passed its checks.
template <class Device>
result<shared<schedule<Device>>> schedule_picks(const call_arguments& given, const auto& device) {
    checked_call call(name_of_rule(given.picking), 2, 1);
    if (const status valid = describe_picks(given, call); !valid) return blame(valid, call.op);
    return schedule<Device>::make(device(), std::move(call), &lower_picks, given.kernel);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
