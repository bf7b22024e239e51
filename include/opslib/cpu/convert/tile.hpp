// A conversion runs tile by tile:
//
//     source -gather-> buffer -passes-> buffer -scatter-> destination
//
// Gather and scatter are jobs of the moving kernels. Passes reach a side directly, and there is no
// buffer on it, where its rows are long enough.
#pragma once

#include <opslib/cpu/convert/stages.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr index_t tile_buffer_bytes = 32 * 1024;
// Between two passes.
inline constexpr index_t strip_bytes = 4 * 1024;
// For the `a`, and again for the `b`, of a table that is written out along a row.
inline constexpr index_t expansion_bytes = 2 * 1024;

// A tile has at most 2^15 elements, and two more loops may be added with extent 1.
using tile_loops = inline_list<strand_loop, 18>;

// How a table's pairs lie along a row.
enum class spread {
    constant,
    linear,     // as in the table
    periodic,   // written out for one period, which lasts until the row starts at another pair
    irregular,  // written out for each strip
};

enum class streaming {
    none,
    rows,    // the whole cache lines of each row
    blocks,  // short rows that adjoin, if they are aligned to a lane
};

struct tile_shape {
    // In the passes' order, and with the strides of the buffers where there are any. The first
    // `row_loops` make a row of `row` elements, and there is at least one more.
    tile_loops loops;
    std::size_t row_loops = 0;
    index_t row = 1;
    index_t count = 1;

    spread spreads[max_tables] = {};
    index_t periods[max_tables] = {};
    // The most that passes take at a time.
    index_t strip_length = 0;
    index_t strip_rows = 0;
    streaming streams = streaming::none;

    const job* gather = nullptr;
    const job* recall = nullptr;  // gathers the destination, to accumulate
    const job* scatter = nullptr;

    std::span<const index_t> lines;  // for a `line_queue`
    index_t pace = 0;
};

struct tiled_conversion {
    // The last tile along a loop that is cut may be shorter, and at most two loops are.
    static constexpr std::size_t max_cuts = 2;

    std::span<const stage> stages;
    std::span<const strand_loop> outer;  // from tile to tile
    std::size_t ragged[max_cuts] = {};   // positions in `outer`
    std::size_t ragged_count = 0;
    const tile_shape* shapes = nullptr;  // bit `i` of the index is set at the end of `ragged[i]`
    bool from_constant = false;
    index_t out_buffer = 0;  // where it starts, after the other
};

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

// An `odometer` that also follows the tables.
class strand_odometer {
public:
    strand_odometer(std::span<const strand_loop> loops, index_t position,
                    const strand_offsets& origin = {})
        : at(origin), loops_(loops) {
        OPSLIB_NO_UNROLL
        for (std::size_t i = 0; i < loops.size(); ++i) {
            digits_[i] = 0;
            if (position == 0) continue;
            at.step(loops[i], digits_[i] = position % loops[i].extent);
            position /= loops[i].extent;
        }
    }

    // False on coming back to the first position.
    OPSLIB_NOINLINE bool advance() {
        for (std::size_t i = 0; i < loops_.size(); ++i) {
            const index_t times = is_last(i) ? -digits_[i] : 1;
            at.step(loops_[i], times);
            digits_[i] += times;
            if (times == 1) return true;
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
