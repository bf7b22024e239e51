// The first or the last pass of a permutation, for slabs so large that a buffer would not stay in
// the cache. Between this pass and the cycles, each slab lies in the place of the one before, and
// the first in scratch memory. So each moves just once.
#pragma once

#include <opslib/host/in_place/planning.hpp>

namespace opslib::detail::inline OPSLIB_ISA::in_place {

class lagging_sweep {
public:
    // On the side of the cycles, the slabs are the dense bytes from `start` on.
    OPSLIB_PLANNING void plan(pass_planning& tools, pass_end end, nest slab, nest across,
                              index_t start) {
        is_first_ = end == pass_end::first;
        start_ = start;
        slab_bytes_ = slab.bytes();
        slabs_ = across.count();
        if (is_first_)
            sort_by_destination(across);
        else
            simplify_loops(across);
        outer_ = tools.memory.keep_copy(across.loops.data(), across.loops.size());
        slab.src_offset = across.src_offset - (is_first_ ? 0 : start);
        slab.dst_offset = across.dst_offset - (is_first_ ? start : 0);
        move_ = tools.prepare_move(slab, tools.level, /*may_stream=*/false);
    }

    index_t scratch_bytes() const { return slab_bytes_; }

    OPSLIB_PLANNING void run(const pass_memory& on, std::byte* first_slab) const {
        for (index_t turn = 0; turn < slabs_; ++turn) {
            const index_t number = is_first_ ? turn : slabs_ - 1 - turn;
            const odometer at(outer_, number);
            std::byte* const lagging =
                number == 0 ? first_slab : on.tensor + start_ + (number - 1) * slab_bytes_;
            if (is_first_)
                on.share(*move_, slab_bytes_, on.tensor + at.src, lagging);
            else
                on.share(*move_, slab_bytes_, lagging, on.tensor + at.dst);
        }
    }

private:
    list_view<const loop> outer_;
    const job* move_ = nullptr;
    index_t start_ = 0;
    index_t slab_bytes_ = 0;
    index_t slabs_ = 0;
    bool is_first_ = true;
};

}  // namespace opslib::detail::inline OPSLIB_ISA::in_place
