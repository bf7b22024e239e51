// The launch before a tuned scatter, on any device: one work-item per tuple of indices, which
// claims its slice. See opencl/claims.hpp.
#pragma once

#include <opslib/opencl/kernels/picking.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl::claim_slices {

inline constexpr std::string_view source = R"CL(
kernel void NAME(COMMON_ARGUMENTS, uint end, uint count PICKING_ARGUMENTS) {
    GET_NEST(end + members);
    const uint position = GROUP * (uint)get_local_size(0) + (uint)get_local_id(0);
    if (position >= count) return;
    const offsets at = locate_all(nest, 0, end, position);
    FOLLOW_TUPLES(nest + end, members, &at);
    if (!valid[0]) return;
#if ON_KNOWN_CPU
    // Its stores are indivisible, and an exchange would wait for the cache line.
    claims[slice[0]] = MARK_OF(nest + end, at);
#else
    atomic_xchg(claims + slice[0], MARK_OF(nest + end, at));
#endif
}
)CL";

inline void prepare(launch& task, const device_limits& limits) {
    task.form.item_elements = 1;
    const index_t count = task.spread(1, limits);
    task.set({task.loop_count, count});
    add_chosen_axes(task);
}

inline constexpr kernel entry{
    "claim_slices", {picking_source, source}, made_for::gpus, suits_any, prepare};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl::claim_slices
