// Whether a gather's destination meets an input, and the detour that makes that harmless.
#pragma once

#include <opslib/core/gather_call.hpp>
#include <opslib/pipeline/overlap.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The distances are the destination's address less each input's, in bytes. The destination must not
// be empty.
inline bool may_collide(const gather_call& call, index_t from_source, index_t from_indices) {
    const auto meets = [&](const geometry& read, index_t element_size, index_t distance) {
        window from, to;
        const footprint input{read, from, element_size, false};
        const footprint output{call.dst, to, call.element_size, false};
        if (read.count == 0 || !spans_meet(input, output, distance)) return false;
        from.cover(read.extents());
        to.cover(call.dst.extents());
        return may_collide(input, output, distance);
    };
    return meets(call.src, call.element_size, from_source) ||
           meets(call.indices, call.index_size, from_indices);
}

// Gathers into a dense buffer, and copies that.
struct gather_detour {
    gather_call aside;
    transfer back;

    explicit gather_detour(const gather_call& call) : aside(call) {
        const shape extents = call.dst.extents();
        aside.dst = {};
        set_extents(extents, aside.dst);
        back = {&gather_name, call.element_size, call.dst.count, true, aside.dst, call.dst, {}, {}};
        back.from.cover(extents);
        back.to = back.from;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
