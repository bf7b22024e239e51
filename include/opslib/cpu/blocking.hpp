// How the kernels that work on matrices cut them into patches.
//
// A patch has runs of some cache lines on both sides, and two patches fit the second cache. Narrow
// patches go down the matrix side by side, in bands whose pages stay in the TLB.
#pragma once

#include <opslib/cpu/matrix.hpp>
#include <opslib/cpu/panel.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// What a patch may have, with the margins that alignment adds.
inline constexpr index_t max_patch_rows = 512;
inline constexpr index_t max_patch_columns = 1152;

// The loop that leads from the end of a column to the column that follows it in the destination.
struct succession {
    index_t distance;  // in columns, counted on through the batch
    index_t extent;    // 1 if no column follows another
    index_t src;
};

// What goes through a buffer: see patch_buffer.hpp.
enum class buffering {
    none,
    rows,     // before they are read
    columns,  // before they are streamed
    runs,     // of short columns that follow each other, before they are streamed as one
};

struct blocking {
    panel_mover mover;
    matrix shape;
    partition rows;
    partition columns;
    succession next_column;
    index_t strip;          // of each panel
    index_t band;           // patches go across this many parts of the columns before they go down
    index_t src_alignment;  // of the distances between rows, up to a cache line
    index_t dst_alignment;  // of those between columns
    bool dense;             // as a panel is
    bool streams;           // if the destination's address allows
    bool columns_collide;   // in the sets of the first cache
    bool low_tiles;         // as in a panel
    buffering buffered;
    bool prefetches_src;  // of the next patch
    bool prefetches_dst;
    lookahead soon;  // as in a panel

    // Whether streaming pays where columns start within a line, so that some end in part of one.
    constexpr bool streams_unaligned(index_t size) const {
        return streams && (size >= cache_line || shape.rows * size >= 4 * cache_line ||
                           next_column.extent > 4);
    }

    // How many patches lie side by side in the band that starts at a part of the columns.
    constexpr index_t band_at(index_t part) const { return std::min(band, columns.parts - part); }

    // Patches differ in width, so a job's units are slices of them, one column wide.
    constexpr index_t units_per_matrix() const { return columns.length * rows.parts; }

    // The patch that starts nearest to a unit.
    OPSLIB_PLANNING constexpr index_t patch_at(index_t unit) const {
        const index_t within = unit % units_per_matrix();
        const index_t before = unit / units_per_matrix() * columns.parts * rows.parts;
        if (within == 0) return before;
        const index_t first = round_down(columns.part_at(within / rows.parts), band);
        const index_t start = columns.edge(first);
        const index_t width = columns.edge(first + band_at(first)) - start;
        return before + first * rows.parts +
               ((within - start * rows.parts) * band_at(first) + width / 2) / width;
    }
};

// The positions in one step of the last loop. Patches that lie whole laps apart share their tables.
constexpr index_t lap_of(list_view<const loop> loops) {
    return loops.empty() ? 1 : count_of(loops.first(loops.size() - 1));
}

}  // namespace opslib::detail::inline OPSLIB_ISA
