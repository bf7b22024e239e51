// What a job in patches costs besides its mover.
#pragma once

#include <opslib/cpu/cost.hpp>
#include <opslib/cpu/patch_planner.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// How many runs of its first loop are listed for one side. A single loop is listed once.
OPSLIB_PLANNING inline cost runs_listed(list_view<const loop> loops, const partition& parts,
                                        cost patches) {
    if (loops.size() < 2) return 0;
    const bool alike = parts.parts == 1 || parts.unit % lap_of(loops) == 0;
    return as_cost(parts.length / parts.parts / loops[0].extent) * (alike ? 1 : patches);
}

// The job is prepared.
OPSLIB_PLANNING inline cost blocking_cost(const job& task) {
    const auto& plan = task.notes<blocking>();
    const matrix& shape = plan.shape;
    const cost matrices = as_cost(count_of(shape.of_batch(task.work)));
    const cost patches = matrices * as_cost(plan.rows.parts * plan.columns.parts);
    const cost listing = 15 * runs_listed(shape.of_rows(task.work), plan.rows, patches) +
                         30 * runs_listed(shape.of_columns(task.work), plan.columns, patches);
    const cost reads =
        as_cost(task.work.bytes()) / as_cost(task.read_run) * task.policy.costs->patch_run;
    const bool streams = plan.streams_unaligned(task.work.element);
    // A streamed column that no other follows ends in part of a line.
    const cost column_end = streams ? 3 + 230 / as_cost(plan.next_column.extent) : 0;
    return 110 + 270 * patches + listing + reads + matrices * as_cost(shape.columns) * column_end +
           traffic_in_patches(task, streams);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
