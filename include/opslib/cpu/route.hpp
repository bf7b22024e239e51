// How the blocks of a matrix reach the destination, which depends on its address.
//
// Streaming pays only for whole cache lines, and buffers are seldom aligned to one. Where lines
// start at the same row in every column, all blocks shift down to that row, and the last line of a
// column takes its missing rows from the top of the column that follows. Elsewhere blocks are
// staged.
#pragma once

#include <opslib/cpu/blocking.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct route {
    panel_function* mover = nullptr;  // null where blocks are staged
    bool streams = false;
    bool packed = false;      // a block's columns follow each other in the destination
    index_t row_shift = 0;    // the row at which the first whole cache line starts
    index_t shared_rows = 0;  // how many more rows complete a line that starts anywhere
};

OPSLIB_PLANNING inline route choose_route(const job& task, const std::byte* dst) {
    const auto& plan = task.notes<blocking>();
    const panel_functions& functions = plan.functions;
    const succession& next = plan.next_column;
    const index_t size = task.work.element;
    const bool packed = plan.rows.parts == 1 && next.distance == 1 && next.extent > 1;
    const route plain{functions.any, false, packed};
    if (task.level == residence::core || task.work.loops[0].dst != size) return plain;

    const index_t column_bytes = plan.shape.rows * size;
    const index_t lead = bytes_to_boundary(dst, cache_line);
    const bool lanes_align = (lead | plan.dst_alignment) % lane_bytes == 0;
    const bool lines_align = lanes_align && plan.rows.unit * size == cache_line &&
                             plan.dst_alignment == cache_line && column_bytes % cache_line == 0 &&
                             lead % size == 0;
    const bool few_partial_lines =
        packed || column_bytes >= 4 * cache_line || (lines_align && (lead == 0 || next.extent > 4));
    const bool streams = task.level == residence::memory && few_partial_lines;

    if (streams && functions.whole_lanes && lanes_align && size >= cache_line)
        return {functions.whole_lanes, true, packed};

    // Each run of packed columns ends in two slivers, so short runs are better staged.
    const bool wraps_often = lead != 0 && packed && next.extent < 64;
    if (lines_align && plan.tiles_write_lines() && !wraps_often)
        return {functions.whole_lines, streams, packed, lead / size};

    if (size > max_staged_element || !(streams || plan.collides)) return plain;
    if (streams && !lines_align) return {nullptr, true, packed, 0, divide_up(cache_line - 1, size)};
    return {nullptr, streams, packed, streams && !packed ? lead / size : 0};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
