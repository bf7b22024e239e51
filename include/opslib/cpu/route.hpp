// How the patches of a matrix reach the destination, which depends on the tensors' addresses.
//
// Buffers are seldom aligned to a cache line. Where lines start at the same row in every column, or
// at the same column in every row, the edges of the patches shift there. Streaming pays only for
// whole lines, so a streamed column's last line takes its missing rows from the column that
// follows.
#pragma once

#include <opslib/cpu/blocking.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct route {
    bool streams = false;
    index_t wrapped_rows = 0;  // above the first whole line of a streamed column
    // Added to the edges between patches.
    index_t row_shift = 0;
    index_t column_shift = 0;
};

// The shift that brings the edges of a partition to cache lines, if one of whole lanes does: small
// matrices that lie side by side must keep their tiles.
OPSLIB_PLANNING inline index_t shift_to_lines(const partition& parts, const std::byte* first,
                                              index_t size) {
    const index_t past = static_cast<index_t>(address_of(first) % cache_line);
    return parts.unit * size == cache_line && parts.units_per_part > 1 && past % lane_bytes == 0
               ? -past / size
               : 0;
}

OPSLIB_PLANNING inline route choose_route(const job& task, const std::byte* src,
                                          const std::byte* dst) {
    const auto& plan = task.notes<blocking>();
    const index_t size = task.work.element;
    route chosen;
    if (plan.src_alignment >= cache_line / 2)
        chosen.column_shift = shift_to_lines(plan.columns, src, size);

    if (plan.buffered == buffering::runs) return {true, 0, 0, chosen.column_shift};
    const index_t lead = bytes_to_boundary(dst, cache_line);
    if (plan.streams && lead % lane_bytes == 0) {
        if (size >= cache_line) return {true};
        if (lead == 0 || plan.streams_unaligned(size))
            return {true, lead / size, lead / size, chosen.column_shift};
    }
    if (plan.dst_alignment >= cache_line / 2)
        chosen.row_shift = shift_to_lines(plan.rows, dst, size);
    return chosen;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
