// Preparing a nest of a gather or a scatter that converts.
#pragma once

#include <opslib/cpu/picks/planner.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class V>
class pick_conversion_planner : public pick_planner {
public:
    using pick_planner::pick_planner;

    OPSLIB_PLANNING void plan_conversion() {
        if (plan_converted_rows() || plan_batches()) return;
        loops_.walk_through_outer();
        if (!start(0)) return;
        notes_.take = &run_slice_jobs;
        notes_.inner = converting_job(loops_.slice, *asked_.movers);
        task_.run_jointly = &pick_runner::run<32>;  // a conversion leaves little of the stack
    }

private:
    const job* converting_job(const table_nest& work, const kernel_choice& movers) {
        const nest plain = plain_nest(work);
        const detail::task part{action::convert, call_, plain, &work};
        job inner;
        start_job(level_of(work), movers, plain, inner);
        request& asking = inner.start_notes<request>() = asked_;
        asking.given = &part;
        asking.movers = &movers;
        prepare_job(asked_.converters[0], inner);
        return show(inner);
    }

    // Beside a batch and a conversion's chunk, the stack has no room for the tables of patches.
    const job* batch_job(const table_nest& work) {
        kernel shallow[max_kernels];
        std::size_t count = 0;
        for (const kernel& each : asked_.movers->kernels)
            if (each.name != "transpose" && each.name != "blocks") shallow[count++] = each;
        return converting_job(work, {{shallow, count}, nullptr, asked_.movers->reused});
    }

    bool plan_converted_rows() {
        const table_nest& slice = loops_.slice;
        if (slice.loops.empty() || has_nibbles(call_)) return false;
        const table_loop row = slice.loops[0];
        const index_t written = row.extent * row.dst;
        if (row.src != call_.element_size || row.dst != call_.output_size ||
            row.extent < max_round || written > longest_row)
            return false;
        const conversion_request request{call_, slice, {}, task_.level, task_.reused};
        const list_view<const bound_pass> sequence =
            sequence_planner(asked_.passes, request, store_).plan();
        if (sequence.size() != 1) return false;
        const bound_pass& only = sequence[0];
        const index_t pair_step = only.table == no_table ? 0 : row.table[only.table];
        if (pair_step != 0 && pair_step != 1) return false;

        loops_.walk_through_slice(1);
        loops_.walk_through_outer();
        if (!start(row.extent * chosen_side(scatters_, row))) return true;
        notes_.take = &convert_slice_rows;
        notes_.pass = &only;
        notes_.pairs_along_rows = pair_step != 0;
        notes_.pairs_along_walk &= only.table != no_table;
        notes_.streams = streams(written) && !only.accumulates() && row.extent % max_round == 0;
        return true;
    }

    // For slices that are too short for a job each. What is not contiguous on the chosen side goes
    // around the walk. If that leaves little, the slice takes every loop that it can instead.
    bool plan_batches() {
        table_nest& slice = loops_.slice;
        const index_t element = call_.chosen_size();
        if (slice.count() * element > batch_room / 4) return false;
        table_nest batch = slice;
        batch.loops.clear();
        pick_loops::list rest = slice.loops;
        index_t size = element;
        for (std::size_t i = 0; i < rest.size();) {
            if (chosen_side(scatters_, rest[i]) != size) {
                ++i;
                continue;
            }
            size *= rest[i].extent;
            batch.loops.push_back(rest[i]);
            erase(rest, std::exchange(i, 0));
        }
        for (const table_loop& level : loops_.outer) rest.push_back(level);
        const index_t run = loops_.walk.empty() ? 1 : loops_.walk[0].extent;
        index_t rows = 1;
        for (const table_loop& level : rest) rows *= level.extent;
        if (run == 1 || (run * batch.count() < least_for_job && rows > run)) {
            for (const table_loop& level : loops_.outer) slice.loops.push_back(level);
            loops_.outer.clear();
            return false;
        }

        loops_.outer = rest;
        loops_.walk_through_outer();
        if (!start(size)) return true;
        notes_.take = &convert_batch;
        notes_.batch = std::min(std::min(table_slices, batch_room / size), run);
        choose_moves<V>(size, true);
        table_loop across = loops_.walk[0];
        chosen_side(scatters_, across) = size;
        keep_coefficient_tables(call_, across.table);
        const auto job_for = [&](index_t slices) {
            table_nest work = batch;
            across.extent = slices;
            if (slices > 1) work.loops.push_back(across);
            simplify_loops(work);
            return batch_job(work);
        };
        if (run % notes_.batch != 0) notes_.last_inner = job_for(run % notes_.batch);
        notes_.inner = job_for(notes_.batch);
        return true;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
