// What makes overlap harmless: a call writes dense scratch memory, which is then copied to the
// destination. A scatter, which writes only some of its destination, reads copies instead.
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

// Makes a tensor dense, and gives the way there.
OPSLIB_PLANNING inline transfer make_dense(geometry& tensor, index_t element_size) {
    transfer aside;
    aside.element_size = element_size;
    aside.count = tensor.count;
    aside.src = tensor;
    aside.from.cover(tensor.extents());
    aside.to = aside.from;
    set_extents(tensor.extents(), aside.dst);
    tensor = aside.dst;
    return aside;
}

// Adds a pipeline's parts to the size of the scratch memory, and calls `found(start)` for each.
inline void take_room(const pipeline& next, index_t& bytes, callback<void(index_t)> found) {
    const auto take = [&](index_t size) {
        const index_t start = round_up(std::min(bytes, 4 * max_span_bytes), 16);
        bytes = start + size;
        found(start);
    };
    if (!next.scatters()) return take(next.count * next.output_size);
    take(next.reads_source() ? next.src.count * next.element_size : 0);
    take(next.pick.indices.count * next.pick.index_size);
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
            take_room(next, bytes, [&](index_t start) { failed |= !starts.push_back(start); });
            failed |= next.failed();
            if (next.scatters()) {
                const std::size_t source = std::exchange(next.source, part);
                if (next.reads_source())
                    packer{first_moves}(make_dense(next.src, next.element_size), source, part);
                packer{first_moves}(make_dense(next.pick.indices, next.pick.index_size), source + 1,
                                    part + 1);
                if (!failed) plan(next);
                return;
            }
            const std::size_t destination = std::exchange(next.destination, part);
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
