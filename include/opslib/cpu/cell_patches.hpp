// Cells in patches that have long runs on both sides. While one patch moves, the next is
// prefetched.
#pragma once

#include <opslib/cpu/cell_table.hpp>
#include <opslib/cpu/prefetcher.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Where a cell does not divide a loop, the loop's last patch has one more, which overlaps.
struct cell_notes {
    static constexpr index_t max_cells = 256;  // in a patch

    // For each loop of the nest: the steps that a cell takes, and that a patch does.
    std::uint16_t cell_steps[max_loops];
    std::uint16_t patch_steps[max_loops];
    cell_table table;

    constexpr index_t patches_along(const nest& work, std::size_t i) const {
        return divide_up(work.loops[i].extent - cell_steps[i] + 1, patch_steps[i]);
    }
};

// How far some steps of a loop reach, on the side where that is less.
constexpr index_t reach_of(const loop& level, index_t steps) {
    return steps * (level.src == 0 ? level.dst : std::min(magnitude(level.src), level.dst));
}

// Doubles a patch along whichever loop reaches least. Returns the number of patches.
OPSLIB_PLANNING inline index_t plan_cell_patches(const nest& work, const cell& shape,
                                                 cell_notes& notes) {
    const index_t wanted = std::clamp<index_t>(16384 / (shape.runs * shape.written), 16, 64);
    const std::size_t loops = work.loops.size();
    for (std::size_t i = 0; i < loops; ++i)
        notes.cell_steps[i] = notes.patch_steps[i] = static_cast<std::uint16_t>(shape.taken(i));
    // At most two loops are ragged, so a patch of 64 cells cannot outgrow the list.
    for (index_t cells = 1; 2 * cells <= wanted;) {
        std::size_t next = loops;
        index_t least = max_index;
        for (std::size_t i = 0; i < loops; ++i) {
            const index_t reach = reach_of(work.loops[i], notes.patch_steps[i]);
            if (notes.patch_steps[i] + shape.taken(i) > work.loops[i].extent || reach >= least)
                continue;
            next = i;
            least = reach;
        }
        if (next == loops) break;
        const index_t had = notes.patch_steps[next] / shape.taken(next);
        const index_t all = work.loops[next].extent / shape.taken(next);
        const index_t has = all < 4 * had && cells / had * all <= 64 ? all : 2 * had;
        notes.patch_steps[next] = static_cast<std::uint16_t>(has * shape.taken(next));
        cells = cells / had * has;
    }
    index_t patches = 1;
    for (std::size_t i = 0; i < loops; ++i) patches *= notes.patches_along(work, i);
    return patches;
}

class cell_patch_walk {
public:
    OPSLIB_PLANNING cell_patch_walk(const job& task, index_t first)
        : work_(task.work), notes_(task.notes<cell_notes>()) {
        for (std::size_t i = 0; i < work_.loops.size(); ++i) {
            start_[i] = 0;
            cell_order_[i] = static_cast<std::uint8_t>(i);
            if (is_last(i)) continue;
            patch_order_[outer_++] = static_cast<std::uint8_t>(i);
            if (work_.loops[i].extent % notes_.patch_steps[i] != 0)
                uneven_ |= std::uint64_t{1} << i;
        }
        sort_loops(patch_order_, patch_order_ + outer_,
                   [&](std::size_t i) { return reach_of(work_.loops[i], notes_.patch_steps[i]); });
        // Cells that move together share lines of the source. Repeats follow the destination.
        sort_loops(cell_order_, cell_order_ + work_.loops.size(), [&](std::size_t i) {
            return work_.loops[0].src == 0 ? 0 : reach_of(work_.loops[i], notes_.cell_steps[i]);
        });
        for (std::size_t k = 0; first != 0; ++k) {
            const std::size_t i = patch_order_[k];
            step(i, first % notes_.patches_along(work_, i) * notes_.patch_steps[i]);
            first /= notes_.patches_along(work_, i);
        }
    }

    // Lists the cells of the patch at `src` and `dst`, and goes on to the next patch.
    OPSLIB_INLINE void take_patch() {
        if (stale_) list_cells();
        stale_ = false;
        for (const std::size_t i : list_view(patch_order_, outer_)) {
            const bool wraps = is_last(i);
            step(i, wraps ? -start_[i] : notes_.patch_steps[i]);
            stale_ |= (wraps || is_last(i)) && (uneven_ >> i & 1U);
            if (!wraps) return;
        }
    }

