// The pairs of a table, written out so that there is one for each element of a row.
#pragma once

#include <opslib/cpu/convert/tile.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class expansion {
public:
    // The longest period or strip that fits.
    static constexpr index_t capacity(const stage& user) {
        return expansion_bytes / user.pair_size - max_round;
    }

    // For `count` elements from `first` on, of a row whose first element takes the pair at `a`.
    row_coefficients pairs(const stage& user, const tile_shape& tile, const std::byte* a,
                           index_t first, index_t count) {
        if (tile.spreads[user.table] == spread::irregular) {
            write(user, tile, a, first, std::max(count, max_round));
            tile_ = nullptr;
            return {bytes_, expansion_bytes, 0, max_index, 0};
        }
        const index_t period = tile.periods[user.table];
        if (&tile != tile_ || a != a_) write(user, tile, a, 0, period + max_round);
        tile_ = &tile;
        a_ = a;
        return {bytes_, expansion_bytes, 0, period, first < period ? first : first % period};
    }

private:
    void write(const stage& user, const tile_shape& tile, const std::byte* a, index_t first,
               index_t count) {
        if (user.pair_size == 4) return write<4>(user, tile, a, first, count);
        if (user.pair_size == 8) return write<8>(user, tile, a, first, count);
        write<16>(user, tile, a, first, count);
    }

    // Past the end of the row, it starts again.
    template <index_t Size>
    OPSLIB_NOINLINE void write(const stage& user, const tile_shape& tile, const std::byte* a,
                               index_t first, index_t count) {
        const index_t extent = tile.loops[0].extent;
        const index_t step = tile.loops[0].table[user.table] * Size;
        const index_t to_b = user.to_b;
        strand_odometer outer(std::span(tile.loops).subspan(1, tile.row_loops - 1), first / extent);
        std::byte* to = bytes_;
        for (index_t i = first % extent; count > 0; i = 0, outer.advance()) {
            const std::byte* const run = a + outer.at.table[user.table] * Size;
            const index_t end = std::min(extent, i + count);
            count -= end - i;
            OPSLIB_NO_UNROLL
            for (; i < end; ++i, to += Size) {
                std::memcpy(to, run + i * step, Size);
                std::memcpy(to + expansion_bytes, run + i * step + to_b, Size);
            }
        }
    }

    const tile_shape* tile_ = nullptr;
    const std::byte* a_ = nullptr;
    alignas(cache_line) std::byte bytes_[2 * expansion_bytes];
};

}  // namespace opslib::detail::inline OPSLIB_ISA
