// Every decision about one nest of a gather or a scatter, and what its runner hands on.
#pragma once

#include <opslib/cpu/picks/direct_moves.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct bound_pass;
struct pick_notes;

// The most slices whose offsets are worked out at a time.
inline constexpr index_t table_slices = 1024;

// Some of the parts of a group.
struct part_range {
    index_t first;
    index_t last;
};

// Slices whose offsets are in the tables.
struct slice_table : picks {
    index_t* other;            // `from` or `to`: that of the side which is not chosen
    const std::int16_t* kept;  // if not null, how far each lies past `first`: others were dropped
    index_t row;               // the first of the band
    part_range units;          // of the inner job

    index_t number_of(index_t i) const { return first + (kept ? kept[i] : i); }
};

struct pick_notes {
    index_reader reader;
    table_offsets origin;  // of the first slice, if its index were 0
    index_t slices = 1;
    index_t size = 0;  // of a slice on the chosen side, unless it is a job's
    void (*take)(const pick_notes&, const slice_table&) = nullptr;
    index_t ahead = 0;  // slices, to the row that is prefetched
    bool streams = false;

    // A *step* is a slice, or a batch if there are any. A unit is a part of a *group* of steps,
    // which no other group can overwrite. The parts are the inner job's units, or else divide the
    // group's slices by where they go.
    index_t group = 1;
    index_t parts = 1;
    bool parts_by_place = false;

    // The loops around the walk, whose positions are called rows. A band of them shares a table.
    list_view<const loop> outer;
    index_t rows = 1;
    index_t band = 1;
    // Of prefetching the chosen tensor: see `direct_picks`.
    index_t pace = 0;
    index_t short_row = 0;
    bool is_far = false;

    // The last two are only for slices that are too short to be divided by their place.
    pick_function* move = nullptr;
    bool moves_adjacent = false;               // so `move` reads one offset of the other side
    direct_function* move_directly = nullptr;  // if not null, in place of `move`

    // For each slice; or for each batch, with another for the last of a run.
    const job* inner = nullptr;
    const job* last_inner = nullptr;
    index_t batch = 0;

    // For rows that one pass converts.
    const bound_pass* pass = nullptr;
    bool pairs_along_rows = false;

    bool pairs_along_walk = false;  // so each slice starts elsewhere in the coefficients

    bool scatters() const { return reader.scatters(); }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
