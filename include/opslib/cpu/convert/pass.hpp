// A pass takes contiguous rows through one formula. Passes are plain data, so those compiled for
// one instruction set can be run by a planner compiled for another.
#pragma once

#include <cstddef>

#include <opslib/core/index.hpp>
#include <opslib/core/list_view.hpp>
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

// Rows of a round or more. The last round of each overlaps the one before, so rows that are
// converted in place or accumulated, and rows that are streamed, must be whole rounds.
struct pass_rows {
    const std::byte* src;
    std::byte* dst;
    index_t count;
    index_t rows;
    index_t src_pitch;
    index_t dst_pitch;
    index_t src_ahead;  // from a byte to one that is worth prefetching
    bool streaming;     // only for rows that are aligned to a lane
    row_coefficients pairs;
};

struct pass_rule {
    dtype from;
    dtype work;  // f32, f64, c64 or c128; for casts among integers, i32 or i64
    dtype to;
    formula kind = formula::cast;
    bool varies = false;  // takes a pair for each element, not one for each row
};

struct pass {
    pass_rule rule;
    index_t round;
    void (*run)(const pass_rows&, line_queue&);
};

using pass_list = list_view<const pass>;

}  // namespace opslib::detail
