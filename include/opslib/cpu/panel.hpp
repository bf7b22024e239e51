// A part of a matrix as the innermost loops see it.
#pragma once

#include <opslib/cpu/prefetcher.hpp>
#include <opslib/lower/odometer.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Element (row, column) goes from `src + row_src[row] + column_src[column]`
// to `dst + column_dst[column] + row * row_pitch`.
struct panel {
    const std::byte* src;
    std::byte* dst;
    const index_t* row_src;
    const index_t* column_src;
    const index_t* column_dst;
    index_t rows;
    index_t columns;
    index_t row_pitch;
    index_t element;
    index_t src_pitch;  // between the rows if they lie evenly, else 0
    index_t strip;      // how many columns tiles finish before they go down
    // From a byte to one that is worth prefetching; 0 for none.
    index_t dst_ahead;      // in the next patch
    lookahead soon;         // for a later tile
    bool aligns;            // vectors are aligned at the same rows in every column
    bool whole_lines;       // each cache line of a column should be written at once
    bool streaming;         // columns start and end with cache lines, or long elements with lanes
    bool dense;             // the rows adjoin in the destination, and the columns in the source
    bool low_tiles;         // the rows of a high one would collide in the first cache
    bool buffered = false;  // the rows are in a `patch_buffer`

    panel rows_from(index_t first, index_t count) const {
        panel part = *this;
        part.row_src += first;
        part.dst += first * row_pitch;
        part.rows = count;
        return part;
    }
    panel columns_from(index_t first, index_t count) const {
        panel part = *this;
        part.column_src += first;
        part.column_dst += first;
        part.columns = count;
        return part;
    }
};

// Moves a panel, and prefetches about one line for each line moved.
using panel_function = void(const panel&, line_cursor& ahead);

// What a kernel gives to the blocking around it.
struct panel_mover {
    panel_function* move;
    index_t side;  // the fewest rows and columns of a panel
    bool can_stream;
    bool has_tiles;
};

// Not inlined, so that its vectorised form is compiled once.
OPSLIB_NOINLINE inline void list_evenly(index_t offset, index_t step, index_t count,
                                        index_t* offsets) {
    for (index_t i = 0; i < count; ++i, offset += step) offsets[i] = offset;
}

// Lists one side's offsets for `count` positions of some loops, from `first` on.
OPSLIB_PLANNING inline void list_offsets(list_view<const loop> loops, index_t loop::*stride,
                                         index_t first, index_t count, index_t* offsets) {
    const loop inner = loops.empty() ? loop{1, 0, 0} : loops[0];
    const index_t step = inner.*stride;
    if (loops.size() <= 1 || first + count <= inner.extent)
        return list_evenly(first * step, step, count, offsets);
    // The start of each run of the inner loop is listed first, where no earlier run overwrites it.
    index_t digit = first % inner.extent;
    const index_t runs = divide_up(digit + count, inner.extent);
    const index_t* start = offsets + count - runs;
    list_offsets(loops.from(1), stride, first / inner.extent, runs, offsets + count - runs);
    for (const index_t* const end = offsets + count; offsets != end; digit = 0) {
        const index_t run = std::min<index_t>(end - offsets, inner.extent - digit);
        index_t offset = *start++ + digit * step;
        if (run >= 16) {
            list_evenly(offset, step, run, offsets);
        } else {
            for (index_t i = 0; i < run; ++i, offset += step) offsets[i] = offset;
        }
        offsets += run;
    }
}

// An ordinary store to part of a line holds up all later stores until the line has been read.
OPSLIB_PLANNING inline void prefetch_tops(const panel& part) {
    for (index_t column = 0; column < part.columns; ++column)
        prefetch(address_of(part.dst, part.column_dst[column]));
}

// For the slivers that are narrower than a kernel's `side`.
OPSLIB_PLANNING inline void move_singly(const panel& part) {
    for (index_t column = 0; column < part.columns; ++column)
        for (index_t row = 0; row < part.rows; ++row)
            copy_short(part.dst + part.column_dst[column] + row * part.row_pitch,
                       part.src + part.column_src[column] + part.row_src[row], part.element);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
