// Preparing one nest of a gather or a scatter.
#pragma once

#include <opslib/cpu/picks/loops.hpp>
#include <opslib/cpu/picks/runner.hpp>
#include <opslib/cpu/picks/takers.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

enum class slice_kind { element, row, nest, converted };

inline constexpr index_t longest_row = 64 << 10;  // longer ones are cut up among threads
inline constexpr index_t least_for_job = 64;      // elements, that pay for calling another kernel

OPSLIB_PLANNING inline slice_kind kind_of_slice(const task& given) {
    if (given.picks_convert) return slice_kind::converted;
    const pick_loops loops(given);
    const table_nest& slice = loops.slice;
    if (slice.element > longest_row) return slice_kind::nest;
    if (slice.count() >= least_for_job) return slice_kind::nest;
    return slice.element >= cache_line ? slice_kind::row : slice_kind::element;
}

template <class V>
class pick_planner {
public:
    explicit pick_planner(job& task)
        : task_(task),
          asked_(task.notes<request>()),
          call_(asked_.given->origin),
          store_(*asked_.store),
          scatters_(call_.scatters()),
          loops_(*asked_.given),
          notes_(task.start_notes<pick_notes>()) {}

    OPSLIB_PLANNING void plan(slice_kind kind) {
        task_.work.loops.clear();
        task_.run_jointly = &pick_runner::run<table_slices>;
        switch (kind) {
            case slice_kind::element: plan_elements(); break;
            case slice_kind::row: plan_rows(); break;
            case slice_kind::nest: plan_nests(); break;
            case slice_kind::converted: plan_conversion(); break;
        }
        if (!store_.failed()) task_.units = loops_.share_out(notes_);
    }

private:
    static constexpr index_t band_bytes = 256
                                          << 10;  // of the chosen tensor, kept for later indices

    bool start(index_t size) {
        loops_.start(notes_, *asked_.given->with_tables, store_);
        notes_.size = size;
        if (size != 0) task_.work.element = size;
        return !store_.failed();
    }

    // The bytes that the indices of one row can reach.
    index_t reach(index_t size) const {
        for (std::size_t i = 0; i < call_.pick.axes; ++i)
            size *= call_.chosen_tensor().axes[call_.pick.axis + i].extent;
        return size;
    }

    // Rows of the outer loops, and first of the slice's, that one table serves.
    index_t band_for(index_t size) const {
        index_t rows = loops_.slice.count();
        for (const loop& level : loops_.outer) rows *= level.extent;
        const index_t most = std::max<index_t>(band_bytes / reach(size), 1);
        return round_up(divide_up(rows, divide_up(rows, most)), loops_.slice.count());
    }

    void keep_rows() {
        loop_list rows;
        for (const loop& level : loops_.slice.loops) rows.push_back(level);
        for (const loop& level : loops_.outer) rows.push_back(level);
        notes_.band = band_for(notes_.size);
        notes_.outer = store_.keep_copy(rows.data(), rows.size());
        notes_.rows = count_of(rows);
        notes_.take = &move_slices;
    }

    bool has_adjacent_slices(index_t size) const {
        return !loops_.walk.empty() && other_side(scatters_, loops_.walk[0]) == size;
    }

    template <class Function, class Choose>
    Function* for_direction(Choose choose) const {
        return scatters_ ? choose(std::true_type{}) : choose(std::false_type{});
    }

    template <class Function, class Choose>
    Function* for_number(index_t size, Choose choose) const {
        return for_direction<Function>([&](auto scatters) {
            return for_size<Function, 1, 1, 2, 4, 8>(
                size, [&](auto bytes) { return choose(bytes, scatters); });
        });
    }

    void choose_moves(index_t size, bool are_adjacent) {
        notes_.move = for_direction<pick_function>([&](auto scatters) {
            return for_mover<pick_function, V, 1>(size, [&]<class Mover>(Mover) {
                if constexpr (Mover::most < cache_line)
                    return &pick_scattered<Mover, scatters>;
                else if constexpr (scatters)
                    return notes_.streams ? &scatter_rows<V, true> : &scatter_rows<V, false>;
                else
                    return notes_.streams ? &gather_rows<V, true> : &gather_rows<V, false>;
            });
        });
        if (are_adjacent && residence_of(reach(size)) != residence::memory)
            notes_.move_adjacent = for_number<pick_function>(
                size, [](auto bytes, auto scatters) { return &pick_adjacent<bytes, scatters>; });
    }

