// Any permutation of a dense tensor, in a pass for each of its factors. What is left over where a
// slab cuts a loop is set aside meanwhile.
#pragma once

#include <opslib/host/in_place/factors.hpp>
#include <opslib/host/in_place/lagging_sweep.hpp>
#include <opslib/host/in_place/sweep.hpp>

namespace opslib::detail::inline OPSLIB_ISA::in_place {

class permutation {
public:
    // Both sides of the simplified nest are the same dense bytes.
    OPSLIB_PLANNING void plan(pass_planning& tools, const nest& whole, index_t most_bytes) {
        table_nest work = with_tables(whole);
        // One item of a batch may stay in the last cache from pass to pass.
        const index_t least_item =
            tools.limits.piece * (tools.threads == 1 ? 1 : 32 * tools.threads);
        items_ = whole.loops.back();
        if (items_.src == items_.dst && items_.dst > least_item)
            erase(work.loops, work.loops.size() - 1);
        else
            items_.extent = 1;
        sort_by_source(work);
        const index_t start = whole.dst_offset;
        const slab_choice chosen = choose(tools, work, start, most_bytes, whole.bytes());
        const factors three(work, start, chosen);
        for (table_loop& level : work.loops)
            set_aside(tools, work, level,
                      loop_split(level, chosen.source, chosen.destination).kept);

        second_.plan(tools, three.middle());
        if (chosen.lags != pass_end::none) {
            const nest slab = three.within_slab(chosen.lags);
            if (second_.take_lag(chosen.lags, slab.bytes())) {
                lags_ = chosen.lags;
                lagging_.plan(tools, lags_, slab, three.across_slabs(lags_), start);
            }
        }
        const auto plan_sweep = [&](sweep& pass, pass_end end) {
            if (end == lags_) return;
            // With slabs of any size it cannot fail.
            pass.plan(tools, with_tables(three.at(end)),
                      {work.element, nullptr, max_index, most_bytes - held_bytes()});
        };
        plan_sweep(first_, pass_end::first);
        plan_sweep(last_, pass_end::last);
    }

    index_t scratch_bytes() const {
        return held_bytes() +
               std::max({first_.scratch_bytes(), second_.scratch_bytes(), last_.scratch_bytes()});
    }

    OPSLIB_PLANNING void run(const pass_memory& on) const {
        std::byte* const first_slab = on.scratch + aside_bytes_;
        for (index_t i = 0; i < items_.extent; ++i) {
            const pass_memory item{on.tensor + i * items_.dst, on.scratch + held_bytes(),
                                   on.threads};
            for (const leftover& each : leftovers_)
                on.share(*each.save, aside_bytes_, item.tensor, on.scratch);
            lags_ == pass_end::first ? lagging_.run(item, first_slab) : first_.run(item);
            second_.run(item, first_slab);
            lags_ == pass_end::last ? lagging_.run(item, first_slab) : last_.run(item);
            for (const leftover& each : leftovers_)
                on.share(*each.restore, aside_bytes_, on.scratch, item.tensor);
        }
    }

private:
    struct leftover {
        const job* save;
        const job* restore;
    };

    // The scratch memory that is kept from one pass to another.
    index_t held_bytes() const {
        return aside_bytes_ + round_up(lagging_.scratch_bytes(), cache_line);
    }

    // Asks the kernels about as many of the best slabs as the call's size repays.
    OPSLIB_PLANNING static slab_choice choose(const pass_planning& tools, const table_nest& work,
                                              index_t start, index_t most_bytes, index_t bytes) {
        constexpr cost copies_per_cycle = 3.3;  // for each byte
        const slab_choices found = slab_search(tools, work, most_bytes).run();
        slab_choice best = found[0];
        best.time = cannot;
        index_t left = bytes / (8 * tools.limits.piece * tools.threads);
        for (const slab_choice& next : found) {
            if (next.time >= best.time || left-- < 0) break;
            const factors three(work, start, next);
            const cost cycles_per_byte = tools.rate_move(three.within_slab(pass_end::first)) +
                                         tools.rate_move(three.within_slab(pass_end::last));
            const cost time =
                next.time + copies_per_cycle * cycles_per_byte / as_cost(tools.threads);
            if (time >= best.time) continue;
            best = next;
            best.time = time;
        }
        return best;
    }

    // Shortens one of the nest's loops.
    OPSLIB_PLANNING void set_aside(pass_planning& tools, table_nest& work, table_loop& level,
                                   index_t kept) {
        if (kept == level.extent) return;
        level.extent -= kept;
        table_nest rest = work;
        level.extent = kept;
        shift(rest, level, kept);
        const nest back = stop_halfway(rest, aside_bytes_);
        leftovers_.push_back({tools.prepare_move(plain_nest(rest), residence::shared),
                              tools.prepare_move(back, residence::shared)});
        aside_bytes_ += round_up(rest.bytes(), cache_line);
    }

    loop items_{};
    inline_list<leftover, 2> leftovers_;
    index_t aside_bytes_ = 0;
    sweep first_;
    cycles second_;
    sweep last_;
    pass_end lags_ = pass_end::none;
    lagging_sweep lagging_;  // in place of that pass
};

}  // namespace opslib::detail::inline OPSLIB_ISA::in_place
