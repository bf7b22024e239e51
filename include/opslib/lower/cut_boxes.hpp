// From a pipeline to nests with tables. The destination's window is cut into boxes until every term
// of the index map is linear on each.
#pragma once

#include <opslib/core/callback.hpp>
#include <opslib/lower/linear_stretch.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

using table_nest_sink = callback<bool(table_nest&)>;

class box_cutter {
public:
    box_cutter(const pipeline& call, const index_map& map, index_t budget, table_nest_sink emit)
        : call_(call), map_(map), terms_(map.terms.size()), budget_(budget), emit_(emit) {}

    OPSLIB_PLANNING bool run() {
        box whole(map_);
        return resolve(whole, 0);
    }

private:
    // Goes on from term `first`.
    OPSLIB_PLANNING bool resolve(box& part, std::size_t first) {
        for (std::size_t t = first; t < terms_; ++t) {
            if (!map_.needs(t)) continue;
            merge_loops(part.loops);
            if (!cut_to_fit(part, t)) return false;
            const linear_stretch here(map_.terms[t], part.origin[t]);
            if (map_.terms[t].kind == term_kind::guard && here.value != 0)
                return finish(part, map_.terms[t].step + 1);
            substitute(map_, t, here, part);
        }
        return finish(part, 0);
    }

    // Resolves parts of a box, until a term is linear on what is left.
    bool cut_to_fit(box& part, std::size_t t) {
        while (!part.loops.empty() && !part.loops.failed()) {
            const linear_stretch here(map_.terms[t], part.origin[t]);
            const auto [steepest, fitting, at_start] = first_crossing(part, t, here);
            if (fitting >= part.loops[steepest].extent) return true;
            const std::size_t periodic = periodic_loop(part, t, here);
            if (periodic == part.loops.size() || (periodic == steepest && !at_start)) {
                if (!cut_off(part, t, steepest, fitting)) return false;
                continue;
            }
            const index_t extent = part.loops[periodic].extent;
            const index_t period = here.period(part.loops[periodic].stride[t]);
            if (extent % period == 0)
                part.factor(periodic, period);
            else if (!cut_off(part, t, periodic, round_down(extent, period)))
                return false;
        }
        return !part.loops.failed();
    }

    // A loop that drifts and goes through two periods or more, or else the number of loops.
    static std::size_t periodic_loop(const box& part, std::size_t t, const linear_stretch& here) {
        std::size_t i = 0;
        for (; i < part.loops.size(); ++i) {
            const box_loop level = part.loops[i];
            if (here.drift(level.stride[t]) != 0 &&
                level.extent / 2 >= here.period(level.stride[t]))
                break;
        }
        return i;
    }

    // Resolves the first `count` indices of a loop, and leaves the others.
    OPSLIB_PLANNING bool cut_off(box& part, std::size_t t, std::size_t which, index_t count) {
        box head = part;
        if (--budget_ <= 0 || head.loops.failed()) return false;
        head.narrow(which, 0, count);
        part.narrow(which, count, part.loops[which].extent - count);
        return resolve(head, t);
    }

    OPSLIB_PLANNING bool finish(box& part, std::size_t first_step) {
        const std::size_t src = terms_;
        const std::size_t dst = src + 1;
        const std::size_t tables = dst + 1;
        if (first_step != 0) {
            part.clear_column(src);
            if (call_.gathers()) part.clear_column(tables + index_table);
            if (has_zero_point_table(call_) && call_.scaling->step < first_step)
                part.clear_column(tables + zero_point_table);
            for (std::size_t k = 0; k < std::min(table_at(call_, first_step), max_tables); ++k)
                part.clear_column(tables + k);
        }
        table_nest piece;
        piece.element = call_.output_size;
        piece.first_step = first_step;
        piece.src_offset = part.origin[src];
        piece.dst_offset = part.origin[dst];
        std::memcpy(piece.table_offset, part.origin + tables, sizeof piece.table_offset);
        resize(piece.loops, part.loops.size());
        for (std::size_t i = 0; i < part.loops.size(); ++i) {
            const auto [extent, stride] = part.loops[i];
            static_cast<loop&>(piece.loops[i]) = {extent, stride[src], stride[dst]};
            std::memcpy(piece.loops[i].table, &stride[tables], sizeof piece.table_offset);
        }
        simplify_loops(piece);
        return !part.loops.failed() && emit_(piece);
    }

    const pipeline& call_;
    const index_map& map_;
    std::size_t terms_;
    index_t budget_;
    table_nest_sink emit_;
};

// Calls `emit` for each nest, until it returns false. The nests write disjoint elements, and
// none of the destination's padding.
//
// Returns whether all were emitted. If not, and `emit` did not refuse, the pipeline needs too many
// nests to be worth planning, and must be evaluated element by element.
OPSLIB_PLANNING inline bool cut_into_nests(const pipeline& call, table_nest_sink emit) {
    if (call.count == 0) return true;
    const index_t budget = std::clamp<index_t>(call.count / 64, 256, 4096);
    const index_map map(call);
    return map.is_complete() && box_cutter(call, map, budget, emit).run();
}

}  // namespace opslib::detail::inline OPSLIB_ISA
