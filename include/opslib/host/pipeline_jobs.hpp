// The jobs of a bundle on host memory, and running them on tensors that have no byte in common.
#pragma once

#include <opslib/cpu/convert/request.hpp>
#include <opslib/cpu/kernels/indexed.hpp>
#include <opslib/host/task_list.hpp>
#include <opslib/plan/lower_pipeline.hpp>
#include <opslib/plan/odometer.hpp>
#include <opslib/reference/pipeline.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct pipeline_engine {
    kernel_choice choice;  // without kernels for the reference
    workers threads;
    weave::runner* run_weave;
    conversion_planner* convert = nullptr;
    bool by_element = false;
};

class pipeline_jobs {
public:
    // The bundle must outlive this.
    OPSLIB_PLANNING pipeline_jobs(const bundle& whole, const pipeline_engine& engine)
        : whole_(whole), engine_(engine) {
        for (const pipeline& call : whole.parts) bytes_ += call.count * call.output_size;
        level_ = residence_of(bytes_);
        for (std::size_t part = 0; part < whole.parts.size(); ++part) add_part(part);
        add_moves();
    }

    bool failed() const { return failed_ || tasks_.failed(); }
    bool is_empty() const { return bytes_ == 0; }
    const task_list& tasks() const { return tasks_; }

    // Of the piece that writes the most bytes.
    std::string_view kernel_name() const { return main_name_; }
    // That piece, not yet prepared. Null unless it only moves.
    const job* main_move() const { return main_move_ == no_move ? nullptr : &main_; }

    // Whether each element goes to the offset that it comes from, through a kernel that allows it.
    bool works_in_place() const { return in_place_; }

    void run(source_list sources, destination_list destinations) const {
        share_out(engine_.threads, bytes_, [&](index_t share, index_t shares) {
            const index_t bands = interleaves_ ? divide_up(bytes_ / shares, band_bytes) : 1;
            for (index_t band = share * bands; band < (share + 1) * bands; ++band)
                tasks_.run(sources, destinations, band, shares * bands);
        });
    }

private:
    // Tasks that share cache lines take turns, a band at a time.
    static constexpr index_t band_bytes = index_t{128} << 10;
    static constexpr std::size_t no_move = ~std::size_t{0};

    struct move {
        nest work;
        operands on;
    };

    void add_part(std::size_t part) {
        const pipeline& call = whole_.parts[part];
        const operands on{whole_.source_of(part), whole_.destination_of(part), nullptr};
        const std::size_t jobs_before = tasks_.store.jobs.size();
        const std::size_t moves_before = moves_.size();
        const bool tuned = !engine_.choice.kernels.empty();
        bool leaves_padding = !converter_pads(call);
        if (!tuned || engine_.by_element ||
            !lower(call, [&](const table_nest& piece) { return add_strand(call, piece, on); })) {
            tasks_.drop_jobs_from(jobs_before);
            moves_.truncate(moves_before);
            add_by_element(call, tuned);
            leaves_padding = true;
            in_place_ = false;
        }
        if (leaves_padding && call.clears_padding && !call.dst.blocks.empty() &&
            call.dst.count != 0) {
            if (tuned)
                blocked_lowering::padding_of(call.dst, call.output_size,
                                             [&](const nest& zeros) { return add_nest(zeros); });
            else
                add_reference(call, 1, &run_reference_padding);
        }
        tasks_.claim_jobs(on);
    }

    void add_by_element(const pipeline& call, bool tuned) {
        if (call.count == 0) return;
        const index_map map(call);
        const bool indexed = tuned && map.is_complete();
        if (indexed)
            add_indexed_job(call, map, tasks_.store);
        else
            add_reference(call, call.count, &run_reference);
        consider_main(call.count * call.output_size,
                      indexed ? indexed_kernel : reference_kernel, no_move);
    }

    bool add_strand(const pipeline& call, const table_nest& piece, operands on) {
        const index_t bytes = piece.count() * call.output_size;
        on.constant = constant_of(call, piece);
        if (!converts(call, piece) || fold_constant(call, piece, on.constant)) {
            consider_main(bytes, {}, moves_.size());
            in_place_ = false;
            nest work = without_tables(piece);
            fold_into_element(work);
            return moves_.push_back({work, on});
        }
        consider_main(bytes, convert_kernel, no_move);
        in_place_ &= stays_in_place(call, piece);
        interleaves_ |= whole_.parts.size() > 1 && piece.loops.size() > 1 &&
                        piece.loops[0].extent * call.output_size < 4096;
        return engine_.convert &&
               engine_.convert({call, piece, engine_.choice.kernels, level_}, tasks_.store) &&
               tasks_.claim_jobs(on);
    }

