// Part of a destination's window, as loops, with several quantities that are linear on it.
#pragma once

#include <opslib/core/list_view.hpp>
#include <opslib/lower/index_map.hpp>
#include <opslib/lower/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The quantities are called columns.
inline constexpr std::size_t max_columns = max_variables + 2 + max_tables;

// Refers into a `box_loops`, until that changes its length.
struct box_loop {
    index_t& extent;
    list_view<index_t> stride;  // for each column
};

OPSLIB_INLINE bool continues(const box_loop& inner, const box_loop& outer) {
    // The last columns are mostly 0, and the offsets before them hardly ever.
    for (std::size_t c = inner.stride.size(); c-- > 0;)
        if (outer.stride[c] != add_product(0, inner.extent, inner.stride[c])) return false;
    return true;
}

// Boxes are copied at every cut, so a loop has room for only the columns that there are.
class box_loops {
public:
    explicit box_loops(std::size_t columns) : pitch_(columns + 1) {}

    OPSLIB_INLINE bool failed() const { return numbers_.failed(); }
    OPSLIB_INLINE std::size_t size() const { return size_; }
    OPSLIB_INLINE bool empty() const { return size_ == 0; }
    // Like a span's, it is not constant for a constant list.
    OPSLIB_INLINE box_loop operator[](std::size_t i) const {
        index_t* const first = const_cast<index_t*>(numbers_.data()) + i * pitch_;
        return {first[0], {first + 1, pitch_ - 1}};
    }

    void reserve(std::size_t count) { numbers_.reserve(count * pitch_); }

    // Adds a loop for the caller to fill, unless memory runs out.
    OPSLIB_INLINE bool append() {
        if (!numbers_.append(pitch_)) return false;
        ++size_;
        return true;
    }

    friend void erase(box_loops& loops, std::size_t position) {
        index_t* const first = loops.numbers_.data() + position * loops.pitch_;
        std::copy(first + loops.pitch_, loops.numbers_.end(), first);
        loops.numbers_.truncate(--loops.size_ * loops.pitch_);
    }

private:
    std::size_t pitch_;
    std::size_t size_ = 0;
    heap_list<index_t> numbers_;
};

// Every loop has an extent of 2 or more.
struct box {
    std::size_t columns;
    index_t origin[max_columns];
    box_loops loops;

    // All of the destination's window.
    OPSLIB_PLANNING explicit box(const index_map& map) : columns(map.columns()), loops(columns) {
        loops.reserve(map.extents.size() + 1);
        for (std::size_t c = 0; c < columns; ++c) origin[c] = map.column(c).constant();
        for (std::size_t axis = 0; axis < map.extents.size(); ++axis) {
            if (map.extents[axis] == 1 || !loops.append()) continue;
            const box_loop added = loops[loops.size() - 1];
            added.extent = map.extents[axis];
            for (std::size_t c = 0; c < columns; ++c) added.stride[c] = map.column(c).factor(axis);
        }
    }
    box(const box& other) : columns(other.columns), loops(other.loops) {
        std::copy_n(other.origin, columns, origin);
    }

    // Keeps `count` indices of a loop from `first` on.
    void narrow(std::size_t which, index_t first, index_t count) {
        const box_loop level = loops[which];
        for (std::size_t c = 0; first != 0 && c < columns; ++c)
            origin[c] = add_product(origin[c], first, level.stride[c]);
        level.extent = count;
        if (count == 1) erase(loops, which);
    }

    // Makes two loops of one, whose extent is a multiple of `period`.
    void factor(std::size_t which, index_t period) {
        if (!loops.append()) return;
        const box_loop inner = loops[which], outer = loops[loops.size() - 1];
        outer.extent = std::exchange(inner.extent, period) / period;
        for (std::size_t c = 0; c < columns; ++c)
            outer.stride[c] = add_product(0, period, inner.stride[c]);
    }

    void clear_column(std::size_t column) {
        origin[column] = 0;
        for (std::size_t i = 0; i < loops.size(); ++i) loops[i].stride[column] = 0;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
