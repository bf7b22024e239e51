// Counting through a list of loops.
#pragma once

#include <span>

#include <opslib/plan/nest.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

constexpr index_t count_of(std::span<const loop> loops) {
    index_t product = 1;
    for (const loop& level : loops) multiply(product, level.extent);
    return product;
}

// The first loop turns fastest. After the last position comes the first.
class odometer {
public:
    OPSLIB_INLINE constexpr explicit odometer(std::span<const loop> loops, index_t position = 0)
        : loops_(loops) {
        for (std::size_t i = 0; i < loops.size(); ++i) left_[i] = loops[i].extent;
        if (position != 0) skip(position);
    }

    OPSLIB_INLINE constexpr void advance() {
        for (std::size_t i = 0; i < loops_.size(); ++i) {
            const loop& level = loops_[i];
            if (--left_[i] != 0) {
                src += level.src;
                dst += level.dst;
                return;
            }
            left_[i] = level.extent;
            src -= (level.extent - 1) * level.src;
            dst -= (level.extent - 1) * level.dst;
        }
    }

    constexpr bool is_last(std::size_t position) const { return left_[position] == 1; }

    index_t src = 0;
    index_t dst = 0;

private:
    OPSLIB_PLANNING constexpr void skip(index_t count) {
        for (std::size_t i = 0; i < loops_.size() && count != 0; ++i) {
            const loop& level = loops_[i];
            const index_t digit = count % level.extent;
            count /= level.extent;
            left_[i] -= digit;
            src += digit * level.src;
            dst += digit * level.dst;
        }
    }

    std::span<const loop> loops_;
    index_t left_[max_loops];
};

}  // namespace opslib::detail::inline OPSLIB_ISA
