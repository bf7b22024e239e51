// From a pipeline to strands, and from those to pieces. Needs no OpenCL header.
#pragma once

#include <optional>

#include <opslib/opencl/constants.hpp>
#include <opslib/opencl/pieces.hpp>
#include <opslib/plan/lower_pipeline.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Past this many nests, their launches take longer than the reference kernel does for all elements.
constexpr index_t most_nests(index_t count, const device_limits& limits) {
    const index_t elements_per_launch = limits.compute_units * (limits.is_cpu ? 128 : 256);
    return std::max<index_t>(count / elements_per_launch, 16);
}

// None if the pipeline is for the reference kernel.
inline std::optional<std::vector<table_nest>> strands_of(const pipeline& call,
                                                     const device_limits& limits) {
    std::vector<table_nest> all;
    const auto keep = [&](const table_nest& next) {
        all.push_back(next);
        return as_index(all.size()) <= most_nests(call.count, limits);
    };
    if (!tables_fit(call) || !lower(call, keep)) return std::nullopt;
    return all;
}

// A strand's loops, with strides that count words of these sizes.
inline piece loops_of(const table_nest& whole, index_t in_size, index_t out_size) {
    piece work;
    work.element = 1;
    for (const loop& level : whole.loops)
        work.loops.push_back({level.extent, level.src / in_size, level.dst / out_size});
    return work;
}

// Calls `emit` for parts of a strand that each fit one launch.
inline void cut_to_fit(const table_nest& whole, index_t in_size, index_t out_size,
                       const device_limits& limits, callback<void(const table_nest&)> emit) {
    const std::size_t position = loop_to_halve(loops_of(whole, in_size, out_size), limits);
    if (position == max_loops) return emit(whole);
    const index_t extent = whole.loops[position].extent;
    const index_t half = half_of(extent);
    cut_to_fit(part_of(whole, position, 0, half), in_size, out_size, limits, emit);
    cut_to_fit(part_of(whole, position, half, extent - half), in_size, out_size, limits, emit);
}

// For a strand that fits one launch, and converts elements of `in_size` bytes.
inline piece converting_piece(const pipeline& call, const table_nest& part, index_t in_size) {
    piece work = loops_of(part, in_size, call.output_size);
    work.in_size = in_size;
    work.out_size = call.output_size;
    work.src_offset = part.src_offset;
    work.dst_offset = part.dst_offset;
    work.table_offset = joined_tables(call, part.table_offset);
    for (std::size_t i = 0; i < part.loops.size(); ++i)
        work.tables[i] = joined_tables(call, part.loops[i].table);
    if (work.loops.empty()) work.loops.push_back({1, 1, 1});
    return work;
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
