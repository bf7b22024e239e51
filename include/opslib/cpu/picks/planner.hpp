// What preparing any nest of a gather or a scatter takes.
#pragma once

#include <opslib/cpu/picks/loops.hpp>
#include <opslib/cpu/picks/row_moves.hpp>
#include <opslib/cpu/picks/runner.hpp>
#include <opslib/cpu/picks/takers.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr index_t longest_row = 64 << 10;  // longer ones are cut up among threads
inline constexpr index_t least_for_job = 64;      // elements, that pay for calling another kernel

class pick_planner {
public:
    explicit pick_planner(job& task)
        : task_(task),
          asked_(task.notes<request>()),
          call_(asked_.given->origin),
          store_(*asked_.store),
          scatters_(call_.scatters()),
          loops_(*asked_.given),
          notes_(task.start_notes<pick_notes>()) {
        task.work.loops.clear();
        task.run_jointly = &pick_runner::run<table_slices>;
    }

    // Comes last.
    void count_units() {
        if (!store_.failed()) task_.units = loops_.share_out(notes_);
    }

protected:
    // Fixes the walk. `size` is that of a slice, or 0 for a job's. False if memory ran out.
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

    // Of the further tensor: a call may touch little of the chosen one.
    residence level() const {
        const geometry& tensor = call_.chosen_tensor();
        const index_t bytes = (tensor.end - tensor.lowest) * call_.chosen_size();
        return std::max(task_.level, residence_of(bytes));
    }

    // Each call of a kernel that streams ends in a fence.
    residence level_of(const table_nest& slice) const {
        return slice.bytes() <= longest_row ? residence::core : task_.level;
    }

    bool has_adjacent_slices(index_t size) const {
        return !loops_.walk.empty() && other_side(scatters_, loops_.walk[0]) == size;
    }

    // Whether rows of so many bytes are written past the caches.
    bool streams(index_t bytes) const {
        if (!task_.policy.streams_runs) return false;
        return bytes >= 256 || (!scatters_ && has_adjacent_slices(bytes));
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

    template <class V>
    pick_function* row_move(index_t size) const {
        if (notes_.streams)
            return !scatters_ && has_adjacent_slices(size) ? &stream_picked_rows<V, true>
                                                           : &stream_picked_rows<V, false>;
        if (task_.level == residence::memory) return &move_picked_rows<V, true, true>;
        return scatters_ ? &move_picked_rows<V, false, true> : &move_picked_rows<V, true, false>;
    }

    template <class V>
    void choose_moves(index_t size, bool are_adjacent) {
        if (size >= cache_line)
            notes_.move = row_move<V>(size);
        else
            notes_.move = for_direction<pick_function>([&](auto scatters) {
                return for_mover<pick_function, V, 1>(
                    size, [&]<class Mover>(Mover) -> pick_function* {
                        if constexpr (Mover::most < cache_line)
                            return &pick_scattered<Mover, scatters>;
                        return nullptr;
                    });
            });
        if (!are_adjacent || residence_of(reach(size)) == residence::memory) return;
        pick_function* const quicker = for_number<pick_function>(
            size, [](auto bytes, auto scatters) { return &pick_adjacent<bytes, scatters>; });
        notes_.moves_adjacent = quicker != nullptr;
        if (quicker) notes_.move = quicker;
    }

    // Keeps an inner job, whose loops the plan's text then shows.
    const job* show(const job& inner) {
        task_.level = inner.level;
        task_.work = inner.work;
        task_.read_run = inner.read_run;
        task_.write_run = inner.write_run;
        return store_.keep(inner);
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
