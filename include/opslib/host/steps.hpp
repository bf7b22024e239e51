// The host engine for the ops that are not linear.
#pragma once

#include <opslib/call/view_of.hpp>
#include <opslib/cpu/kernels/indexed.hpp>
#include <opslib/cpu/kernels/stitch.hpp>
#include <opslib/cpu/kernels/weave.hpp>
#include <opslib/host/plan.hpp>
#include <opslib/host/stages.hpp>
#include <opslib/reference/pipeline.hpp>
#include <opslib/schedule/steps.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline void steps_reference(const pipeline& whole, const std::byte* const* sources, std::byte* dst,
                            index_t first, index_t last) {
    reference_pipeline(whole, *sources, dst).run(first, last);
}

// The kernels for the finer granule also move the other type.
template <std::derived_from<reference_t> Backend, class In, class Out, type_set Types>
host_result schedule_call(const Backend& backend, step_needs<In, Out, Types>,
                          const call_arguments& given) {
    using engine = engine_for<Backend>;
    using finer = std::conditional_t<granule_of<In> <= granule_of<Out>, In, Out>;
    host_kernels kernels = plan_access::kernels<plan<Backend, finer>>(backend);
    kernels[family::weaving] = engine::weaving();
    if constexpr (Types != 0) {
        kernels[family::converting] = engine::converting();
        kernels.passes = engine::passes(type_set_tag<Types>{});
    }
    return engine::plan_steps(kernels, given);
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
        device[family::reference] = kernel_table<dependent_t<linear_reference, Backend>,
                                                 pipeline_reference<steps_reference>>;
        return device;
    }));
}

}  // namespace opslib
