// Passes that bring nests which move the same bytes to the same form.
#pragma once

#include <algorithm>
#include <utility>

#include <opslib/lower/nest.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Runs one loop from its other end.
template <class Nest, class Loop>
constexpr void flip(Nest& work, Loop& level) {
    shift(work, level, level.extent - 1);
    level = scaled(level, -1);
}

// Moves a loop to an earlier position.
OPSLIB_PLANNING constexpr void bring_forward(loop_list& loops, std::size_t from, std::size_t to) {
    for (; from > to; --from) std::swap(loops[from], loops[from - 1]);
}

template <class Nest>
constexpr void write_forwards(Nest& work) {
    for (auto& level : work.loops)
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

template <class Nest>
constexpr void sort_by_destination(Nest& work) {
    sort_loops(work.loops.begin(), work.loops.end(), [](const loop& level) { return level.dst; });
}

// So that successive positions lie close on one side or the other.
OPSLIB_PLANNING constexpr void sort_by_locality(loop* first, loop* last) {
    sort_loops(first, last,
               [](const loop& level) { return std::min(magnitude(level.src), level.dst); });
}

// Joins every loop to any that it continues. They may be in any order.
template <class Loops>
constexpr void merge_loops(Loops& loops) {
    for (std::size_t inner = 0; inner < loops.size(); ++inner) {
        for (std::size_t outer = 0; outer < loops.size();) {
            if (outer == inner || !continues(loops[inner], loops[outer])) {
                ++outer;
                continue;
            }
            loops[inner].extent *= loops[outer].extent;
            erase(loops, outer);
            inner -= outer < inner;
            outer = 0;
        }
    }
}

// A loop that is contiguous on both sides becomes part of the element: a pixel, or a whole row.
template <class Nest>
constexpr void fold_into_element(Nest& work) {
    if (work.loops.empty()) return;
    typename decltype(work.loops)::value_type bytes{};
    static_cast<loop&>(bytes) = {work.element, 1, 1};
    if (work.writes_zeros ? work.loops[0].dst != work.element : !continues(bytes, work.loops[0]))
        return;
    work.element *= work.loops[0].extent;
    erase(work.loops, 0);
}

// The inverse: the element's bytes become the innermost loop.
constexpr void unfold_element(nest& work) {
    work.loops.push_back({work.element, 1, 1});
    bring_forward(work.loops, work.loops.size() - 1, 0);
    work.element = 1;
}

// Leaves the element as it is, which a conversion needs.
template <class Nest>
constexpr void simplify_loops(Nest& work) {
    write_forwards(work);
    sort_by_destination(work);
    merge_loops(work.loops);
}

template <class Nest>
OPSLIB_NOINLINE constexpr void simplify(Nest& work) {
    simplify_loops(work);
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
