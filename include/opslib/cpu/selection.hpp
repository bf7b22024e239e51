// Choosing kernels for the nests of a transfer.
#pragma once

#include <opslib/cpu/kernel.hpp>
#include <opslib/cpu/processor.hpp>
#include <opslib/plan/lower.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct kernel_choice {
    kernel_list kernels;
    const kernel* forced = nullptr;  // takes every nest that it can run
    bool reused = false;
};

OPSLIB_NOINLINE inline const kernel* best_kernel(const kernel_choice& choice, const job& task) {
    if (choice.forced && choice.forced->rate(task) != fit::cannot) return choice.forced;
    const kernel* able = nullptr;
    for (const kernel& candidate : choice.kernels) {
        const fit rating = candidate.rate(task);
        if (rating == fit::good) return &candidate;
        if (rating == fit::poor && !able) able = &candidate;
    }
    return able;
}

OPSLIB_NOINLINE inline void start_job(const transfer& call, const kernel_choice& choice,
                                      const nest& work, job& task) {
    const index_t written = call.clears_padding && call.has_blocks() ? call.dst.end : call.count;
    task.work = work;
    task.level = residence_of(std::max(written, call.count) * call.element_size);
    task.reused = choice.reused;
}

inline void prepare_job(const kernel& chosen, job& task) {
    task.kernel_name = chosen.name;
    chosen.prepare(task);
}

// Calls `emit(const job&)` for each prepared job of a transfer, until it returns false.
OPSLIB_NOINLINE inline bool for_each_job(const transfer& call, const kernel_choice& choice,
                                         callback<bool(const job&)> emit) {
    return lower(call, [&](nest& work) {
        job task;
        start_job(call, choice, work, task);
        const kernel* chosen = best_kernel(choice, task);
        const bool wants_forced = choice.forced && chosen != choice.forced;
        if (work.padding != 0 && (!chosen || wants_forced)) {
            job zeros;
            start_job(call, choice, split_off_padding(task.work), zeros);
            prepare_job(*best_kernel(choice, zeros), zeros);
            if (!emit(zeros)) return false;
            chosen = best_kernel(choice, task);
        }
        prepare_job(*chosen, task);
        return emit(task);
    });
}

// The nest that moves the most bytes, whose kernel gives a call its name. Not yet prepared.
OPSLIB_PLANNING inline job main_job(const transfer& call, const kernel_choice& choice) {
    job task;
    lower(call, [&](const nest& work) {
        if (!work.writes_zeros && work.bytes() > task.work.bytes())
            start_job(call, choice, work, task);
        return true;
    });
    return task;
}

// How well a kernel runs a nest, if need be with the padding left to another.
OPSLIB_PLANNING inline fit rate_with_help(const kernel& candidate, job task) {
    const fit alone = candidate.rate(task);
    if (alone != fit::cannot || task.work.padding == 0) return alone;
    split_off_padding(task.work);
    return candidate.rate(task) == fit::cannot ? fit::cannot : fit::poor;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
