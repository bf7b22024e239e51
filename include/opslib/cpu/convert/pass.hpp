// A pass takes contiguous rows through one formula. Passes are plain data, so those compiled for
// one instruction set can be run by a planner compiled for another.
#pragma once

#include <cstddef>

#include <opslib/core/index.hpp>
#include <opslib/core/list_view.hpp>
#include <opslib/cpu/tuning.hpp>
#include <opslib/lower/nest.hpp>
#include <opslib/numeric/formula.hpp>

namespace opslib::detail {

// The most elements that any pass converts at a time.
inline constexpr index_t max_round = 32;

// Cache lines to prefetch, a group at a time, while passes run.
struct line_queue {
    static constexpr index_t group = 4;
    static constexpr index_t full_pace = 256;

    const index_t* next;  // offsets; the lowest bit of a group's first picks its base
    const index_t* end;
    std::uintptr_t bases[2];
    index_t pace;  // `full_pace` for a group in every round
    index_t credit;
};

// The `a` and `b` of a formula, as numbers of the work type.
struct row_coefficients {
    const std::byte* a;
    index_t to_b;   // the bytes from an `a` to its `b`
    index_t pitch;  // the bytes from one row's to the next's
    // If pairs vary, element `i` takes pair `(phase + i) % period`. The period is a round or more,
    // and a round of pairs can be read from any of its places.
    index_t period;
    index_t phase;
};

// Where each row starts on either side, in bytes. Each prefetches the one `ahead` entries on.
struct row_list {
    const index_t* src;
    const index_t* dst;
    index_t ahead;
};

// For a pass from or to nibbles.
struct nibble_access {
    const std::byte* table;  // see nibble_rounds.hpp
    bool whole_bytes;        // a row has both nibbles of each byte, and an even count
    int shift;               // or else only those from this bit on
};

// What packing makes of an integer: the low bits of `(x & mask) ^ bias`, once that is clamped.
struct nibble_limits {
    std::int8_t mask;
    std::int8_t bias;
    std::int8_t least;
    std::int8_t most;
};

// Rows of a round or more. The last round of each overlaps the one before, so rows that are
// streamed, or converted in place by any formula but `accumulate`, must be whole rounds.
struct pass_rows {
    const std::byte* src;
    std::byte* dst;
    index_t count;
    index_t rows;
    index_t src_pitch;
    index_t dst_pitch;
    lookahead ahead;  // from a byte to one that is worth prefetching
    bool streaming;   // only for rows that are aligned to a lane
    row_coefficients pairs;
    row_list listed = {};  // if it has offsets, in place of the pitches and `ahead`
    nibble_access nibbles = {};
};

// Where a column of a tile, or a plane, goes and has its pair. Both count bytes.
struct column_place {
    static constexpr index_t gap = max_index;  // for the pair: the column is not wanted

    index_t dst;
    index_t pair;
};

// A round of rows of the source, which become a round of each column.
struct pass_tiles {
    const std::byte* src;
    std::byte* dst;
    index_t src_pitch;
    index_t columns;  // a lane or more
    const column_place* places;
    const std::byte* a;
    index_t to_b;
    index_t rows_done;  // by the band before, and so not to be accumulated again
    bool prefetches;
    std::uintptr_t coming_src;  // the next band
    index_t dst_ahead;
    bool is_low;  // dense tiles then go across the columns one tile high, and prefetch
};

// How a round of each plane is picked from pixels.
struct plane_lookups {
    struct plane {
        std::byte bytes[4 * max_round];  // of each element's word, by their place in its lane
        column_place place;
    };

    index_t lane_src[max_round / 4];  // the load for each four elements
    index_t lane_pixels;              // so many span a lane or more
    list_view<const plane> planes;
};

// Rows of pixels, each of which becomes a round or more of each plane.
struct pass_planes {
    const std::byte* src;
    std::byte* dst;
    loop rows;
    index_t count;       // of each plane
    index_t pitch;       // from pixel to pixel
    index_t copy_pitch;  // if not 0, to a second copy of each plane
    int repeat_bits;     // each pixel gives two to this power of elements
    bool doubles;        // and each of those is stored twice in a row
    const plane_lookups* lookups;
    const std::byte* a;
    index_t to_b;
    lookahead ahead;
};

// A row of a round or more in each plane, which become pixels. Those are 2, 3, 4 or 8 channels
// without a gap, or a lane or more.
struct pass_pixels {
    const std::byte* src;
    std::byte* dst;
    index_t count;
    index_t planes;
    index_t channels;    // those past the planes are zeros
    index_t src_pitch;   // from plane to plane
    index_t dst_pitch;   // from pixel to pixel
    index_t pair_pitch;  // from plane to plane
    const std::byte* a;
    index_t to_b;
    lookahead ahead;
};

// A lane of each of a round or more of rows, whose 32 nibbles each become a row of the destination.
struct pass_nibble_tile {
    static constexpr index_t most_rows = 288;

    const std::byte* src;
    std::byte* dst;
    index_t rows;
    index_t src_pitch;
    index_t dst_pitch;
    const std::byte* a;  // a pair for each row of the source
    index_t to_b;
    bool is_signed;
    bool streaming;
};

// A formula that works on bits has no work type, and types that stand for all of their size. A rule
// from or to `nibbles` has that as its work type.
struct pass_rule {
    dtype from;
    dtype work;  // f32, f64, c64 or c128; for casts among integers, i16, i32 or i64
    dtype to;
    formula kind = formula::cast;
    bool varies = false;          // takes a pair for each element, not one for each row
    bool truncates = false;       // a float loses its fraction on the way to an integer
    bool swaps = false;           // each number's bytes are reversed as it is read
    bool keeps_fraction = false;  // it quantises for an 8-bit float

    // A `pass_list` is in this order.
    OPSLIB_INLINE constexpr int rank() const {
        const int types =
            (static_cast<int>(work) * 32 + static_cast<int>(from)) * 32 + static_cast<int>(to);
        return (types * 16 + static_cast<int>(kind)) * 16 + (keeps_fraction ? 8 : 0) +
               (swaps ? 4 : 0) + (truncates ? 2 : 0) + (varies ? 1 : 0);
    }

    OPSLIB_INLINE constexpr pass_rule with_one_pair() const {
        return {from, work, to, kind, false, truncates, swaps, keeps_fraction};
    }
};

struct pass {
    pass_rule rule;
    index_t round;
    void (*run)(const pass_rows&, line_queue&);
    // The fused passes, which only common rules have. They rearrange each round as they convert it,
    // so that the processor overlaps the two.
    void (*tiles)(const pass_tiles&) = nullptr;
    void (*dense_tiles)(const pass_tiles&) = nullptr;  // for columns without gaps
    void (*planes)(const pass_planes&) = nullptr;
    void (*pixels)(const pass_pixels&) = nullptr;
    void (*blocks)(const pass_pixels&) = nullptr;  // for pixels of a lane, without gaps
    void (*nibble_tiles)(const pass_nibble_tile&) = nullptr;
};

using pass_list = list_view<const pass>;

}  // namespace opslib::detail
