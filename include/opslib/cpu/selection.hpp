// Choosing kernels for nests.
#pragma once

#include <opslib/core/callback.hpp>
#include <opslib/cpu/cost.hpp>
#include <opslib/cpu/processor.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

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

OPSLIB_PLANNING inline void start_job(residence level, const kernel_choice& choice,
                                      const nest& work, job& task) {
    task.work = work;
    task.level = level;
    task.policy = policy_for(level);
    task.policy.buffers &= choice.may_buffer;
    task.reused = choice.reused;
}

inline void prepare_job(const kernel& chosen, job& task) {
    task.kernel_name = chosen.name;
    chosen.prepare(task);
}

using job_sink = callback<void(const job&)>;

// Calls `emit` for each prepared job of a nest. If its padding needs one of its own, that is first.
OPSLIB_PLANNING inline void for_each_job(const nest& work, residence level,
                                         const kernel_choice& choice, job_sink emit) {
    job task;
    start_job(level, choice, work, task);
    const kernel* chosen = best_kernel(choice, task);
    const bool wants_forced = choice.forced && chosen != choice.forced;
    if (work.padding != 0 && (!chosen || wants_forced)) {
        for_each_job(split_off_padding(task.work), level, choice, emit);
        chosen = best_kernel(choice, task);
    }
    prepare_job(*chosen, task);
    emit(task);
}

// What a nest costs on a kernel. One that leaves the padding to another comes after all the rest.
OPSLIB_PLANNING inline cost rate_with_help(const kernel& candidate, const job& task) {
    const cost alone = candidate.rate(task);
    if (alone < cannot || task.work.padding == 0) return alone;
    job helped = task.unprepared();
    split_off_padding(helped.work);
    return candidate.rate(helped) < cannot ? (candidate.rate(helped) + 1) * 1e100 : cannot;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
