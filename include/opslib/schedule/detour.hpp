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

// Adds a pipeline's part to the size of the scratch memory, and gives its start.
inline index_t take_room(const pipeline& next, index_t& bytes) {
    const index_t start = round_up(std::min(bytes, 4 * max_span_bytes), 16);
    bytes = start + next.count * next.output_size;
    return start;
}

// The parts of the scratch memory are further operands, after the call's own.
struct detour {
    heap_list<index_t> starts;
    // Each is a transfer and the numbers of its two operands.
    packed_bytes first_moves;
    packed_bytes last_moves;
    bool failed = false;

    // `plan` takes the diverted pipelines that are not linear, which run between the moves.
    OPSLIB_PLANNING detour(const checked_call& call, const auto& plan) {
        index_t bytes = 0;
        failed |= !call.for_each_pipeline([&](pipeline next) {
            const std::size_t part = call.operands().size() + starts.size();
            const std::size_t destination = std::exchange(next.destination, part);
            failed |= !starts.push_back(take_room(next, bytes)) || next.failed();
            transfer back = divert(next, next.output_size);
            if (back.count != 0 || back.pads()) packer{last_moves}(back, part, destination);
            if (next.count == 0 || failed) return;
            if (next.is_linear())
                return packer{first_moves}(static_cast<const transfer&>(next), next.source, part);
            plan(next);
            if (!next.accumulates()) return;
            swap_values(back.src, back.dst);  // it needs what the destination holds
            swap_values(back.from, back.to);
            packer{first_moves}(back, destination, part);
        });
        failed |= first_moves.failed() || last_moves.failed();
    }
};

constexpr status no_scratch(index_t bytes) {
    return {
        errc::out_of_memory,
        "the source overlaps the destination, and {} bytes of scratch memory were not to be had",
        bytes};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
