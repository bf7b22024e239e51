// The schedule of a gather.
#pragma once

#include <opslib/lower/gather.hpp>
#include <opslib/schedule/plans.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// `device()` gives a result of the device. It is asked only once the call has passed its checks.
template <class Device>
result<shared<schedule<Device>>> schedule_gather(const call_arguments& given, const auto& device) {
    checked_call call(gather_name, 2, 1);
    if (const status valid = describe_gather(given, call); !valid) return blame(valid, gather_name);
    return schedule<Device>::make(device(), std::move(call), &lower_gather, given.kernel);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
