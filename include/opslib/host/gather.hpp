// The host device for `gather`.
#pragma once

#include <opslib/cpu/kernels/pick.hpp>
#include <opslib/host/plan.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// They move bytes and shuffle none, so run-time dispatch has nothing to add.
template <class Arch, index_t Granule>
constexpr kernel_list kernels_of(const simd<Arch>&, family_tag<family::picking, Granule>) {
    return picking_kernels<Arch, Granule>;
}

template <std::derived_from<reference_t> Backend, class T>
result<host_device> device_of(const Backend& backend, gather_needs<T>) {
    host_device made = plan_access::device<plan<Backend, T>>(backend);
    made[family::picking] = kernels_of(backend, family_tag<family::picking, granule_of<T>>{});
    made[family::reference] = kernel_table<pipeline_reference<reference_gather>>;
    made.check_indices = &check_indices;
    return made;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