    // Weaves the nests that abut, and gives each of the others its kernel.
    void add_moves() {
        const shared_side side =
            whole_.destinations == 1 ? shared_side::destination : shared_side::source;
        heap_list<const move*> order;
        for (const move& each : moves_) order.push_back(&each);
        failed_ = moves_.failed() || order.failed();
        if (failed_) return;
        sort_loops(order.begin(), order.end(),
                   [&](const move* each) { return offset_on(side, each->work); });
        if (main_move_ != no_move) {
            start_job(level_, engine_.choice, moves_[main_move_].work, main_);
            main_name_ = main_kernel(engine_.choice, main_).name;
        }
        for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
            index_t row_bytes = row_form(order[first]->work, side).bytes;
            for (end = first + 1; end < order.size() && !engine_.choice.forced; ++end) {
                row_bytes += row_form(order[end]->work, side).bytes;
                if (end - first == weave::max_nests || row_bytes > weave::max_row_bytes ||
                    !abut(order[end - 1]->work, order[end]->work, side))
                    break;
            }
            if (end - first > 1)
                failed_ |= !add_weave(side, {order.data() + first, end - first});
            else
                failed_ |= !add_nest(order[first]->work) || !tasks_.claim_jobs(order[first]->on);
        }
        moves_ = {};
    }

    bool add_weave(shared_side side, std::span<const move* const> members) {
        nest* const nests = tasks_.store.keep<nest>(members.size());
        operands* const on = tasks_.store.keep<operands>(members.size());
        if (!nests || !on) return false;
        weave work{nests, 0,
                   side,  policy_for(level_).streams_runs,
                   0,     count_of(row_form(members[0]->work, side).rows)};
        for (const move* each : members) {
            if (as_size(each - moves_.data()) == main_move_) main_name_ = weave_kernel;
            on[work.size] = each->on;
            nests[work.size++] = each->work;
            work.row_bytes += row_form(each->work, side).bytes;
        }
        interleaves_ |= level_ != residence::core;
        return tasks_.weaves.push_back({work, engine_.run_weave, on});
    }

    bool fold_constant(const pipeline& call, const table_nest& piece, const std::byte*& constant) {
        std::byte* const folded =
            is_uniform(call, piece) ? tasks_.store.keep<std::byte>(max_number_size) : nullptr;
        if (!folded) return false;
        convert_constant(call, piece, folded);
        constant = folded;
        return true;
    }

    bool add_nest(const nest& work) {
        return for_each_job(work, level_, engine_.choice,
                            [&](const job& task) { return tasks_.store.jobs.push_back(task); });
    }

    void add_reference(const pipeline& call, index_t units, job::runner* runner) {
        job task;
        task.kernel_name = reference_kernel;
        task.work.element = call.output_size;
        task.units = units;
        task.run = runner;
        task.start_notes<const pipeline*>() = &call;
        tasks_.store.jobs.push_back(task);
    }

    static void run_reference(const job& task, const std::byte* src, std::byte* dst, index_t first,
                              index_t last) {
        reference_pipeline(*task.notes<const pipeline*>(), src, dst).run(first, last);
    }
    static void run_reference_padding(const job& task, const std::byte* src, std::byte* dst,
                                      index_t, index_t) {
        reference_pipeline(*task.notes<const pipeline*>(), src, dst).clear_padding();
    }

    void consider_main(index_t bytes, std::string_view name, std::size_t position) {
        if (bytes < main_bytes_) return;
        main_bytes_ = bytes;
        main_name_ = name;
        main_move_ = position;
    }

    const bundle& whole_;
    pipeline_engine engine_;
    index_t bytes_ = 0;
    residence level_ = residence::core;
    task_list tasks_;
    heap_list<move> moves_;  // until all are known
    bool failed_ = false;
    bool in_place_ = true;
    bool interleaves_ = false;
    job main_;
    index_t main_bytes_ = 0;
    std::string_view main_name_ = reference_kernel;
    std::size_t main_move_ = no_move;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