    // The lines of one side of a whole patch, as distances from `src` or `dst`. A single run is
    // like a long row, which the tuning may leave to the processor.
    OPSLIB_PLANNING void list_lines(index_t loop::*side, bool even_if_one_run,
                                    segment_list& segments) const {
        loop_list loops;
        for (std::size_t i = 0; i < work_.loops.size(); ++i)
            loops.push_back({notes_.patch_steps[i], work_.loops[i].*side, 0});
        sort_loops(loops.begin(), loops.end(),
                   [](const loop& level) { return magnitude(level.src); });
        index_t offsets[segment_list::capacity];
        index_t count = 1;
        index_t length = work_.element + (side == &loop::dst ? work_.padding : 0);
        offsets[0] = 0;
        for (const loop& level : loops) {
            const index_t stride = magnitude(level.src);
            const index_t times = std::min(level.extent, segment_list::capacity / count);
            for (index_t k = 0; level.src < 0 && k < count; ++k)
                offsets[k] += level.src * (level.extent - 1);
            if (count == 1 && stride < length + cache_line) {
                length += stride * (level.extent - 1);
            } else {
                repeat_offsets(offsets, count, times, stride);
                count *= times;
            }
        }
        if (count > 1 || even_if_one_run) segments.make(offsets, count, length);
    }

    index_t src = 0;
    index_t dst = 0;
    index_t cells = 0;
    index_t cell_src[cell_notes::max_cells];
    index_t cell_dst[cell_notes::max_cells];

private:
    OPSLIB_NOINLINE void list_cells() {
        cell_src[0] = cell_dst[0] = 0;
        index_t count = 1;
        for (const std::size_t i : list_view(cell_order_, work_.loops.size())) {
            const loop& level = work_.loops[i];
            const index_t steps = notes_.cell_steps[i];
            const index_t last =
                (is_last(i) ? level.extent - start_[i] : notes_.patch_steps[i]) - steps;
            const index_t before = count;
            for (index_t at = 0; at < last;) {
                at = std::min(at + steps, last);
                OPSLIB_NO_UNROLL
                for (index_t k = 0; k < before; ++k, ++count) {
                    *pinned(cell_src + count) = cell_src[k] + at * level.src;
                    cell_dst[count] = cell_dst[k] + at * level.dst;
                }
            }
        }
        const index_t padded = round_up(count, cells_at_once);
        OPSLIB_NO_UNROLL
        for (; count < padded; ++count) {
            *pinned(cell_src + count) = cell_src[count - 1];
            cell_dst[count] = cell_dst[count - 1];
        }
        cells = count;
    }

    OPSLIB_INLINE bool is_last(std::size_t i) const {
        return start_[i] + notes_.patch_steps[i] + notes_.cell_steps[i] > work_.loops[i].extent;
    }

    OPSLIB_INLINE void step(std::size_t i, index_t steps) {
        start_[i] += steps;
        src += steps * work_.loops[i].src;
        dst += steps * work_.loops[i].dst;
    }

    const nest& work_;
    const cell_notes& notes_;
    index_t start_[max_loops];
    std::uint8_t cell_order_[max_loops];   // of the loops, from cell to cell
    std::uint8_t patch_order_[max_loops];  // of the loops that lead from patch to patch
    std::size_t outer_ = 0;
    std::uint64_t uneven_ = 0;  // a bit for each whose last patch differs
    bool stale_ = true;         // the list of cells
};

// Moves some of a patch's cells.
template <class V>
OPSLIB_NOINLINE void move_listed_cells(const cell_table& table, const cell_patch_walk& walk,
                                       index_t first, index_t last, const std::byte* src,
                                       std::byte* dst) {
    for (index_t k = first; k < last; k += cells_at_once) {
        const std::byte* from[cells_at_once];
        std::byte* to[cells_at_once];
        OPSLIB_UNROLL
        for (index_t i = 0; i < cells_at_once; ++i) {
            from[i] = pinned(src + walk.cell_src[k + i]);
            to[i] = pinned(dst + walk.cell_dst[k + i]);
        }
        move_cells<V>(table, from, to);
    }
}

template <class V>
OPSLIB_PLANNING void run_cells(const job& task, const std::byte* src, std::byte* dst, index_t first,
                               index_t last) {
    const cell_table& table = task.notes<cell_notes>().table;
    cell_patch_walk walk(task, first);
    segment_list reads;
    segment_list writes;
    if (task.policy.prefetches_patches) {
        walk.list_lines(&loop::src, task.policy.long_rows.src != 0, reads);
        walk.list_lines(&loop::dst, task.policy.long_rows.dst != 0, writes);
    }
    for (index_t patch = first; patch < last; ++patch) {
        const std::byte* const from = src + walk.src;
        std::byte* const to = dst + walk.dst;
        walk.take_patch();
        if (!task.policy.prefetches_patches) {
            move_listed_cells<V>(table, walk, 0, walk.cells, from, to);
            continue;
        }
        line_cursor to_read = reads.cursor(address_of(src, walk.src));
        line_cursor to_write = writes.cursor(address_of(dst, walk.dst));
        const index_t read_lines = divide_up(reads.lines() * cells_at_once, walk.cells);
        const index_t write_lines = divide_up(writes.lines() * cells_at_once, walk.cells);
        for (index_t k = 0; k < walk.cells; k += cells_at_once) {
            to_read.fetch(read_lines);
            to_write.fetch(write_lines);
            move_listed_cells<V>(table, walk, k, k + cells_at_once, from, to);
        }
    }
}

}  // namespace opslib::detail::inline OPSLIB_ISA
