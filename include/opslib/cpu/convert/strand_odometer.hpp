// An `odometer` that also follows the tables.
#pragma once

#include <span>

#include <opslib/plan/strand.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct strand_offsets {
    index_t src = 0;
    index_t dst = 0;
    index_t table[max_tables] = {};

    OPSLIB_INLINE void step(const strand_loop& level, index_t times) {
        src += times * level.src;
        dst += times * level.dst;
        for (std::size_t k = 0; k < max_tables; ++k) table[k] += times * level.table[k];
    }
};

class strand_odometer {
public:
    strand_odometer(std::span<const strand_loop> loops, index_t position,
                    const strand_offsets& origin = {})
        : at(origin), loops_(loops) {
        for (std::size_t i = 0; i < loops.size(); ++i) digits_[i] = 0;
        if (position != 0) seek(position);
    }

    OPSLIB_NOINLINE void seek(index_t position) {
        for (std::size_t i = 0; i < loops_.size(); position /= loops_[i++].extent) {
            const index_t digit = position % loops_[i].extent;
            at.step(loops_[i], digit - digits_[i]);
            digits_[i] = digit;
        }
    }

    // False on coming back to the first position.
    OPSLIB_NOINLINE bool advance() {
        for (std::size_t i = 0; i < loops_.size(); ++i) {
            const bool wraps = is_last(i);
            at.step(loops_[i], wraps ? -digits_[i] : 1);
            digits_[i] = wraps ? 0 : digits_[i] + 1;
            if (!wraps) return true;
        }
        return false;
    }

    bool is_last(std::size_t position) const {
        return digits_[position] == loops_[position].extent - 1;
    }

    strand_offsets at;

private:
    std::span<const strand_loop> loops_;
    index_t digits_[max_loops];
};

}  // namespace opslib::detail::inline OPSLIB_ISA
