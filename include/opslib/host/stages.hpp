// A chain that runs in stages, piece by piece, through buffers that its plan owns.
#pragma once

#include <opslib/host/cuts.hpp>
#include <opslib/host/jobs.hpp>
#include <opslib/lower/pieces.hpp>
#include <opslib/lower/tasks.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class staged_chain final : public staged_run {
public:
    staged_chain(const host_kernels& kernels, const pipeline& whole)
        : kernels_(kernels), whole_(whole), jobs_(kernels, whole_) {}

    // False if memory ran out, or the stages would not be worth it.
    OPSLIB_PLANNING bool plan(list_view<const pass_estimate> stages, double most_slowdown) {
        const index_t all_bytes = current_tuning().staging_bytes;
        const index_t sharers = std::min(shares_for(kernels_.threads, bytes_written()), most_slots);
        // Listing the pieces, only to find them too many, would take seconds.
        if (bytes_written() / all_bytes >= as_index(most_pieces)) return false;
        stages_ = stages.size();
        heap_list<std::size_t> cuts;
        for (const pass_estimate& each : stages.from(1)) cuts.push_back(each.first);
        if (cuts.failed() || whole_.failed()) return false;
        const bool streams = policy_for(residence_of(bytes_written())).streams_runs;
        const piece_limits limits{
            all_bytes / sharers, sharers == 1 ? whole_.count : divide_up(whole_.count, 2 * sharers),
            streams ? least_streamed_run : 0};
        piece_cutter cutter(whole_, {cuts.data(), cuts.size()}, limits);

        heap_list<stage_planner> planners;
        if (!planners.append(stages_)) return false;
        for (std::size_t i = 0; i < stages_; ++i) {
            planners[i].part.cut(whole_, stages[i].first, stages[i].last);
            planners[i].chosen = stages[i];
            if (planners[i].part.own.failed()) return false;
        }
        bool leaves_padding = false;
        const auto add_piece = [&](const region* at, const buffer_bytes& buffers) {
            slot_bytes_ = std::max(slot_bytes_, buffers.sum());
            const region& result = at[last_point(whole_)];
            const index_t src =
                at[0].is_needed ? whole_.src.offset(corner_of(whole_.src, at[0])) : 0;
            const index_t dst = whole_.dst.offset(stage::destination_corner(whole_, result));
            pieces_.push_back(
                {src * whole_.element_size, dst * whole_.output_size, buffers.each[0]});
            for (std::size_t i = 0; i < stages_; ++i)
                groups_.push_back(jobs_for(planners[i], i, at));
            leaves_padding |= !planners.back().part.clears_padding(at);
            return pieces_.size() < most_pieces && !pieces_.failed() && !groups_.failed() &&
                   !failed_;
        };
        if (!cutter.run(add_piece)) return false;
        is_uncut_ = slot_bytes_ > all_bytes;
        // What is wasted is mostly read again from the cache. A large buffer is as slow as a
        // tensor.
        const double slowdown = (1 + (cutter.waste() - 1) / 4) * (is_uncut_ ? 2 : 1);
        if (slowdown > most_slowdown) return false;

        if (whole_.pads() && leaves_padding) {
            lower(padding_of(whole_.dst, whole_.output_size), [&](const nest& zeros) {
                jobs_.add({action::zero, whole_, zeros});
                return true;
            });
            padding_ = jobs_.end_group();
        }
        slots_ = std::clamp<index_t>(all_bytes / slot_bytes_, 1, most_slots);
        return jobs_.finish() && memory_.append(as_size(slots_ * slot_bytes_ + cache_line));
    }

    bool try_to_run(const std::byte* src, std::byte* dst) const override {
        const index_t pieces = as_index(pieces_.size());
        const lease held(*this, std::min(shares_for(kernels_.threads, bytes_written()), pieces));
        const index_t count = held.count;
        if (count == 0) return false;

        const auto run_share = [&](std::size_t share) {
            std::byte* const room = memory_.data() + bytes_to_boundary(memory_.data(), cache_line) +
                                    held.slots[share] * slot_bytes_;
            for (index_t i = share_start(pieces, as_index(share), count);
                 i < share_start(pieces, as_index(share) + 1, count); ++i)
                run_piece(as_size(i), src, dst, room, is_uncut_);
        };
        count == 1 ? run_share(0) : run_each(kernels_.threads, as_size(count), run_share);

        jobs_.run(
            padding_, [&](std::size_t) { return dst; }, 0, 1);
        return true;
    }

    OPSLIB_TEXT std::string text() const override {
        std::string lines = spliced({"\n  ", std::to_string(stages_), " stages through ",
                                     std::to_string(slot_bytes_), " bytes; in piece 1 of ",
                                     std::to_string(pieces_.size()), ":"});
        for (std::size_t i = 0; i < stages_; ++i) lines += jobs_.text(groups_[i]);
        return lines + "\n  and in one pass, while its buffers are taken:";
    }

