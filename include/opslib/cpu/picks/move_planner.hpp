// Preparing a nest of a gather or a scatter that only moves.
#pragma once

#include <opslib/cpu/picks/planner.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class V>
class pick_move_planner : public pick_planner {
public:
    using pick_planner::pick_planner;

    OPSLIB_PLANNING void plan_elements() {
        const index_t size = loops_.slice.element;
        direct_function* const direct = direct_move(size);
        if (direct) loops_.walk_through_outer();
        if (!start(size)) return;
        keep_rows();
        choose_moves<V>(size, loops_.walk.size() == 1 && has_adjacent_slices(size));
        if (notes_.reader.is_plain()) notes_.move_directly = direct;
        notes_.is_far = level() == residence::memory;
        if (!has_dense_rows(size)) return;
        const index_t run = loops_.walk[0].extent;
        notes_.pace = std::min(divide_up(reach(size), run), cache_line / pick_group);
        if (run < pick_group && reach(size) <= run * cache_line && notes_.is_far)
            notes_.short_row = reach(size);
    }

    OPSLIB_PLANNING void plan_rows() {
        loops_.walk_through_slice(0);
        if (!start(loops_.slice.element)) return;
        keep_rows();
        notes_.streams = streams(notes_.size);
        choose_moves<V>(notes_.size, false);
    }

    OPSLIB_PLANNING void plan_nests() {
        loops_.walk_through_outer();
        if (!start(0)) return;
        notes_.take = &run_slice_jobs;
        for_each_job(plain_nest(loops_.slice), level_of(loops_.slice), *asked_.movers,
                     [&](const job& inner) {
                         notes_.inner = show(inner);
                         task_.kernel_name = inner.kernel_name;
                     });
    }

private:
    // Rows of the outer loops, and first of the slice's, that one table serves.
    index_t band_for(index_t size) const {
        constexpr index_t band_bytes = 256 << 10;  // of the chosen tensor, kept for later indices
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
};

}  // namespace opslib::detail::inline OPSLIB_ISA
