// From the nests of a gather or a scatter to pieces.
#pragma once

#include <opslib/opencl/claims.hpp>
#include <opslib/opencl/pieces.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Whether the tuned kernels can follow the indices of a pipeline, if it has any.
inline bool indices_fit(const pipeline& whole, const device_limits& limits) {
    if (!whole.picks()) return true;
    const pick_map& pick = whole.pick;
    for (const block& inner : whole.chosen_tensor().blocks)
        if (inner.size != 1 && inner.axis >= pick.axis && inner.axis < pick.axis + pick.axes)
            return false;
    if (pick.axes > max_chosen_axes || pick.indices.end - pick.indices.lowest >= limits.span)
        return false;
    // They find a claim by a tuple's values alone, and mark it with the tuple's place.
    return claim_count(whole) == 0 ||
           (update_counts(whole).shared == 1 && check_no_aliasing(pick.indices));
}

inline index_use use_of(const pick_map& pick) {
    return pick.scatters ? index_use::scatter : index_use::gather;
}

inline index_format format_of(const pipeline& whole) {
    const pick_map& pick = whole.pick;
    index_format format;
    format.use = use_of(pick);
    format.is_wide = pick.index_size == 8;
    format.is_signed = pick.is_signed;
    for (std::size_t i = 0; i < pick.axes; ++i)
        format.axes.push_back({whole.chosen_tensor().axes[pick.axis + i].extent,
                               whole.chosen_stride(i), pick.within_tuple(i)});
    return format;
}

// A pick's nest with its rows innermost. The order of equal indices means nothing on a device.
inline table_nest picking_nest(const task& given) {
    table_nest work = *given.with_tables;
    if (const pipeline& whole = given.origin; whole.scatters()) {
        for (table_loop& level : work.loops) level.table[order_table] = 0;
        // Where only the indices move the destination, it steps by one slice at the least.
        const index_t nearest = finest_chosen_stride(whole);
        sort_loops(work.loops.begin(), work.loops.end(), [&](const loop& level) {
            return std::pair(level.dst == 0 ? nearest : level.dst, magnitude(level.src));
        });
        merge_loops(work.loops);
    }
    if (!given.picks_convert) fold_into_element(work);
    return work;
}

// For a pick that converts nothing.
inline void for_each_picking_piece(const table_nest& rows, const index_format& format,
                                   alignments base, const device_limits& limits, piece_sink emit) {
    const table_nest words = in_words(rows, format.shifted(base));
    cut_to_fit(words, words.element, limits, [&](const table_nest& part) {
        piece made = piece_of(plain_nest(part));
        add_indices(made, part, format);
        emit(made);
    });
}

// Those that claim slices, given any nest of the scatter: each has all the indices.
inline void for_each_claiming_piece(const task& given, const device_limits& limits,
                                    piece_sink emit) {
    table_nest tuples;
    tuples.element = 1;
    tuples.table_offset[index_table] = given.with_tables->table_offset[index_table];
    for (const table_loop& level : given.with_tables->loops) {
        if (level.table[index_table] == 0) continue;
        tuples.loops.push_back({{level.extent, 0, 0}, {}});
        tuples.loops.back().table[index_table] = level.table[index_table];
    }
    merge_loops(tuples.loops);
    index_format format = format_of(given.origin);
    format.use = index_use::claim;
    for_each_picking_piece(tuples, format, {}, limits, emit);
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
