// A part of a matrix as the innermost loops see it.
#pragma once

#include <opslib/cpu/prefetcher.hpp>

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
    index_t sweep;   // how many lanes of each row tiles finish before they go down
    bool streaming;  // for `panel_functions::whole_lines`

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

// Tiles that write parts of lines come back before the first cache has dropped them.
inline constexpr index_t short_sweep = 16;

// Moves a panel, and prefetches about one line for each line moved.
using panel_function = void(const panel&, line_cursor& ahead);

// What a kernel gives to the blocking around it.
struct panel_functions {
    panel_function* any;          // with ordinary stores
    panel_function* whole_lines;  // for columns that start and end with cache lines; may be null
    panel_function* whole_lanes;  // streams columns that start and end with lanes; may be null
    index_t side;                 // the fewest rows and columns of a panel
};

// An ordinary store to part of a line holds up all later stores until the line has been read.
OPSLIB_PLANNING inline void prefetch_column_ends(const panel& part, bool tops, bool bottoms) {
    for (index_t column = 0; column < part.columns; ++column) {
        if (tops) prefetch(address_of(part.dst, part.column_dst[column]));
        if (bottoms)
            prefetch(
                address_of(part.dst, part.column_dst[column] + part.rows * part.row_pitch - 1));
    }
}

// For the slivers that are narrower than a kernel's `side`.
OPSLIB_PLANNING inline void move_singly(const panel& part) {
    for (index_t column = 0; column < part.columns; ++column)
        for (index_t row = 0; row < part.rows; ++row)
            copy_short(part.dst + part.column_dst[column] + row * part.row_pitch,
                       part.src + part.column_src[column] + part.row_src[row], part.element);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
