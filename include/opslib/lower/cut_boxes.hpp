// From a pipeline to nests with tables. The destination's window is cut into boxes until every term
// of the index map is linear on each.
#pragma once

#include <numeric>

#include <opslib/core/callback.hpp>
#include <opslib/lower/box.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A term on the stretch of its argument where a box starts: its argument has `room_below` and
// `room_above` there, and each step of a loop uses some of that up.
class linear_stretch {
public:
    linear_stretch(const term& rule, index_t argument) : rule_(rule) {
        if (rule.kind == term_kind::quotient) {
            room_below = (argument % rule.bound + rule.bound) % rule.bound;
            room_above = rule.bound - 1 - room_below;
            value = (argument - room_below) / rule.bound;
        } else if (argument < 0) {
            room_above = -1 - argument;
            value = -argument;
        } else if (rule.kind == term_kind::guard && argument >= rule.bound) {
            room_below = argument - rule.bound;
            value = 1;
        } else {
            room_below = argument;
            if (rule.kind == term_kind::guard) room_above = rule.bound - 1 - argument;
        }
    }

    index_t drift(index_t stride) const {
        return rule_.kind == term_kind::quotient ? stride % rule_.bound : stride;
    }
    // The term's stride in a loop in which its argument has `stride`.
    index_t slope(index_t stride) const {
        return rule_.kind == term_kind::quotient ? stride / rule_.bound : value == 0 ? 0 : -stride;
    }
    // After how many steps of a loop a quotient is at the same place in a stretch.
    index_t period(index_t stride) const {
        return rule_.kind == term_kind::quotient ? rule_.bound / std::gcd(rule_.bound, stride)
                                                 : max_index;
    }

    index_t value = 0;  // for a guard, nonzero outside
    index_t room_below = max_index;
    index_t room_above = max_index;

private:
    const term& rule_;
};

using table_nest_sink = callback<bool(table_nest&)>;

class box_cutter {
public:
    box_cutter(const pipeline& call, const index_map& map, index_t budget, table_nest_sink emit)
        : call_(call), map_(map), terms_(map.terms.size()), budget_(budget), emit_(emit) {}

    OPSLIB_PLANNING bool run() {
        box whole;
        whole.columns = map_.columns();
        for (std::size_t c = 0; c < whole.columns; ++c) whole.origin[c] = map_.column(c).constant();
        for (std::size_t axis = 0; axis < map_.extents.size(); ++axis) {
            if (map_.extents[axis] == 1) continue;
            box_loop level{map_.extents[axis], {}};
            for (std::size_t c = 0; c < whole.columns; ++c)
                level.stride[c] = map_.column(c).factor(axis);
            whole.loops.push_back(level);
        }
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
            for (std::size_t c = t + 1; c < part.columns; ++c) {
                part.origin[c] = add_product(part.origin[c], map_.weight(t, c), here.value);
                for (box_loop& level : part.loops)
                    level.stride[c] = add_product(level.stride[c], map_.weight(t, c),
                                                  here.slope(level.stride[t]));
            }
            part.clear_column(t);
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

    struct crossing {
        std::size_t steepest;  // the loop that drifts most
        index_t fitting;       // how many of its indices stay in the stretch; 1 if none does
        bool at_start;         // no cut would align the box better with the stretches
    };

    static crossing first_crossing(const box& part, std::size_t t, linear_stretch here) {
        const auto drift = [&](std::size_t i) { return here.drift(part.loops[i].stride[t]); };
        std::size_t steepest = 0;
        for (std::size_t i = 0; i < part.loops.size(); ++i)
            if (magnitude(drift(i)) > magnitude(drift(steepest))) steepest = i;
        for (std::size_t i = 0; i < part.loops.size(); ++i)
            if (i != steepest)
                (drift(i) < 0 ? here.room_below : here.room_above) -=
                    magnitude(drift(i)) * (part.loops[i].extent - 1);
        if (here.room_below < 0 || here.room_above < 0) return {steepest, 1, true};
        const index_t pace = magnitude(drift(steepest));
        if (pace == 0) return {steepest, max_index, true};
        if (drift(steepest) < 0) std::swap(here.room_below, here.room_above);
        return {steepest, std::min(here.room_above / pace, max_index - 1) + 1,
                here.room_below < pace};
    }

    // A loop that drifts and goes through two periods or more, or else the number of loops.
    static std::size_t periodic_loop(const box& part, std::size_t t, const linear_stretch& here) {
        std::size_t i = 0;
        for (; i < part.loops.size(); ++i) {
            const box_loop& level = part.loops[i];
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
            for (std::size_t c = 0; c <= src; ++c) part.clear_column(c);
            for (std::size_t k = 0; k < std::min(table_at(call_, first_step), max_tables); ++k)
                part.clear_column(tables + k);
        }
        table_nest piece;
        piece.element = call_.output_size;
        piece.first_step = first_step;
        piece.src_offset = part.origin[src];
        piece.dst_offset = part.origin[dst];
        std::copy_n(part.origin + tables, max_tables, piece.table_offset);
        for (const box_loop& level : part.loops) {
            piece.loops.push_back({{level.extent, level.stride[src], level.stride[dst]}, {}});
            std::copy_n(level.stride + tables, max_tables, piece.loops.back().table);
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
