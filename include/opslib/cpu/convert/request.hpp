// What the kernel that converts is asked for.
#pragma once

#include <opslib/cpu/job_store.hpp>
#include <opslib/cpu/selection.hpp>
#include <opslib/plan/strand.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr std::string_view convert_kernel = "convert";

struct conversion_request {
    const pipeline& call;  // outlives the jobs
    const table_nest& piece;
    kernel_list movers;  // for the sizes of the pipeline's input and output
    residence level;
};

// Whether the jobs also write the zeros that complete the destination's blocks. It is so where each
// strand has either whole blocks, or all that there is of the partial one, in its first loop.
inline bool converter_pads(const pipeline& call) {
    for (const step& each : call.steps)
        if (each.kind != step_kind::convert) return false;
    const geometry& dst = call.dst;
    if (call.steps.empty() || !call.clears_padding) return false;
    // One part of a concat clears the padding beside the other parts too.
    if (call.count != dst.count) return false;
    if (!call.src.blocks.empty() || dst.blocks.size() != 1) return false;
    const block& lanes = dst.blocks[0];
    // Blocks that adjoin make one loop, and a tile must have room for a block.
    const auto& along = dst.axes[lanes.axis];
    return (along.stride != lanes.size || along.extent < lanes.size) && lanes.size <= 256;
}

// Adds jobs named `convert_kernel` to the store, and returns false if memory ran out. A job's
// `work` gives its two offsets and, by `bytes_written`, its size. The jobs are safe in place, where
// each element of the destination lies on its own element of the source.
using conversion_planner = bool(const conversion_request&, job_store&);

// Being of this namespace, it also lets overloads of `planner_of` that are declared later be found.
template <type_set Types>
struct converting {};

}  // namespace opslib::detail::inline OPSLIB_ISA
