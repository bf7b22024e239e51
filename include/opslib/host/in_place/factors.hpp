// A permutation as the product of three. Slabs that are large enough have loops in common, whatever
// the permutation. The first factor makes those loops the innermost of each slab of the source, the
// second takes the resulting runs to their slabs of the destination, and the third orders these.
#pragma once

#include <opslib/host/in_place/slabs.hpp>

namespace opslib::detail::inline OPSLIB_ISA::in_place {

// It covers only whole slabs. The first factor closes the gaps that the rest leaves, and the third
// opens them.
class factors {
public:
    // The nest is sorted by its source, and both its sides are the dense bytes from `start` on.
    OPSLIB_PLANNING factors(const table_nest& work, index_t start, const slab_choice& chosen)
        : element_(work.element) {
        layouts_[0].offset = work.src_offset;
        layouts_[3].offset = work.dst_offset;
        for (const loop& level : work.loops) {
            const loop_split split(level, chosen.source, chosen.destination);
            for (const index_t steps : {index_t{1}, split.inner}) {
                const index_t extent = (steps == 1 ? split.inner : split.kept) / steps;
                if (extent == 1) continue;
                layouts_[0].strides[parts_.size()] = level.src * steps;
                layouts_[3].strides[parts_.size()] = level.dst * steps;
                parts_.push_back({extent, {split.in_source > steps, split.in_destination > steps}});
            }
        }
        const layout& runs = layouts_[chosen.turns_first ? 3 : 0];
        put_runs_first(start, runs, layouts_[0], layouts_[1]);
        put_runs_first(start, runs, layouts_[3], layouts_[2]);
    }

    // None of these is simplified.
    nest middle() const { return between(1, true, true); }
    nest at(pass_end end) const { return between(number_of(end), true, true); }
    nest within_slab(pass_end end) const { return between(number_of(end), true, false); }
    nest across_slabs(pass_end end) const { return between(number_of(end), false, true); }

private:
    // A loop that no slab cuts.
    struct part {
        index_t extent;
        bool in_slab[2];  // of the source, and of the destination

        bool is_in_run() const { return in_slab[0] && in_slab[1]; }
    };

    struct layout {
        index_t offset;
        index_t strides[max_loops];  // by part
    };

    static std::size_t number_of(pass_end end) { return end == pass_end::first ? 0 : 2; }

    // Makes a dense layout: the parts of a run in the order and direction of `runs`, and around
    // them the others in those of `rest`.
    OPSLIB_PLANNING void put_runs_first(index_t start, const layout& runs, const layout& rest,
                                        layout& made) const {
        const auto model = [&](std::size_t i) {
            return (parts_[i].is_in_run() ? runs : rest).strides[i];
        };
        const auto is_inside = [&](std::size_t inner, std::size_t outer) {
            if (parts_[inner].is_in_run() != parts_[outer].is_in_run())
                return parts_[inner].is_in_run();
            return magnitude(model(inner)) < magnitude(model(outer));
        };
        made.offset = start;
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            index_t stride = element_;
            for (std::size_t k = 0; k < parts_.size(); ++k)
                if (is_inside(k, i)) stride *= parts_[k].extent;
            made.strides[i] = model(i) < 0 ? -stride : stride;
            if (model(i) < 0) made.offset += stride * (parts_[i].extent - 1);
        }
    }

    OPSLIB_PLANNING nest between(std::size_t number, bool inner, bool outer) const {
        const layout &from = layouts_[number], &to = layouts_[number + 1];
        nest work;
        work.element = element_;
        work.src_offset = from.offset;
        work.dst_offset = to.offset;
        for (std::size_t i = 0; i < parts_.size(); ++i)
            if (parts_[i].in_slab[number / 2] ? inner : outer)
                work.loops.push_back({parts_[i].extent, from.strides[i], to.strides[i]});
        return work;
    }

    index_t element_;
    inline_list<part, max_loops> parts_;
    layout layouts_[4];  // before and after each factor
};

}  // namespace opslib::detail::inline OPSLIB_ISA::in_place
