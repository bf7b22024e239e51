// One pass that permutes the long runs of a dense tensor, by following the cycles that they form.
#pragma once

#include <opslib/host/addresses.hpp>
#include <opslib/host/in_place/lines.hpp>
#include <opslib/host/in_place/planning.hpp>

namespace opslib::detail::inline OPSLIB_ISA::in_place {

class cycles {
public:
    // The slices of a run go round apart, so threads need not agree on anything.
    static index_t workers_for(const pass_planning& tools, index_t run_bytes) {
        return std::clamp<index_t>(run_bytes / tools.limits.least_slice, 1, tools.threads);
    }

    // Of a worker: one slice, and a bit for each run.
    static index_t room_for(const pass_planning& tools, index_t run_bytes, index_t runs) {
        return round_up(std::min(run_bytes, tools.limits.most_slice) + runs / 8 + 1, cache_line);
    }

    // Both sides of the nest are the same dense bytes.
    OPSLIB_PLANNING void plan(pass_planning& tools, nest work) {
        simplify(work);
        if (work.loops.empty()) return;
        start_ = work.dst_offset;
        run_bytes_ = work.element;
        runs_ = work.count();
        first_source_ = (work.src_offset - start_) / run_bytes_;
        for (loop& level : work.loops) level.src /= run_bytes_;
        loops_ = tools.memory.keep_copy(work.loops.data(), work.loops.size());
        workers_ = workers_for(tools, run_bytes_);
        slices_ = round_up(divide_up(run_bytes_, tools.limits.most_slice), workers_);
        room_ = room_for(tools, run_bytes_, runs_);
    }

    // Makes it start or end with the runs where a `lagging_sweep` has them. False if it cannot.
    bool take_lag(pass_end end, index_t slab_bytes) {
        if (runs_ == 0 || slab_bytes % run_bytes_ != 0) return false;
        (end == pass_end::first ? lag_before_ : lag_after_) = slab_bytes / run_bytes_;
        return true;
    }

    index_t scratch_bytes() const { return workers_ * room_; }

    OPSLIB_PLANNING void run(const pass_memory& on, std::byte* first_slab) const {
        if (runs_ == 0) return;
        on.on_workers(workers_, [&](index_t worker) {
            for (index_t i = share_start(slices_, worker, workers_);
                 i < share_start(slices_, worker + 1, workers_); ++i) {
                const index_t first = share_start(run_bytes_, i, slices_);
                move_slices(on.tensor + start_ + first, first_slab + first,
                            share_start(run_bytes_, i + 1, slices_) - first,
                            on.scratch + worker * room_);
            }
        });
    }

private:
    // Lists the runs in the order in which they are read: cycle by cycle, and each after the one
    // whose place it takes.
    class walk {
    public:
        struct stop {
            index_t run;
            bool starts_cycle;
        };

        walk(const cycles& pass, std::byte* bits) : pass_(pass), seen_(bits) {}

        // Past the last run it starts a cycle at `runs_`.
        OPSLIB_INLINE stop next() {
            const bool starts = following_ == leader_;
            if (starts) {
                do ++leader_;
                while (leader_ < pass_.runs_ && (is_seen(leader_) || pass_.stays(leader_)));
                following_ = leader_;
                if (leader_ >= pass_.runs_) return {pass_.runs_, true};
            }
            const index_t run = following_;
            seen_[run >> 3] |= std::byte{1} << (run & 7);
            following_ = pass_.source_of(run);
            return {run, starts};
        }

    private:
        bool is_seen(index_t run) const {
            return (seen_[run >> 3] >> (run & 7) & std::byte{1}) != std::byte{};
        }

        const cycles& pass_;
        std::byte* seen_;
        index_t leader_ = -1;
        index_t following_ = -1;
    };

    // The place whose run goes to a given one. A lag is a rotation, in which the scratch memory
    // stands for the last places.
    OPSLIB_NOINLINE index_t source_of(index_t place) const {
        index_t run = place + lag_after_ - (place + lag_after_ < runs_ ? 0 : runs_);
        index_t source = first_source_ - lag_before_;
        OPSLIB_NO_UNROLL
        for (const loop& level : loops_.first(loops_.size() - 1)) {
            source += run % level.extent * level.src;
            run /= level.extent;
        }
        source += run * loops_.back().src;
        return source < 0 ? source + runs_ : source;
    }

    bool stays(index_t place) const {
        return place < runs_ - lag_before_ - lag_after_ && source_of(place) == place;
    }

    // The processor cannot guess the next run, so the walk goes some way ahead, to prefetch.
    OPSLIB_PLANNING void move_slices(std::byte* first, std::byte* first_slab, index_t bytes,
                                     std::byte* room) const {
        const auto address = [&](index_t place, index_t lag) {
            place = std::min(place, runs_ - 1);
            return place < runs_ - lag ? first + place * run_bytes_
                                       : first_slab + (place - runs_ + lag) * run_bytes_;
        };
        std::byte* const held = room;
        std::memset(room + bytes, 0, as_size(runs_ / 8 + 1));
        walk order(*this, room + bytes);
        constexpr index_t most_ahead = 32;
        walk::stop coming[most_ahead];
        const index_t ahead = std::min(divide_up(bytes_in_flight, bytes), most_ahead);
        for (index_t i = 0; i < ahead; ++i) coming[i] = order.next();
        std::byte* hole = nullptr;
        for (index_t i = 0;; i = i + 1 == ahead ? 0 : i + 1) {
            const walk::stop now = std::exchange(coming[i], order.next());
            if (now.starts_cycle) {
                if (hole) std::memcpy(hole, held, as_size(bytes));
                if (now.run == runs_) return;
                hole = held;
            }
            std::byte* const from = address(now.run, lag_before_);
            std::byte* const later = address(coming[i].run, lag_before_);
            move_lines<line_way::take>(from, hole, bytes, distance_between(from, later));
            hole = address(now.run, lag_after_);
        }
    }

    list_view<const loop> loops_;  // in the destination's order; the source's strides count runs
    index_t first_source_ = 0;
    index_t start_ = 0;
    index_t run_bytes_ = 0;
    index_t runs_ = 0;
    index_t lag_before_ = 0;  // in runs
    index_t lag_after_ = 0;
    index_t slices_ = 0;
    index_t workers_ = 0;
    index_t room_ = 0;
};

}  // namespace opslib::detail::inline OPSLIB_ISA::in_place
