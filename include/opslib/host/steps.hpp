// The host engine for the ops that are not linear.
#pragma once

#include <opslib/call/view_of.hpp>
#include <opslib/cpu/kernels/indexed.hpp>
#include <opslib/cpu/kernels/stitch.hpp>
#include <opslib/cpu/kernels/weave.hpp>
#include <opslib/host/pipelines.hpp>
#include <opslib/host/stages.hpp>
#include <opslib/schedule/steps.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <std::derived_from<reference_t> Backend, class In, class Out, type_set Types>
host_result schedule_call(const Backend& backend, step_needs<In, Out, Types>,
                          const call_arguments& given) {
    host_kernels kernels = detail::kernels_between<In, Out, Types>(backend);
    kernels[family::weaving] = engine_for<Backend>::weaving();
    return engine_for<Backend>::plan_steps(kernels, given);
}

}  // namespace opslib::detail::inline OPSLIB_ISA

namespace opslib {

template <class Backend>
detail::kernel_list host_engine<Backend>::parts::weaving() {
    if constexpr (detail::tuned<Backend>)
        return detail::weaving_kernels<detail::architecture_t<Backend>>;
    else
        return {};
}

template <class Backend>
detail::host_result host_engine<Backend>::parts::plan_steps(const detail::host_kernels& kernels,
                                                            const detail::call_arguments& given) {
    using namespace detail;
    return hold(schedule_steps<dependent_t<host_device, Backend>>(given, [&] {
        host_device device(kernels);
        if constexpr (tuned<Backend>) {
            device[family::indexing] = indexing_kernels<architecture_t<Backend>>;
            if (given.kind == call_kind::chain) {
                device[family::staging] = kernel_table<dependent_t<stages_kernel, Backend>>;
                device.choose_way = &choose_way;
                device.runs_once = given.runs_once;
            }
        }
        device[family::reference] =
            kernel_table<dependent_t<linear_reference, Backend>, pipeline_reference>;
        return device;
    }));
}

}  // namespace opslib
