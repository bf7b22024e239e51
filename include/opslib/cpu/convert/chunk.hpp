// A conversion runs chunk by chunk:
//
//     source -fetch-> buffer -passes-> buffer -deliver-> destination
//
// Fetching and delivering are jobs of the moving kernels. Passes reach a side directly, and there
// is no buffer on it, where its rows are long enough.
#pragma once

#include <opslib/cpu/convert/pass_sequence.hpp>
#include <opslib/lower/odometer.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr index_t chunk_buffer_bytes = 32 * 1024;
// What one pass leaves for the next.
inline constexpr index_t strip_bytes = 4 * 1024;

// How a table's pairs lie along a row.
enum class spread {
    constant,
    linear,     // as in the table
    periodic,   // written out for one period, which lasts until a row starts at another pair
    irregular,  // written out for each strip
};

struct chunk_shape {
    static constexpr int max_count_bits = 17;

    // In the passes' order, and with the strides of the buffers where there are any. The first
    // `row_loops` make a row of `row` elements, and there is at least one more.
    list_view<const table_loop> loops;
    std::size_t row_loops = 0;
    index_t row = 1;
    index_t count = 1;
    index_t in_bytes = 0;      // of its input, in a buffer
    bool whole_bytes = false;  // rows have both nibbles of their bytes

    spread spreads[max_tables] = {};
    index_t periods[max_tables] = {};
    // For a table that is written out, two or more loops that go through a row, by their `src`.
    list_view<const loop> table_rows[max_tables];
    // The most that passes take at a time.
    index_t strip_length = 0;
    index_t strip_rows = 0;
    index_t aligned_strip_rows = 0;  // if the destination is aligned to a lane

    const job* fetch = nullptr;
    const job* recall = nullptr;  // fetches the destination, to accumulate
    const job* deliver = nullptr;
    const job* zeros = nullptr;  // writes the padding that `deliver` cannot

    bool streams = false;
    lookahead ahead{};               // for the first pass and the last
    list_view<const index_t> lines;  // for a `line_queue`
    index_t pace = 0;

    // From row to row.
    const table_loop& down() const { return loops[row_loops]; }

    // These two are for a pass with `scales`.
    bool varies_along_rows(const bound_pass& user) const {
        return periods[user.scales.front().table] != 0 || periods[user.scales.back().table] != 0;
    }
    bool varies_down(const bound_pass& user) const {
        return down().table[user.scales.front().table] != 0 ||
               down().table[user.scales.back().table] != 0;
    }
};

struct conversion_notes : conversion_start {
    // The last chunk along a loop that is cut may be shorter, and at most two loops are.
    static constexpr std::size_t max_cuts = 2;

    list_view<const bound_pass> sequence;
    list_view<const table_loop> outer;  // from chunk to chunk
    index_t band = 0;  // if not 0, so many steps of the first go down the whole second together
    std::size_t ragged[max_cuts] = {};  // positions in `outer`
    std::size_t ragged_count = 0;
    const chunk_shape* shapes = nullptr;  // bit `i` of the index is set at the end of `ragged[i]`
    bool from_constant = false;
    index_t out_buffer = 0;  // where it starts, after the other
};

}  // namespace opslib::detail::inline OPSLIB_ISA
