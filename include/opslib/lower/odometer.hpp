// Counting through a list of loops.
#pragma once

#include <opslib/core/list_view.hpp>
#include <opslib/lower/nest.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

constexpr index_t count_of(list_view<const loop> loops) {
    index_t product = 1;
    for (const loop& level : loops) multiply(product, level.extent);
    return product;
}

// From a nest's first element to another.
struct offsets {
    index_t src = 0;
    index_t dst = 0;

    OPSLIB_INLINE constexpr void step(const loop& level, index_t times) {
        src += times * level.src;
        dst += times * level.dst;
    }
};

struct table_offsets : offsets {
    index_t table[max_tables] = {};

    OPSLIB_INLINE constexpr void step(const table_loop& level, index_t times) {
        offsets::step(level, times);
        for (std::size_t k = 0; k < max_tables; ++k) table[k] += times * level.table[k];
    }
};

// The first loop turns fastest. After the last position comes the first.
template <class Loop, class Offsets>
class basic_odometer : public Offsets {
public:
    OPSLIB_INLINE constexpr explicit basic_odometer(list_view<const Loop> loops,
                                                    index_t position = 0,
                                                    const Offsets& origin = {})
        : Offsets(origin), loops_(loops) {
        for (std::size_t i = 0; i < loops.size(); ++i) left_[i] = loops[i].extent;
        if (position != 0) seek(position);
    }

    // False on coming back to the first position.
    OPSLIB_INLINE constexpr bool advance() {
        for (std::size_t i = 0; i < loops_.size(); ++i) {
            const Loop& level = loops_[i];
            if (--left_[i] != 0) {
                this->step(level, 1);
                return true;
            }
            left_[i] = level.extent;
            this->step(level, 1 - level.extent);
        }
        return false;
    }

    OPSLIB_NOINLINE constexpr void seek(index_t position) {
        for (std::size_t i = 0; i < loops_.size(); ++i) {
            const Loop& level = loops_[i];
            const index_t left = level.extent - position % level.extent;
            position /= level.extent;
            this->step(level, left_[i] - left);
            left_[i] = left;
        }
    }

    constexpr bool is_last(std::size_t position) const { return left_[position] == 1; }

private:
    list_view<const Loop> loops_;
    index_t left_[max_loops];
};

using odometer = basic_odometer<loop, offsets>;
using table_odometer = basic_odometer<table_loop, table_offsets>;

}  // namespace opslib::detail::inline OPSLIB_ISA
