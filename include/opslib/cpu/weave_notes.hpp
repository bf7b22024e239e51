// Choosing how a weave's rows are put together.
#pragma once

#include <opslib/cpu/weave_borders.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

enum class weave_way {
    turns,     // each nest moves a few rows
    runs,      // row by row, as all the nests have runs
    bordered,  // row by row, with `borders`
    cells,     // by `lookups`
};

struct weave_notes : weave {
    weave_way way = weave_way::turns;
    weave_borders borders;
    weave_lookups lookups;  // kept only for cells

    OPSLIB_PLANNING void choose_way(bool has_lookup) {
        const auto is_run = [&](const nest_view& part) {
            return weave_borders::is_run(part, side);
        };
        if (std::all_of(nests, nests + size, is_run))
            way = weave_way::runs;
        else if (has_lookup && borders.make(*this))
            way = weave_way::bordered;
        else if (has_lookup && weave_lookups_maker(*this, lookups).make())
            way = weave_way::cells;
    }

    bool has_border() const {
        return std::min(row_form(nests[0], side).bytes, row_form(nests[size - 1], side).bytes) <
               cache_line;
    }

    // Putting such rows together in a buffer costs more than streaming saves.
    bool is_too_fine_to_stream() const {
        constexpr index_t least = 512;
        if (side == shared_side::source) return row_bytes < least * as_index(size);
        return has_border() && row_bytes < least && way != weave_way::cells;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
