// What makes overlap harmless: a call writes dense scratch memory, which is then copied to the
// destination.
#pragma once

#include <opslib/call/checked_call.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Turns a transfer, or a pipeline, into one that writes dense memory, and gives the way from there.
OPSLIB_PLANNING inline transfer divert(transfer& call, index_t output_size) {
    transfer back = call;
    const shape extents = call.to.extents();
    call.dst = {};
    set_extents(extents, call.dst);
    call.to.cover(extents);
    back.element_size = output_size;
    back.src = call.dst;
    back.from = call.to;
    return back;
}

// The opposite way, on which an accumulation's scratch memory gets what the destination holds.
inline transfer reversed(transfer call) {
    std::swap(call.src, call.dst);
    std::swap(call.from, call.to);
    return call;
}

constexpr status no_scratch(index_t bytes) {
    return {
        errc::out_of_memory,
        "the source overlaps the destination, and {} bytes of scratch memory were not to be had",
        bytes};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
