// The host device for `gather`.
#pragma once

#include <opslib/cpu/kernels/pick.hpp>
#include <opslib/host/plan.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct gather_reference {
    static void start(job& task, const pipeline&) {
        task.run_jointly = [](const job& kept, const std::byte* const* sources,
                              std::byte* const* destinations, index_t, index_t) {
            const auto& [call, pads] = kept.notes<reference_notes>();
            if (pads) clear_padding(call->dst, call->output_size, destinations[0]);
            reference_gather(*call, sources[0], sources[1], destinations[0]);
        };
    }
};

// They move bytes and shuffle none, so run-time dispatch has nothing to add.
template <class Arch, index_t Granule>
constexpr kernel_list kernels_of(const simd<Arch>&, family_tag<family::picking, Granule>) {
    return picking_kernels<Arch, Granule>;
}

template <std::derived_from<reference_t> Backend, class T>
result<host_device> device_of(const Backend& backend, gather_needs<T>) {
    host_device made = plan_access::device<plan<Backend, T>>(backend);
    made[family::picking] = kernels_of(backend, family_tag<family::picking, granule_of<T>>{});
    made[family::reference] = kernel_table<pipeline_reference<gather_reference>>;
    made.check_indices = &check_indices;
    return made;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
