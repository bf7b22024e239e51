// The job that converts a strand.
#pragma once

#include <opslib/cpu/convert/tile_planner.hpp>
#include <opslib/cpu/convert/tile_runner.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The loops from tile to tile, in an order in which successive tiles lie close on one side.
OPSLIB_PLANNING inline bool plan_outer_loops(const strand& piece, const tiling& cut,
                                             tiled_conversion& plan, job_store& store,
                                             inline_list<std::size_t, 2>& ragged_loops) {
    inline_list<std::size_t, max_loops> order;
    for (const std::size_t i : cut.src.order)
        if (cut.extents[i] < piece.loops[i].extent) order.push_back(i);
    strand_loop* const outer = store.keep<strand_loop>(order.size());
    if (!outer) return false;
    for (std::size_t k = 0; k < order.size(); ++k) {
        const strand_loop& level = piece.loops[order[k]];
        const index_t taken = cut.extents[order[k]];
        outer[k] = {{divide_up(level.extent, taken), level.src * taken, level.dst * taken}, {}};
        for (std::size_t t = 0; t < max_tables; ++t) outer[k].table[t] = level.table[t] * taken;
        if (level.extent % taken == 0) continue;
        plan.ragged[plan.ragged_count++] = k;
        ragged_loops.push_back(order[k]);
    }
    plan.outer = {outer, order.size()};
    return true;
}

// A `conversion_planner`, given the passes.
OPSLIB_PLANNING inline bool plan_conversion(pass_list passes, const conversion_request& request,
                                            job_store& store) {
    const strand& piece = request.piece;
    job* const task = store.jobs.append();
    if (!task) return false;
    *task = job();
    auto& plan = task->start_notes<tiled_conversion>();
    plan.stages = stage_planner(passes, request, store).plan();
    if (plan.stages.empty()) return false;
    const tiling cut(piece, plan.stages);
    inline_list<std::size_t, 2> ragged_loops;
    if (!plan_outer_loops(piece, cut, plan, store, ragged_loops)) return false;

    // The call's level goes by what it writes, and a narrowing one reads more.
    const residence level =
        std::max(request.level, residence_of(piece.count() * (cut.src.size + cut.dst.size) / 2));
    const std::size_t shape_count = std::size_t{1} << plan.ragged_count;
    tile_shape* const shapes = store.keep<tile_shape>(shape_count);
    if (!shapes) return false;
    for (std::size_t which = 0; which < shape_count; ++which) {
        tiling part = cut;
        for (std::size_t k = 0; k < ragged_loops.size(); ++k)
            if (const std::size_t i = ragged_loops[k]; which >> k & 1)
                part.extents[i] = piece.loops[i].extent % cut.extents[i];
        tile_planner(request, plan.stages, part, shapes[which], store).plan(level);
    }
    plan.shapes = shapes;
    plan.from_constant = piece.first_step != 0;
    if (cut.gathers) plan.out_buffer = round_up(shapes[0].count * cut.src.size, cache_line);

    for (const loop& each : piece.loops) task->work.loops.push_back(each);
    task->work.element = cut.dst.size;
    task->work.src_offset = piece.src_offset;
    task->work.dst_offset = piece.dst_offset;
    task->level = level;
    task->kernel_name = convert_kernel;
    task->run = &tile_runner::run;
    for (const loop& each : plan.outer) task->units *= each.extent;
    return !store.failed();
}

}  // namespace opslib::detail::inline OPSLIB_ISA
