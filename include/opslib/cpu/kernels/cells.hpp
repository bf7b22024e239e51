// Small elements in any order. The nest is cut into cells, and a table of byte lookups says how to
// make each lane of a cell from the lanes of its source.
#pragma once

#include <opslib/cpu/cell_choice.hpp>
#include <opslib/cpu/cell_patches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class V, index_t Granule>
struct cells_kernel {
    static constexpr std::string_view name = "cells";
    static constexpr cost planning = 3000;
    static constexpr index_t longest_write_run = 512;

    OPSLIB_PLANNING static cost rate(const job& task) {
        const nest& work = task.work;
        if (!V::has_lookup || work.writes_zeros || work.element >= cache_line || !has_cells(work))
            return cannot;
        const cost loads = loads_per_lane(work);
        const cell shape(work, choose_write_run(task, loads, longest_write_run));
        index_t cells = 1;
        for (std::size_t i = 0; i < work.loops.size(); ++i)
            cells *= divide_up(work.loops[i].extent, shape.taken(i));
        const cost lanes = as_cost(round_up(cell_table_maker::lanes_of(shape), 2));
        const cost load = crowding_of(work, shape) >= 2 ? 2.5 : 0.73;
        const cost moving =
            as_cost(round_up(cells, cells_at_once)) * (8 + lanes * (0.5 + loads * load));
        return 180 + moving + traffic_in_patches(task, false) + waiting_cost(task);
    }

    // Lines arrive later than cells want them, above all those of which little is used.
    OPSLIB_PLANNING static cost waiting_cost(const job& task) {
        if (task.level == residence::core) return 0;
        const memory_costs& costs = *task.policy.costs;
        const cost lines = source_runs(task.work.loops, task.work.element).lines();
        const cost unused = lines - as_cost(task.work.bytes()) / cache_line;
        return costs.cell_line * lines + costs.unused_line * std::max<cost>(unused, 0);
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        if constexpr (V::has_lookup) {
            auto& notes = task.start_notes<cell_notes>();
            const cost loads = loads_per_lane(task.work);
            // The loads were an estimate, so a table may yet overflow.
            for (index_t most = longest_write_run; !task.run; most /= 2) {
                most = choose_write_run(task, loads, most);
                const cell shape(task.work, most);
                if (!cell_table_maker(task.work, shape).make(notes.table)) continue;
                task.read_run = shape.read;
                task.write_run = shape.written;
                task.units = plan_cell_patches(task.work, shape, notes);
                task.run = &run_cells<V>;
            }
        }
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
