// The jobs of a bundle on host memory, and running them on tensors that have no byte in common.
#pragma once

#include <opslib/cpu/convert/request.hpp>
#include <opslib/cpu/workers.hpp>
#include <opslib/pipeline/program.hpp>
#include <opslib/plan/lower_pipeline.hpp>
#include <opslib/reference/pipeline.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

using source_list = address_list<const std::byte*>;
using destination_list = address_list<std::byte*>;

struct pipeline_engine {
    kernel_choice choice;  // without kernels for the reference
    workers threads;
    conversion_planner* convert = nullptr;
};

class pipeline_jobs {
public:
    // The bundle must outlive this.
    OPSLIB_PLANNING pipeline_jobs(const bundle& whole, const pipeline_engine& engine)
        : whole_(whole), engine_(engine) {
        for (const pipeline& call : whole.parts) bytes_ += call.ends.count * call.output_size;
        level_ = residence_of(bytes_);
        for (std::size_t part = 0; part < whole.parts.size(); ++part) add_part(part);
    }

    bool failed() const { return store_.failed() || operands_.failed(); }
    std::span<const job> jobs() const { return {store_.jobs.data(), store_.jobs.size()}; }

    // The nest that moves the most bytes, not yet prepared. Null if it is converted on the way.
    const job* main_move() const { return main_moves_ ? &main_ : nullptr; }
    std::string_view kernel_name() const {
        return main_moves_ ? main_kernel(engine_.choice, main_).name : main_name_;
    }

    // Whether each element goes to the offset that it comes from, through a kernel that allows it.
    bool works_in_place() const { return in_place_; }

    void run(source_list sources, destination_list destinations) const {
        share_out(engine_.threads, bytes_, [&](index_t share, index_t shares) {
            for (std::size_t i = 0; i < operands_.size(); ++i) {
                const auto [part, constant] = operands_[i];
                run_share(store_.jobs[i], constant ? constant : sources.at(whole_.source_of(part)),
                          destinations.at(whole_.destination_of(part)), share, shares);
            }
        });
    }

private:
    struct operands {
        std::size_t part;
        const std::byte* constant;  // in place of the source, unless null
    };

    void add_part(std::size_t part) {
        const pipeline& call = whole_.parts[part];
        const std::size_t before = store_.jobs.size();
        const auto add = [&](const strand& piece) { return add_strand(part, piece); };
        const bool tuned = !engine_.choice.kernels.empty();
        if (!tuned || !lower(call, add)) {
            store_.jobs.truncate(std::min(before, store_.jobs.size()));
            operands_.truncate(std::min(before, operands_.size()));
            add_reference(call, call.ends.count, &run_reference);
            consider_main(call.ends.count * call.output_size, reference_kernel);
            in_place_ = false;
        }
        if (call.ends.clears_padding && !call.ends.dst.blocks.empty() && call.ends.dst.count != 0) {
            if (tuned)
                blocked_lowering::padding_of(call.ends.dst, call.output_size,
                                             [&](const nest& zeros) { return add_nest(zeros); });
            else
                add_reference(call, 1, &run_reference_padding);
        }
        claim_jobs({part, nullptr});
    }

    bool add_strand(std::size_t part, const strand& piece) {
        const pipeline& call = whole_.parts[part];
        const index_t bytes = piece.count() * call.output_size;
        const std::byte* constant = constant_of(call, piece);
        bool added = false;
        if (!converts(call, piece) || fold_constant(call, piece, constant)) {
            const nest work = nest_of(piece, call.output_size);
            if (consider_main(bytes, {})) start_job(level_, engine_.choice, work, main_);
            added = add_nest(work);
            in_place_ = false;
        } else if (engine_.convert) {
            consider_main(bytes, convert_kernel);
            added = engine_.convert({call, piece, engine_.choice.kernels, level_}, store_);
            in_place_ &= stays_in_place(call, piece);
        }
        return added && claim_jobs({part, constant});
    }

    bool fold_constant(const pipeline& call, const strand& piece, const std::byte*& constant) {
        std::byte* const folded =
            is_uniform(call, piece) ? store_.keep<std::byte>(max_number_size) : nullptr;
        if (!folded) return false;
        convert_constant(call, piece, folded);
        constant = folded;
        return true;
    }

    bool add_nest(const nest& work) {
        return for_each_job(work, level_, engine_.choice,
                            [&](const job& task) { return store_.jobs.push_back(task); });
    }

    void add_reference(const pipeline& call, index_t units, job::runner* runner) {
        job task;
        task.kernel_name = reference_kernel;
        task.work.element = call.output_size;
        task.units = units;
        task.run = runner;
        task.start_notes<const pipeline*>() = &call;
        if (units != 0) store_.jobs.push_back(task);
    }

    static void run_reference(const job& task, const std::byte* src, std::byte* dst, index_t first,
                              index_t last) {
        reference_pipeline(*task.notes<const pipeline*>(), src, dst).run(first, last);
    }
    static void run_reference_padding(const job& task, const std::byte* src, std::byte* dst,
                                      index_t, index_t) {
        reference_pipeline(*task.notes<const pipeline*>(), src, dst).clear_padding();
    }

    // Gives the jobs that were added last their operands.
    bool claim_jobs(const operands& given) {
        while (operands_.size() < store_.jobs.size())
            if (!operands_.push_back(given)) return false;
        return true;
    }

    // An empty name stands for a move.
    bool consider_main(index_t bytes, std::string_view name) {
        if (bytes < main_bytes_) return false;
        main_bytes_ = bytes;
        main_name_ = name;
        main_moves_ = name.empty();
        return true;
    }

    const bundle& whole_;
    pipeline_engine engine_;
    index_t bytes_ = 0;
    residence level_ = residence::core;
    job_store store_;
    heap_list<operands> operands_;  // one for each job
    bool in_place_ = true;
    job main_;
    index_t main_bytes_ = 0;
    std::string_view main_name_ = reference_kernel;
    bool main_moves_ = false;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
