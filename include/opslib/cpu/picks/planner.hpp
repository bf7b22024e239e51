// Preparing one nest of a gather or a scatter.
#pragma once

#include <opslib/cpu/picks/loops.hpp>
#include <opslib/cpu/picks/row_moves.hpp>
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
        if (size != 0) {
            task_.work.element = size;
            const index_t lead = level() == residence::memory ? 8192 : 2048;
            notes_.ahead = std::min(divide_up(lead, size), pick_lookahead);
        }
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

    pick_function* row_move(index_t size) const {
        if (notes_.streams)
            return !scatters_ && has_adjacent_slices(size) ? &stream_picked_rows<V, true>
                                                           : &stream_picked_rows<V, false>;
        if (task_.level == residence::memory) return &move_picked_rows<V, true, true>;
        return scatters_ ? &move_picked_rows<V, false, true> : &move_picked_rows<V, true, false>;
    }

    // Of the further tensor: a call may touch little of the chosen one.
    residence level() const {
        const geometry& tensor = call_.chosen_tensor();
        const index_t element = scatters_ ? call_.output_size : call_.element_size;
        return std::max(task_.level, residence_of((tensor.end - tensor.lowest) * element));
    }

    void choose_moves(index_t size, bool are_adjacent) {
        if (size >= cache_line)
            notes_.move = row_move(size);
        else
            notes_.move = for_direction<pick_function>([&](auto scatters) {
                return for_mover<pick_function, V, 1>(
                    size, [&]<class Mover>(Mover) -> pick_function* {
                        if constexpr (Mover::most < cache_line)
                            return &pick_scattered<Mover, scatters>;
                        return nullptr;
                    });
            });
        if (are_adjacent && residence_of(reach(size)) != residence::memory)
            notes_.move_adjacent = for_number<pick_function>(
                size, [](auto bytes, auto scatters) { return &pick_adjacent<bytes, scatters>; });
    }

    template <class Choose>
    direct_function* for_index(Choose choose) const {
        return call_.pick.index_size == 4 ? choose(std::int32_t{}) : choose(std::int64_t{});
    }

    bool has_dense_rows(index_t size) const {
        return call_.chosen_stride(0) == size && chosen_side(scatters_, loops_.walk[0]) == 0;
    }

    // Null where tables are quicker.
    direct_function* direct_move(index_t size) const {
        constexpr index_t least_band = 4;  // that pays for a table
        const pick_map& pick = call_.pick;
        if (!loops_.slice.loops.empty() || !has_adjacent_slices(size) ||
            loops_.walk[0].table[index_table] != as_index(pick.axes) ||
            band_for(size) >= least_band)
            return nullptr;
        if (pick.axes > 1) return tuple_scatter(size);
        const bool is_dense = has_dense_rows(size);
        // With a table, loads that miss every cache are prefetched.
        const index_t span = reach(1) * magnitude(call_.chosen_stride(0));
        if (!scatters_ && !is_dense && residence_of(span) == residence::memory) return nullptr;
        return for_number<direct_function>(size, [&](auto bytes, auto scatters) {
            return for_index([&]<class Index>(Index) {
                return is_dense ? &pick_directly<bytes, Index, scatters, true>
                                : &pick_directly<bytes, Index, scatters, false>;
            });
        });
    }

    direct_function* tuple_scatter(index_t size) const {
        const pick_map& pick = call_.pick;
        if (!scatters_ || pick.axes > 3 ||
            pick.within_tuple(pick.axes - 1) != as_index(pick.axes - 1) ||
            pick.within_tuple(1) != 1 || loops_.walk[0].dst != 0)
            return nullptr;
        return for_mover<direct_function, V, 1>(size, [&]<class Mover>(Mover) -> direct_function* {
            if constexpr (Mover::most <= lane_bytes)
                return for_index([&]<class Index>(Index) {
                    return pick.axes == 2 ? &scatter_tuples<Mover, Index, 2>
                                          : &scatter_tuples<Mover, Index, 3>;
                });
            return nullptr;
        });
    }

    void plan_elements() {
        const index_t size = loops_.slice.element;
        direct_function* const direct = direct_move(size);
        if (direct) loops_.walk_through_outer();
        if (!start(size)) return;
        keep_rows();
        choose_moves(size, loops_.walk.size() == 1 && has_adjacent_slices(size));
        if (notes_.reader.is_plain()) notes_.move_directly = direct;
        if (!has_dense_rows(size)) return;
        const index_t run = loops_.walk[0].extent;
        notes_.pace = std::min(divide_up(reach(size), run), cache_line / pick_group);
        if (run < pick_group && reach(size) <= run * cache_line && level() == residence::memory)
            notes_.short_row = reach(size);
    }

    // Whether rows of so many bytes are written past the caches.
    bool streams(index_t bytes) const {
        if (!task_.policy.streams_runs) return false;
        return bytes >= 256 || (!scatters_ && has_adjacent_slices(bytes));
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
