// The host engine for `gather`.
#pragma once

#include <opslib/cpu/kernels/pick.hpp>
#include <opslib/host/plan.hpp>
#include <opslib/schedule/gather.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

template <std::derived_from<reference_t> Backend, class T>
host_result schedule_call(const Backend& backend, gather_needs<T>, const call_arguments& given) {
    host_kernels kernels = plan_access::kernels<plan<Backend, T>>(backend);
    kernels[family::picking] = engine_for<Backend>::picking();
    return engine_for<Backend>::plan_gather(kernels, given);
}

}  // namespace detail::inline OPSLIB_ISA

template <class Backend>
detail::kernel_list host_engine<Backend>::parts::picking() {
    if constexpr (detail::tuned<Backend>)
        return detail::picking_kernels<detail::architecture_t<Backend>>;
    else
        return {};
}

template <class Backend>
detail::host_result host_engine<Backend>::parts::plan_gather(const detail::host_kernels& kernels,
                                                             const detail::call_arguments& given) {
    using namespace detail;
    return hold(schedule_gather<dependent_t<host_device, Backend>>(given, [&] {
        host_device device(kernels);
        device[family::reference] =
            kernel_table<dependent_t<pipeline_reference<reference_gather>, Backend>>;
        device.check_indices = &check_indices;
        return device;
    }));
}

}  // namespace opslib
