// Part of a destination's window, as loops, with several quantities that are linear on it.
#pragma once

#include <opslib/plan/index_map.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The quantities are called columns.
inline constexpr std::size_t max_columns = max_variables + 2 + max_tables;

struct box_loop {
    index_t extent;
    index_t stride[max_columns];
};

// Every loop has an extent of 2 or more.
struct box {
    std::size_t columns = 0;
    index_t origin[max_columns] = {};
    heap_list<box_loop> loops;

    // Keeps `count` indices of a loop from `first` on.
    void narrow(std::size_t which, index_t first, index_t count) {
        for (std::size_t c = 0; c < columns; ++c)
            origin[c] = add_product(origin[c], first, loops[which].stride[c]);
        loops[which].extent = count;
        if (count == 1) remove(which);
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

    void flip(box_loop& level) {
        for (std::size_t c = 0; c < columns; ++c) {
            origin[c] = add_product(origin[c], level.extent - 1, level.stride[c]);
            level.stride[c] = add_product(0, -1, level.stride[c]);
        }
    }

    void clear_column(std::size_t column) {
        origin[column] = 0;
        for (box_loop& level : loops) level.stride[column] = 0;
    }

    // Joins loops of which one continues the other in every column.
    void merge() {
        // NOLINTNEXTLINE(modernize-loop-convert): the list shrinks
        for (std::size_t inner = 0; inner < loops.size(); ++inner)
            for (std::size_t outer = 0; outer < loops.size(); ++outer)
                if (continues(loops[inner], loops[outer])) {
                    loops[inner].extent *= loops[outer].extent;
                    remove(outer);
                    return merge();
                }
    }

private:
    bool continues(const box_loop& inner, const box_loop& outer) const {
        for (std::size_t c = 0; c < columns; ++c)
            if (outer.stride[c] != add_product(0, inner.extent, inner.stride[c])) return false;
        return &inner != &outer;
    }

    void remove(std::size_t which) {
        loops[which] = loops.back();
        loops.truncate(loops.size() - 1);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
