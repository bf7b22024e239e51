// What a pipeline lowers to: a nest whose loops also step through tables of coefficients.
#pragma once

#include <opslib/plan/index_map.hpp>
#include <opslib/plan/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct strand_loop : loop {
    index_t table[max_tables];  // in pairs of coefficients
};

// Takes one element through the pipeline's conversions for each index of the loops.
struct strand {
    // Innermost first. They write forwards, and are merged where all their strides agree.
    inline_list<strand_loop, max_loops> loops;
    index_t src_offset = 0;
    index_t dst_offset = 0;
    index_t table_offset[max_tables] = {};
    // The first step that applies. If not 0, the step before it is a pad, whose constant takes the
    // place of the source: its offset and all its strides are 0.
    std::size_t first_step = 0;

    index_t count() const {
        index_t product = 1;
        for (const loop& level : loops) product *= level.extent;
        return product;
    }
};

inline bool converts(const pipeline& call, const strand& piece) {
    for (std::size_t i = piece.first_step; i < call.steps.size(); ++i)
        if (call.steps[i].kind == step_kind::convert) return true;
    return false;
}

// The simplified nest of a strand that converts nothing.
inline nest nest_of(const strand& piece, index_t element_size) {
    nest work;
    for (const loop& level : piece.loops) work.loops.push_back(level);
    work.element = element_size;
    work.src_offset = piece.src_offset;
    work.dst_offset = piece.dst_offset;
    simplify(work);
    return work;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
