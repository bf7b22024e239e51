// Running the units of a job through a fused pass.
#pragma once

#include <opslib/cpu/convert/pass_sequence.hpp>
#include <opslib/cpu/primitives.hpp>
#include <opslib/lower/odometer.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct fused_notes : conversion_start {
    const bound_pass* only;
    // If a row has parts, the first goes from one to the next. A unit is one step of it.
    list_view<const table_loop> outer;
    index_t part;       // elements of a row at a time
    index_t last_part;  // which also takes a rest that is less than a round

    // With the fields that are the same for every unit.
    pass_planes planes;
    pass_pixels pixels;
    pass_tiles tiles;

    // For tiles. The second of the outer loops goes from strip to strip of columns.
    index_t last_columns;
    void (*tile_pass)(const pass_tiles&);

    OPSLIB_INLINE const std::byte* pair_at(const table_odometer& at) const {
        return only->a + (only->table == no_table ? 0 : at.table[only->table] * only->pair_size);
    }
    OPSLIB_INLINE index_t count_at(const table_odometer& at) const {
        return at.is_last(0) ? last_part : part;
    }
};

// Calls `body(at, a, count)` for each unit, with its pair and the elements of its row.
template <class Body>
OPSLIB_INLINE void for_each_unit(const fused_notes& plan, index_t first, index_t last, Body body) {
    for (table_odometer at(plan.outer, first, plan.origin); first++ < last;)
        body(at, plan.pair_at(at), plan.count_at(at));
}

template <auto Pass>
void run_fused_pixels(const job& task, const std::byte* src, std::byte* dst, index_t first,
                      index_t last) {
    const auto& plan = task.notes<fused_notes>();
    pass_pixels row = plan.pixels;
    for_each_unit(plan, first, last, [&](table_odometer& at, const std::byte* a, index_t count) {
        row.src = src + at.src;
        row.dst = dst + at.dst;
        row.a = a;
        row.count = count;
        (plan.only->code->*Pass)(row);
        at.advance();
    });
}

// The pass takes several units at once, if they are whole rows with the same pairs.
inline void run_fused_planes(const job& task, const std::byte* src, std::byte* dst, index_t first,
                             index_t last) {
    const auto& plan = task.notes<fused_notes>();
    const index_t alike = plan.planes.rows.extent;
    pass_planes rows = plan.planes;
    for (table_odometer at(plan.outer, first, plan.origin); first < last;) {
        rows.rows.extent = alike == 1 ? 1 : std::min(alike - first % alike, last - first);
        rows.src = src + at.src;
        rows.dst = dst + at.dst;
        rows.a = plan.pair_at(at);
        rows.count = plan.count_at(at);
        plan.only->code->planes(rows);
        first += rows.rows.extent;
        if (alike == 1)
            at.advance();
        else
            at.seek(first);
    }
}

inline void run_fused_tiles(const job& task, const std::byte* src, std::byte* dst, index_t first,
                            index_t last) {
    const auto& plan = task.notes<fused_notes>();
    const index_t round = plan.part;
    const index_t size = plan.only->out_size;
    pass_tiles band = plan.tiles;
    for_each_unit(plan, first, last, [&](table_odometer& at, const std::byte* a, index_t rows) {
        band.src = src + at.src;
        band.dst = dst + at.dst;
        band.a = a;
        band.columns = at.is_last(1) ? plan.last_columns : plan.tiles.columns;
        band.rows_done = 0;
        at.advance();
        if (const index_t rest = rows - round; rest != 0) {
            band.coming_src = address_of(band.src, rest * band.src_pitch);
            band.dst_ahead = round * size;
            plan.tile_pass(band);
            band.src += rest * band.src_pitch;
            band.dst += rest * size;
            band.rows_done = round - rest;
        }
        band.coming_src = address_of(src, at.src);
        // A column's first line is mostly the last of the band before.
        band.dst_ahead = at.dst - (band.dst - dst) + std::min(round * size, cache_line) - 1;
        plan.tile_pass(band);
    });
}

}  // namespace opslib::detail::inline OPSLIB_ISA
