// Sorting the loops of a gather or a scatter into those of a slice, of the walk, and around it.
#pragma once

#include <opslib/cpu/picks/notes.hpp>
#include <opslib/lower/picks.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class pick_loops {
public:
    using list = inline_list<table_loop, max_loops>;

    // A loop that does not step through the indices goes inside them if the destination's strides
    // put it there.
    OPSLIB_PLANNING explicit pick_loops(const task& given)
        : slice(*given.with_tables), call_(given.origin) {
        slice.src_offset = slice.dst_offset = 0;
        keep_coefficient_tables(call_, slice.table_offset);
        slice.loops.clear();
        index_t pitch = call_.scatters() ? finest_chosen_stride(call_) : max_index;
        for (const table_loop& level : given.with_tables->loops)
            if (picks(level) && level.dst != 0) pitch = std::min(pitch, magnitude(level.dst));
        for (const table_loop& level : given.with_tables->loops)
            (picks(level) ? walk : level.dst < pitch ? slice.loops : outer).push_back(level);
        if (call_.scatters()) order_writes();
        if (!given.picks_convert) fold_into_element(slice);
    }

    table_nest slice;
    list walk;
    list outer;

    // Takes the loops of the slice from `first` on into the walk, as its innermost.
    void walk_through_slice(std::size_t first) {
        list joined;
        for (const table_loop& level : list_view(slice.loops).from(first)) joined.push_back(level);
        append(joined, walk);
        walk = joined;
        resize(slice.loops, first);
    }

    void walk_through_outer() { append(walk, outer); }

    // Gives the notes the walk.
    OPSLIB_PLANNING void start(pick_notes& notes, const table_nest& whole, job_store& store) {
        if (walk.empty()) walk.push_back({{1, 0, 0}, {}});
        const pipeline* const kept = store.keep(call_);
        if (kept) notes.reader = index_reader(*kept, walk, store);
        notes.origin.src = whole.src_offset;
        notes.origin.dst = whole.dst_offset;
        notes.origin.table[index_table] = whole.table_offset[index_table];
        for (const table_loop& level : walk) {
            notes.slices *= level.extent;
            for (std::size_t k = 0; k < coefficient_tables(call_); ++k)
                notes.pairs_along_walk |= level.table[k] != 0;
        }
    }

    // Cuts the work into groups and parts, and gives the number of units.
    OPSLIB_PLANNING index_t share_out(pick_notes& notes) const {
        constexpr index_t enough_units = 16, parts_by_place = 64;
        index_t steps = 1;
        for (const table_loop& level : walk) {
            const bool in_batches = notes.batch != 0 && &level == walk.data();
            steps *= in_batches ? divide_up(level.extent, notes.batch) : level.extent;
            if (may_overwrite(call_, level)) notes.group = steps;
        }
        const index_t groups = divide_up(notes.rows, notes.band) * (steps / notes.group);
        if (notes.inner && notes.batch == 0) notes.parts = notes.inner->units;
        // Dropping a short slice costs more than moving it.
        notes.parts_by_place = (notes.size == 0 || notes.size >= cache_line) &&
                               notes.group > notes.parts && groups * notes.parts < enough_units;
        if (notes.parts_by_place) notes.parts = parts_by_place;
        return groups * notes.parts;
    }

private:
    static void append(list& all, list& more) {
        for (const table_loop& level : more) all.push_back(level);
        more.clear();
    }

    bool picks(const table_loop& level) const {
        return level.table[index_table] != 0 || may_overwrite(call_, level);
    }

    // Follows the indices in memory, as far as the order of rival writes allows.
    void order_writes() {
        sort_loops(walk.begin(), walk.end(),
                   [](const table_loop& level) { return magnitude(level.table[index_table]); });
        list rivals;
        for (const table_loop& level : walk)
            if (may_overwrite(call_, level)) rivals.push_back(level);
        sort_loops(rivals.begin(), rivals.end(),
                   [](const table_loop& level) { return level.table[order_table]; });
        const table_loop* next = rivals.begin();
        for (table_loop& level : walk)
            if (may_overwrite(call_, level)) level = *next++;
    }

    const pipeline& call_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
