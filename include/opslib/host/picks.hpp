// The host engine for gathers and scatters.
#pragma once

#include <opslib/cpu/kernels/pick.hpp>
#include <opslib/cpu/picks/index_check.hpp>
#include <opslib/host/pipelines.hpp>
#include <opslib/schedule/picks.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

template <std::derived_from<reference_t> Backend, class In, class Out, type_set Types>
host_result schedule_call(const Backend& backend, pick_needs<In, Out, Types>,
                          const call_arguments& given) {
    host_kernels kernels = detail::kernels_between<In, Out, Types>(backend);
    kernels[family::picking] = engine_for<Backend>::picking();
    return engine_for<Backend>::plan_picks(kernels, given);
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
detail::host_result host_engine<Backend>::parts::plan_picks(const detail::host_kernels& kernels,
                                                            const detail::call_arguments& given) {
    using namespace detail;
    return hold(schedule_picks<dependent_t<host_device, Backend>>(given, [&] {
        host_device device(kernels);
        device[family::reference] = kernel_table<dependent_t<pipeline_reference, Backend>>;
        if constexpr (tuned<Backend>)
            device.check_indices = &check_indices;
        else
            device.check_indices = &check_each_index;
        return device;
    }));
}

}  // namespace opslib
