// The host device for the ops that are not linear.
#pragma once

#include <opslib/call/view_of.hpp>
#include <opslib/cpu/kernels/indexed.hpp>
#include <opslib/cpu/kernels/weave.hpp>
#include <opslib/host/plan.hpp>
#include <opslib/reference/pipeline.hpp>
#include <opslib/schedule/steps.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline void steps_reference(const pipeline& whole, const std::byte* const* sources, std::byte* dst,
                            index_t first, index_t last) {
    reference_pipeline(whole, *sources, dst).run(first, last);
}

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