private:
    using job_group = host_jobs<host_kernels>::group;

    static constexpr index_t most_slots = 16;
    static constexpr std::size_t most_pieces = 1 << 20;

    // Some of the free slots, until it ends: an executor may throw.
    struct lease {
        const staged_chain& owner;
        index_t slots[most_slots];
        index_t count = 0;

        lease(const staged_chain& chain, index_t wanted) : owner(chain) {
            for (index_t slot = 0; slot < owner.slots_ && count < wanted; ++slot)
                if (!__atomic_exchange_n(&owner.taken_[slot], true, __ATOMIC_ACQUIRE))
                    slots[count++] = slot;
        }
        lease(const lease&) = delete;
        ~lease() {
            while (count > 0)
                __atomic_store_n(&owner.taken_[slots[--count]], false, __ATOMIC_RELEASE);
        }
    };

    struct piece {
        index_t src;
        index_t dst;
        index_t second_buffer;
    };

    struct stage_planner {
        struct aim {
            heap_list<index_t> key;
            job_group jobs;
        };

        stage part;
        pass_estimate chosen;
        aim recent[12];
        std::size_t added = 0;
    };

    index_t bytes_written() const { return whole_.count * whole_.output_size; }

    // Only the last may stream what it writes.
    residence residence_of_stage(std::size_t number) const {
        if (number + 1 == stages_) return residence_of(bytes_written());
        if (number != 0) return residence::core;
        const index_t read = std::min(whole_.count, whole_.src.count) * whole_.element_size;
        return std::min(residence_of(read), residence::shared);
    }

    // Those of an earlier piece, if it was alike.
    OPSLIB_PLANNING job_group jobs_for(stage_planner& planner, std::size_t number,
                                       const region* at) {
        if (!at[planner.chosen.last].is_needed) return {};
        key_.truncate(0);
        planner.part.add_key(at, key_);
        failed_ |= key_.failed();
        for (const auto& [key, jobs] : planner.recent)
            if (std::equal(key.begin(), key.end(), key_.begin(), key_.end())) return jobs;

        pipeline& own = planner.part.own;
        planner.part.aim(at);
        // The store tells pipelines apart by these numbers, and a run only sources from
        // destinations.
        own.source = 2 * ++aims_;
        own.destination = own.source + 1;
        jobs_.place(residence_of_stage(number));
        const bool stitches = planner.chosen.way == pass_way::stitched;
        const task_budget budget{stitches ? 0 : 4096, true, stitches};
        for_each_task(own, &lower_steps, budget, [&](const task& next) { jobs_.add(next); });
        auto& oldest = planner.recent[planner.added++ % std::size(planner.recent)];
        swap_values(oldest.key, key_);
        return oldest.jobs = jobs_.end_group();
    }

    void run_piece(std::size_t number, const std::byte* src, std::byte* dst, std::byte* room,
                   bool on_threads) const {
        const piece& place = pieces_[number];
        std::byte* from = const_cast<std::byte*>(src) + place.src;
        for (std::size_t i = 0; i < stages_; ++i) {
            std::byte* const to =
                i + 1 == stages_ ? dst + place.dst : room + (i % 2 == 0 ? 0 : place.second_buffer);
            const auto run_share = [&](index_t share, index_t shares) {
                jobs_.run(
                    groups_[number * stages_ + i],
                    [&](std::size_t operand) { return operand % 2 == 0 ? from : to; }, share,
                    shares);
            };
            on_threads ? share_out(kernels_.threads, slot_bytes_, run_share) : run_share(0, 1);
            from = to;
        }
    }

    const host_kernels& kernels_;
    const pipeline whole_;
    host_jobs<host_kernels> jobs_;
    std::size_t stages_ = 0;
    heap_list<piece> pieces_;
    heap_list<job_group> groups_;  // for each stage of each piece
    job_group padding_;

    // A slot has the buffers of one piece at a time.
    index_t slot_bytes_ = cache_line;
    bool is_uncut_ = false;  // so that threads share each stage, and not the pieces
    index_t slots_ = 0;
    mutable heap_list<std::byte> memory_;
    mutable bool taken_[most_slots] = {};

    // Only while planning.
    heap_list<index_t> key_;
    std::size_t aims_ = 0;
    bool failed_ = false;
};

// Chooses among nests, `stitch` and stages for a chain. Unless stages are forced, a want of memory
// only makes it slower.
OPSLIB_PLANNING inline status choose_way(const host_kernels& kernels, const pipeline& whole,
                                         task_budget& budget, shared<staged_run>& staged) {
    constexpr index_t least_bytes = 32 << 10;
    const bool forced = kernels.forces(family::staging);
    const bool is_small =
        whole.count * std::max(whole.element_size, whole.output_size) < least_bytes;
    const bool only_converts =
        whole.steps.size() == 1 && whole.pairs && whole.count <= whole.src.count;
    if (!cut_search::can_take(whole) || (!forced && (kernels.forced || is_small || only_converts)))
        return {};
    cut_search search(whole, kernels.granule, kernels.passes);
    const cost time = search.failed() ? cannot : search.choose_stages(forced, kernels.runs_once);
    if (search.failed()) return forced ? no_memory : status();
    if (search.stages.size() > 1) {
        const shared<staged_chain> made = share_new<staged_chain>(kernels, search.for_stages());
        const double most_slowdown = forced ? cannot : search.one_pass.time / time;
        if (made && made->plan({search.stages.data(), search.stages.size()}, most_slowdown))
            staged = made;
        else if (forced)
            return no_memory;
    }
    const pass_way way = search.one_pass.way;
    budget.known_few_runs = way == pass_way::stitched;
    if (budget.known_few_runs || (way == pass_way::indexed && staged)) budget.nests = 0;
    return {};
}

// `choose_way` plans it, beside the jobs of one pass. Its notes in `rate` are a `staging_request`.
struct stages_kernel {
    static constexpr std::string_view name = stages_name;
    static constexpr cost planning = 0;

    static cost rate(const job& task) {
        const auto [whole, granule] = task.notes<staging_request>();
        return cut_search::can_take(*whole) && cut_search(*whole, granule, {}).has_cuts() ? 0
                                                                                          : cannot;
    }
    static void prepare(job&) {}
};

}  // namespace opslib::detail::inline OPSLIB_ISA
