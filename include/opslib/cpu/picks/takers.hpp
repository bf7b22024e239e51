// What can be done with a table of slices.
#pragma once

#include <opslib/cpu/convert/pass_sequence.hpp>
#include <opslib/cpu/picks/notes.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Moves them in every row of a band.
inline void move_slices(const pick_notes& plan, const slice_table& table) {
    if (plan.outer.empty()) return plan.move(table);
    const loop inner = plan.outer[0];
    odometer outer(plan.outer.from(1), table.row / inner.extent);
    index_t left = std::min(plan.band, plan.rows - table.row);
    for (index_t start = table.row % inner.extent; left > 0; start = 0, outer.advance()) {
        picks part = table;
        part.src += outer.src + start * inner.src;
        part.dst += outer.dst + start * inner.dst;
        part.repeats = {std::min(left, inner.extent - start), inner.src, inner.dst};
        plan.move(part);
        left -= part.repeats.extent;
    }
}

// Runs a job that was prepared for the first slice, with the coefficients of another.
inline void run_for_slice(const pick_notes& plan, const job& inner, index_t slice,
                          const std::byte* src, std::byte* dst, part_range units) {
    src += inner.work.src_offset;
    dst += inner.work.dst_offset;
    if (!plan.pairs_along_walk) return inner.run(inner, src, dst, units.first, units.last);
    alignas(job) std::byte room[sizeof(job)];
    job& own = *inner.keep_at(room);
    const table_odometer at(plan.reader.walk(), slice);
    for (std::size_t k = 0; k < coefficient_tables(plan.reader.call()); ++k)
        own.notes<conversion_start>().origin.table[k] += at.table[k];
    own.run(own, src, dst, units.first, units.last);
}

inline void run_slice_jobs(const pick_notes& plan, const slice_table& table) {
    for (index_t i = 0; i < table.count; ++i)
        run_for_slice(plan, *plan.inner, table.number_of(i), table.src + table.from[i],
                      table.dst + table.to[i], table.units);
}

// The pass takes at once all the rows that have the same coefficients.
inline void convert_slice_rows(const pick_notes& plan, const slice_table& table) {
    const bound_pass& only = *plan.pass;
    const pass& code = plan.pairs_along_rows ? *only.varying_code : *only.code;
    std::uintptr_t places = address_of(table.dst);
    for (index_t i = 0; plan.streams && i < table.count; ++i) places |= as_size(table.to[i]);
    pass_rows rows{};
    rows.src = table.src;
    rows.dst = table.dst;
    rows.count = plan.size / (plan.scatters() ? only.out_size : only.in_size);
    rows.rows = plan.pairs_along_walk ? 1 : table.count;
    rows.streaming = plan.streams && places % lane_bytes == 0;
    rows.pairs = {only.a, only.to_b, 0, plan.pairs_along_rows ? max_index : 0, 0};
    line_queue nothing{};
    table_odometer at(plan.reader.walk(), table.first);
    for (index_t i = 0, reached = table.first; i < table.count; i += rows.rows) {
        rows.listed = {table.from + i, table.to + i, plan.ahead};
        if (plan.pairs_along_walk) {
            for (; reached < table.number_of(i); ++reached) at.advance();
            rows.pairs.a = only.a + at.table[only.table] * only.pair_size;
        }
        code.run(rows, nothing);
    }
}

// The room for the slices of a batch, which lie side by side while they are converted.
inline constexpr index_t batch_room = 8192;

inline void convert_batch(const pick_notes& plan, const slice_table& table) {
    alignas(cache_line) std::byte buffer[batch_room];
    const list_view<const table_loop> walk = plan.reader.walk();
    const bool is_whole = walk[0].extent - table.first % walk[0].extent >= plan.batch;
    const job& inner = is_whole ? *plan.inner : *plan.last_inner;
    const table_odometer at(walk, table.first);
    const index_t entries = plan.moves_adjacent ? 1 : table.count;
    for (index_t i = 0; i < entries; ++i)
        table.other[i] = (table.number_of(i) - table.first) * plan.size;
    picks between = table;
    if (plan.scatters()) {
        run_for_slice(plan, inner, table.first, table.src + at.src, buffer, {0, inner.units});
        between.src = buffer;
        plan.move(between);
    } else {
        between.dst = buffer;
        plan.move(between);
        run_for_slice(plan, inner, table.first, buffer, table.dst + at.dst, {0, inner.units});
    }
}

}  // namespace opslib::detail::inline OPSLIB_ISA
