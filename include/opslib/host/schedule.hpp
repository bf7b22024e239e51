// What a plan for host memory holds, for any element type.
#pragma once

#include <vector>

#include <opslib/core/heap_list.hpp>
#include <opslib/core/plan_access.hpp>
#include <opslib/core/shared.hpp>
#include <opslib/host/direct.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The names of the kernels that can run a call's main job, best first. The job may be null, and
// `first` and `last` name kernels that are not in the list.
inline std::vector<std::string_view> able_kernels(const job* task, kernel_list kernels,
                                                  std::string_view first = {},
                                                  std::string_view last = {}) {
    // A growing vector would leave code for the linker to share between instruction sets.
    std::string_view names[max_kernels + 3];
    std::size_t count = 0;
    if (!first.empty()) names[count++] = first;
    if (task && !kernels.empty()) {
        const kernel& best = main_kernel({kernels, nullptr, true}, *task);
        names[count++] = best.name;
        cost costs[max_kernels];
        std::size_t order[max_kernels];
        std::size_t able = 0;
        for (std::size_t i = 0; i < kernels.size(); ++i)
            if (&kernels[i] != &best && (costs[i] = rate_with_help(kernels[i], *task)) < cannot)
                order[able++] = i;
        sort_loops(order, order + able, [&](std::size_t i) { return costs[i]; });
        for (const std::size_t i : std::span(order, able)) names[count++] = kernels[i].name;
    }
    if (!last.empty()) names[count++] = last;
    names[count++] = reference_kernel;
    return {names, names + count};
}

inline std::vector<std::string_view> able_kernels(const transfer& call, kernel_list kernels) {
    const job task = main_job(call, {kernels, nullptr, true});
    return able_kernels(call.count == 0 ? nullptr : &task, kernels);
}

// Applies `plan_options::kernel`.
inline status force_kernel(std::string_view wanted, kernel_choice& choice) {
    if (wanted == reference_kernel) choice.kernels = {};
    for (const kernel& candidate : choice.kernels)
        if (candidate.name == wanted) choice.forced = &candidate;
    return wanted.empty() || wanted == reference_kernel || choice.forced ? status()
                                                                         : unknown_kernel;
}

// Immutable once made.
class schedule {
public:
    // Past this many nests, which only odd blocks give, each run lowers anew and stores none.
    static constexpr std::size_t max_jobs = 128;

    schedule() = default;

    OPSLIB_PLANNING static result<schedule> make(const transfer& call, const host_engine& engine,
                                                 const plan_options& options) {
        schedule made(call, engine);
        if (const status chosen = made.choose(options.kernel); !chosen)
            return blame(chosen, *call.op);
        if (!made.store_jobs()) return blame(no_memory, *call.op);
        return made;
    }

    OPSLIB_INLINE status run(const std::byte* src, std::byte* dst) const {
        if (jobs().empty() || !src || !dst || danger_.holds(distance_between(src, dst)))
            return move_directly(call_, choice_, threads_, src, dst);
        run_jobs(threads_, jobs(), src, dst);
        return {};
    }

    const transfer& call() const { return call_; }
    std::string_view kernel_name() const { return kernel_name_; }
    std::span<const job> jobs() const { return jobs_; }

private:
    schedule(const transfer& call, const host_engine& engine)
        : call_(call), choice_{engine.kernels, nullptr, true}, threads_(engine.threads) {
        if (call.count != 0) danger_ = danger_zone(call);
    }

    status choose(std::string_view wanted) {
        if (const status known = force_kernel(wanted, choice_); !known) return known;
        if (call_.count == 0 || choice_.kernels.empty()) return {};
        const kernel& chosen = main_kernel(choice_, main_job(call_, choice_));
        if (choice_.forced && choice_.forced != &chosen) return unable_kernel(choice_.forced->name);
        kernel_name_ = chosen.name;
        return {};
    }

    bool store_jobs() {
        std::size_t most = 0;  // a nest's padding may become a job of its own
        const auto count = [&](const nest& work) {
            return (most += work.padding == 0 ? 1 : 2) <= max_jobs;
        };
        if (choice_.kernels.empty() || !lower(call_, count) || most == 0) return true;
        stored_ = share_new<stored_jobs>();
        job* const first = stored_ ? stored_->jobs.append(most) : nullptr;
        if (!first) return false;
        job* next = first;
        for_each_job(call_, choice_, [&](const job& task) {
            *next++ = task;
            return true;
        });
        jobs_ = {first, next};
        return true;
    }

    struct stored_jobs : counted {
        heap_list<job> jobs;
    };

    std::span<const job> jobs_;
    shared<stored_jobs> stored_;
    danger_zone danger_;
    transfer call_;
    kernel_choice choice_;
    workers threads_;
    std::string_view kernel_name_ = reference_kernel;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
