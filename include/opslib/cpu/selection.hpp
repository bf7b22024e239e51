// Choosing kernels for the nests of a transfer.
#pragma once

#include <opslib/cpu/cost.hpp>
#include <opslib/cpu/processor.hpp>
#include <opslib/plan/lower.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct kernel_choice {
    kernel_list kernels;
    const kernel* forced = nullptr;  // takes every nest that it can run
    bool reused = false;
};

OPSLIB_PLANNING inline const kernel* best_kernel(const kernel_choice& choice, const job& task) {
    if (choice.forced && choice.forced->rate(task) < cannot) return choice.forced;
    const cost floor = task.reused ? 0 : as_cost(task.work.bytes()) / 16;
    const kernel* best = nullptr;
    cost least = cannot;
    for (const kernel& candidate : choice.kernels) {
        const cost planning = task.reused ? 0 : candidate.planning;
        if (least <= floor + 2 * planning) continue;  // asking would hardly pay
        if (const cost rated = candidate.rate(task) + planning; rated < least) {
            best = &candidate;
            least = rated;
        }
    }
    return best;
}

inline residence residence_of(const transfer& call) {
    const index_t written = call.clears_padding && call.has_blocks() ? call.dst.end : call.count;
    return residence_of(std::max(written, call.count) * call.element_size);
}

OPSLIB_PLANNING inline void start_job(residence level, const kernel_choice& choice,
                                      const nest& work, job& task) {
    task.work = work;
    task.level = level;
    task.policy = policy_for(level);
    task.reused = choice.reused;
}

inline void prepare_job(const kernel& chosen, job& task) {
    task.kernel_name = chosen.name;
    chosen.prepare(task);
}

using job_sink = callback<bool(const job&)>;

// Calls `emit` for each prepared job of a nest, until it returns false.
OPSLIB_PLANNING inline bool for_each_job(const nest& work, residence level,
                                         const kernel_choice& choice, job_sink emit) {
    job task;
    start_job(level, choice, work, task);
    const kernel* chosen = best_kernel(choice, task);
    const bool wants_forced = choice.forced && chosen != choice.forced;
    if (work.padding != 0 && (!chosen || wants_forced)) {
        if (!for_each_job(split_off_padding(task.work), level, choice, emit)) return false;
        chosen = best_kernel(choice, task);
    }
    prepare_job(*chosen, task);
    return emit(task);
}

OPSLIB_PLANNING inline bool for_each_job(const transfer& call, const kernel_choice& choice,
                                         job_sink emit) {
    const residence level = residence_of(call);
    return lower(call, [&](const nest& work) { return for_each_job(work, level, choice, emit); });
}

// The nest that moves the most bytes, whose kernel gives a call its name. Not yet prepared.
OPSLIB_PLANNING inline job main_job(const transfer& call, const kernel_choice& choice) {
    job task;
    lower(call, [&](const nest& work) {
        if (!work.writes_zeros && work.bytes() > task.work.bytes())
            start_job(residence_of(call), choice, work, task);
        return true;
    });
    return task;
}

// What a nest costs on a kernel, if need be with the padding left to another.
OPSLIB_PLANNING inline cost rate_with_help(const kernel& candidate, job task) {
    const cost alone = candidate.rate(task);
    if (alone < cannot || task.work.padding == 0) return alone;
    split_off_padding(task.work);
    return std::min(2 * candidate.rate(task), cannot);
}

// The kernel that a job gets, if need be with its padding left to another.
OPSLIB_PLANNING inline const kernel& main_kernel(const kernel_choice& choice, job task) {
    if (choice.forced && rate_with_help(*choice.forced, task) < cannot) return *choice.forced;
    if (!best_kernel(choice, task)) split_off_padding(task.work);
    return *best_kernel(choice, task);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
