// The host device for the ops that are not linear.
#pragma once

#include <opslib/call/view_of.hpp>
#include <opslib/cpu/kernels/indexed.hpp>
#include <opslib/cpu/kernels/weave.hpp>
#include <opslib/host/plan.hpp>
#include <opslib/reference/pipeline.hpp>
#include <opslib/schedule/steps.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct steps_reference {
    static void start(job& task, const pipeline& whole) {
        task.units = std::max<index_t>(whole.count, 1);
        task.run = [](const job& kept, const std::byte* src, std::byte* dst, index_t first,
                      index_t last) {
            const auto& [call, pads] = kept.notes<reference_notes>();
            if (pads && first == 0) clear_padding(call->dst, call->output_size, dst);
            reference_pipeline(*call, src, dst).run(first, std::min(last, call->count));
        };
    }
};

template <class Arch>
constexpr kernel_list kernels_of(const simd<Arch>&, family_tag<family::weaving>) {
    return weaving_kernels<Arch>;
}

// The kernels for the finer granule also move the other type.
template <std::derived_from<reference_t> Backend, class In, class Out, type_set Types>
result<host_device> device_of(const Backend& backend, step_needs<In, Out, Types>) {
    using finer = std::conditional_t<granule_of<In> <= granule_of<Out>, In, Out>;
    host_device made = plan_access::device<plan<Backend, finer>>(backend);
    made[family::weaving] = kernels_of(backend, family_tag<family::weaving>{});
    if constexpr (Types != 0)
        made[family::converting] = kernels_of(backend, family_tag<family::converting, 1, Types>{});
    if (made.is_tuned()) made[family::indexing] = indexing_kernels<>;
    made[family::reference] = kernel_table<linear_reference, pipeline_reference<steps_reference>>;
    return made;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
