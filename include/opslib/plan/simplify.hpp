// Passes that bring nests which move the same bytes to the same form.
#pragma once

#include <algorithm>
#include <utility>

#include <opslib/plan/nest.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Runs one loop from its other end.
constexpr void flip(nest& work, loop& level) {
    work.src_offset += (level.extent - 1) * level.src;
    work.dst_offset += (level.extent - 1) * level.dst;
    level.src = -level.src;
    level.dst = -level.dst;
}

// Moves a loop to an earlier position.
OPSLIB_PLANNING constexpr void bring_forward(loop_list& loops, std::size_t from, std::size_t to) {
    for (; from > to; --from) std::swap(loops[from], loops[from - 1]);
}

constexpr void write_forwards(nest& work) {
    for (loop& level : work.loops)
        if (level.dst < 0) flip(work, level);
}

// An insertion sort: the lists are short, and the standard's sorts are slow to compile.
template <class Loop, class Key>
constexpr void sort_loops(Loop* first, Loop* last, Key key) {
    for (Loop* next = first; next != last; ++next) {
        const Loop moved = *next;
        Loop* hole = next;
        for (; hole != first && key(hole[-1]) > key(moved); --hole) *hole = hole[-1];
        *hole = moved;
    }
}

constexpr void sort_by_destination(nest& work) {
    sort_loops(work.loops.begin(), work.loops.end(), [](const loop& level) { return level.dst; });
}

// So that successive positions lie close on one side or the other.
OPSLIB_PLANNING constexpr void sort_by_locality(loop* first, loop* last) {
    sort_loops(first, last,
               [](const loop& level) { return std::min(magnitude(level.src), level.dst); });
}

// Joins each loop to the one inside it, if it continues that one on both sides.
constexpr void merge_loops(nest& work) {
    std::size_t kept = 0;
    for (const loop& level : work.loops) {
        if (kept > 0) {
            loop& inner = work.loops[kept - 1];
            if (level.src == inner.src * inner.extent && level.dst == inner.dst * inner.extent) {
                inner.extent *= level.extent;
                continue;
            }
        }
        work.loops[kept++] = level;
    }
    resize(work.loops, kept);
}

// A loop that is contiguous on both sides becomes part of the element: a pixel, or a whole row.
constexpr void fold_into_element(nest& work) {
    if (work.loops.empty() || work.loops[0].dst != work.element) return;
    if (work.loops[0].src != work.element && !work.writes_zeros) return;
    work.element *= work.loops[0].extent;
    erase(work.loops, 0);
}

// The inverse: the element's bytes become the innermost loop.
constexpr void unfold_element(nest& work) {
    work.loops.push_back({work.element, 1, 1});
    bring_forward(work.loops, work.loops.size() - 1, 0);
    work.element = 1;
}

OPSLIB_NOINLINE constexpr void simplify(nest& work) {
    write_forwards(work);
    sort_by_destination(work);
    merge_loops(work);
    fold_into_element(work);
}

// Takes the padding out of a simplified nest, and gives a nest that writes it.
OPSLIB_PLANNING constexpr nest split_off_padding(nest& work) {
    nest zeros;
    zeros.writes_zeros = true;
    zeros.element = work.padding;
    zeros.dst_offset = work.dst_offset + work.run;
    for (const loop& level : work.loops)
        if (level.dst > work.run) zeros.loops.push_back({level.extent, 0, level.dst});
    simplify(zeros);
    work.run = work.padding = 0;
    return zeros;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
