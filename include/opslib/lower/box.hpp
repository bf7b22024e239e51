// Part of a destination's window, as loops, with several quantities that are linear on it.
#pragma once

#include <opslib/lower/index_map.hpp>
#include <opslib/lower/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The quantities are called columns.
inline constexpr std::size_t max_columns = max_variables + 2 + max_tables;

struct box_loop {
    index_t extent;
    index_t stride[max_columns];  // 0 past the box's columns
};

constexpr bool continues(const box_loop& inner, const box_loop& outer) {
    for (std::size_t c = 0; c < max_columns; ++c)
        if (outer.stride[c] != add_product(0, inner.extent, inner.stride[c])) return false;
    return true;
}

// Every loop has an extent of 2 or more.
struct box {
    std::size_t columns = 0;
    index_t origin[max_columns] = {};
    heap_list<box_loop> loops;

    box() = default;
    // All of the destination's window.
    OPSLIB_PLANNING explicit box(const index_map& map) : columns(map.columns()) {
        loops.reserve(as_size(std::count_if(map.extents.begin(), map.extents.end(),
                                            [](index_t extent) { return extent != 1; })));
        for (std::size_t c = 0; c < columns; ++c) origin[c] = map.column(c).constant();
        for (std::size_t axis = 0; axis < map.extents.size(); ++axis) {
            if (map.extents[axis] == 1) continue;
            box_loop level{map.extents[axis], {}};
            for (std::size_t c = 0; c < columns; ++c) level.stride[c] = map.column(c).factor(axis);
            loops.push_back(level);
        }
    }

    // Keeps `count` indices of a loop from `first` on.
    void narrow(std::size_t which, index_t first, index_t count) {
        for (std::size_t c = 0; c < columns; ++c)
            origin[c] = add_product(origin[c], first, loops[which].stride[c]);
        loops[which].extent = count;
        if (count == 1) erase(loops, which);
    }

    // Makes two loops of one, whose extent is a multiple of `period`.
    void factor(std::size_t which, index_t period) {
        box_loop outer = loops[which];
        outer.extent /= period;
        for (std::size_t c = 0; c < columns; ++c)
            outer.stride[c] = add_product(0, period, outer.stride[c]);
        loops[which].extent = period;
        loops.push_back(outer);
    }

    void clear_column(std::size_t column) {
        origin[column] = 0;
        for (box_loop& level : loops) level.stride[column] = 0;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