    direct_function* direct_move(index_t size, bool is_dense) const {
        return for_number<direct_function>(size, [&](auto bytes, auto scatters) {
            const auto with = [&]<class Index>(Index) {
                return is_dense ? &pick_directly<bytes, Index, scatters, true>
                                : &pick_directly<bytes, Index, scatters, false>;
            };
            return call_.pick.index_size == 4 ? with(std::int32_t{}) : with(std::int64_t{});
        });
    }

    void plan_elements() {
        constexpr index_t least_band = 4;  // that pays for a table
        const index_t size = loops_.slice.element;
        const bool is_direct = loops_.slice.loops.empty() && call_.pick.axes == 1 &&
                               has_adjacent_slices(size) &&
                               loops_.walk[0].table[index_table] == 1 &&
                               band_for(size) < least_band && direct_move(size, false);
        if (is_direct) loops_.walk_through_outer();
        if (!start(size)) return;
        keep_rows();
        choose_moves(size, loops_.walk.size() == 1 && has_adjacent_slices(size));
        const bool is_dense =
            call_.chosen_stride(0) == size && chosen_side(scatters_, loops_.walk[0]) == 0;
        if (is_dense)
            notes_.pace =
                std::min(divide_up(reach(size), loops_.walk[0].extent), cache_line / pick_group);
        if (is_direct && notes_.reader.is_plain())
            notes_.move_directly = direct_move(size, is_dense);
    }

    // Whether rows of so many bytes are written past the caches.
    bool streams(index_t bytes) const {
        if (scatters_) return task_.policy.streams_lines && bytes >= 1024;
        return task_.policy.streams_runs && (bytes >= 4096 || has_adjacent_slices(bytes));
    }

    void plan_rows() {
        loops_.walk_through_slice(0);
        if (!start(loops_.slice.element)) return;
        keep_rows();
        notes_.streams = streams(notes_.size);
        choose_moves(notes_.size, false);
    }

    void plan_nests() {
        loops_.walk_through_outer();
        if (!start(0)) return;
        notes_.take = &run_slice_jobs;
        for_each_job(plain_nest(loops_.slice), level_of(loops_.slice), *asked_.movers,
                     [&](const job& inner) {
                         notes_.inner = show(inner);
                         task_.kernel_name = inner.kernel_name;
                     });
    }

    // Each call of a kernel that streams ends in a fence.
    residence level_of(const table_nest& slice) const {
        return slice.bytes() <= longest_row ? residence::core : task_.level;
    }

    // Keeps an inner job, whose loops the plan's text then shows.
    const job* show(const job& inner) {
        task_.level = inner.level;
        task_.work = inner.work;
        task_.read_run = inner.read_run;
        task_.write_run = inner.write_run;
        return store_.keep(inner);
    }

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

    void plan_conversion() {
        if (plan_converted_rows() || plan_batches()) return;
        loops_.walk_through_outer();
        if (!start(0)) return;
        notes_.take = &run_slice_jobs;
        notes_.inner = converting_job(loops_.slice, *asked_.movers);
        task_.run_jointly = &pick_runner::run<32>;  // a conversion leaves little of the stack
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
        if (slice.loops.empty()) return false;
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
        const index_t element = scatters_ ? call_.output_size : call_.element_size;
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
        choose_moves(size, true);
        table_loop across = loops_.walk[0];
        chosen_side(scatters_, across) = size;
        for (std::size_t k = coefficient_tables(call_); k < max_tables; ++k) across.table[k] = 0;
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

    job& task_;
    const request asked_;
    const pipeline& call_;
    job_store& store_;
    const bool scatters_;
    pick_loops loops_;
    pick_notes& notes_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
