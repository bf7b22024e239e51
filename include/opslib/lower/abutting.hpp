// Finding nests whose rows lie side by side: the inputs of a concat, the outputs of a split, or a
// padded tensor and its borders.
#pragma once

#include <opslib/core/list_view.hpp>
#include <opslib/lower/nest.hpp>

namespace opslib::detail {

// The tensor that several nests have in common.
enum class shared_side { source, destination };

// A nest that only moves, with its loops kept elsewhere.
struct nest_view {
    list_view<const loop> loops;
    index_t element = 0;
    index_t src_offset = 0;
    index_t dst_offset = 0;

    OPSLIB_INLINE nest_view() = default;
    OPSLIB_INLINE explicit nest_view(const nest& work)
        : loops(work.loops.data(), work.loops.size()),
          element(work.element),
          src_offset(work.src_offset),
          dst_offset(work.dst_offset) {}
};

inline namespace OPSLIB_ISA {

// A nest seen as rows, each of which is one contiguous run of the shared tensor.
struct row_form {
    // Longer rows share so few cache lines with their neighbours that they can run alone.
    static constexpr index_t max_bytes = 8192;
    // Other kernels are better at a row of more elements, unless they are all the same.
    static constexpr index_t max_elements = 16;

    loop within{1, 0, 0};
    list_view<const loop> rows;
    index_t bytes;

    row_form(const nest_view& work, shared_side side) : rows(work.loops), bytes(work.element) {
        if (side == shared_side::source || rows.empty() || rows[0].dst != work.element) return;
        within = rows[0];
        rows = rows.from(1);
        bytes *= within.extent;
    }

    bool is_short() const {
        return !rows.empty() && bytes <= max_bytes &&
               (within.src == 0 || within.extent <= max_elements);
    }
};

// Whether going from row to row finds the source in order, or in whole cache lines.
inline bool reads_rows_in_order(const nest& work) {
    if (work.element >= 64) return true;
    const bool has_short_row =
        !work.loops.empty() && work.loops[0].extent <= row_form::max_elements;
    return reads_in_order(work) ||
           (has_short_row && work.loops.size() > 1 && reads_in_order(work, 1));
}

constexpr index_t offset_on(shared_side side, const nest_view& work) {
    return side == shared_side::source ? work.src_offset : work.dst_offset;
}

// Whether each row of `second` starts where the same row of `first` ends.
inline bool abut(const nest_view& first, const nest_view& second, shared_side side) {
    const row_form left(first, side);
    const row_form right(second, side);
    if (!left.is_short() || !right.is_short() || left.rows.size() != right.rows.size() ||
        offset_on(side, first) + left.bytes != offset_on(side, second))
        return false;
    index_t loop::*const stride = side == shared_side::source ? &loop::src : &loop::dst;
    for (std::size_t i = 0; i < left.rows.size(); ++i)
        if (left.rows[i].extent != right.rows[i].extent ||
            left.rows[i].*stride != right.rows[i].*stride)
            return false;
    return true;
}

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
