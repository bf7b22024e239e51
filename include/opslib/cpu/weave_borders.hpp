// The narrow borders of a long row, each made by one byte lookup in that row.
#pragma once

#include <opslib/cpu/weave_lookups.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Their lanes are the first and the last of a row, and are stored before the body.
struct weave_borders {
    struct border {
        std::byte picks[lane_bytes];
        index_t from;  // in the body's row
    };

    std::size_t body = 0;  // its nest
    border ends[2];

    static bool is_run(const nest_view& part, shared_side side) {
        return part.element >= cache_line && row_form(part, side).within.extent == 1;
    }

    // False unless the weave is one run with such borders.
    OPSLIB_PLANNING bool make(const weave& work) {
        if (work.side != shared_side::destination) return false;
        while (body < work.size && !is_run(work.nests[body], work.side)) ++body;
        return body < work.size && pick(work, 0, body, ends[0]) &&
               pick(work, body + 1, work.size, ends[1]);
    }

    // Where a nest starts in its border's lane. It is outside if the border is too wide.
    index_t place_in_lane(const weave& work, std::size_t nest) const {
        const index_t in_row = work.nests[nest].dst_offset - work.nests[0].dst_offset;
        return nest < body ? in_row : in_row - (work.row_bytes - lane_bytes);
    }

private:
    bool pick(const weave& work, std::size_t first, std::size_t end, border& made) const {
        const nest_view& run = work.nests[body];
        index_t source_at[lane_bytes];
        std::fill_n(source_at, lane_bytes, max_index);
        made.from = run.element - lane_bytes;
        for (std::size_t i = first; i < end; ++i) {
            const nest_view& part = work.nests[i];
            const row_form form(part, work.side);
            const index_t to = place_in_lane(work, i);
            if (to < 0 || to + form.bytes > lane_bytes) return false;
            if (is_same_in_all_rows(form)) continue;
            if (!steps_alike(work, i, body)) return false;
            for (index_t k = 0; k < form.bytes; ++k) {
                const index_t from = part.src_offset - run.src_offset +
                                     k / part.element * form.within.src + k % part.element;
                if (from < 0 || from >= run.element) return false;
                source_at[to + k] = from;
                made.from = std::min(made.from, from);
            }
        }
        for (index_t k = 0; k < lane_bytes; ++k) {
            const bool is_wanted = source_at[k] != max_index;
            if (is_wanted && source_at[k] - made.from >= lane_bytes) return false;
            made.picks[k] = static_cast<std::byte>(is_wanted ? source_at[k] - made.from : 0x80);
        }
        return true;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
