// What a plan for host memory holds, for any element type.
#pragma once

#include <vector>

#include <opslib/host/direct.hpp>
#include <opslib/host/shared_jobs.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The names of the kernels that can run a transfer, best first.
inline std::vector<std::string_view> able_kernels(const transfer& call, kernel_list kernels) {
    // A growing vector would leave code for the linker to share between instruction sets.
    std::string_view names[max_kernels + 1];
    std::size_t count = 0;
    if (call.count != 0 && !kernels.empty()) {
        const kernel_choice choice{kernels, nullptr, true};
        job task = main_job(call, choice);
        if (!best_kernel(choice, task)) split_off_padding(task.work);
        const kernel* best = best_kernel(choice, task);
        names[count++] = best->name;
        for (const fit wanted : {fit::good, fit::poor})
            for (const kernel& candidate : kernels)
                if (&candidate != best && rate_with_help(candidate, task) == wanted)
                    names[count++] = candidate.name;
    }
    names[count++] = reference_kernel;
    return {names, names + count};
}

// Immutable once made.
class schedule {
public:
    // Past this many nests, which only odd blocks give, each run lowers anew and stores none.
    static constexpr std::size_t max_jobs = 128;

    OPSLIB_PLANNING static result<schedule> make(const transfer& call, const host_engine& engine,
                                                 const plan_options& options) {
        schedule made(call, engine);
        if (const status chosen = made.choose(options.kernel); !chosen)
            return blame(chosen, *call.op);
        if (!made.store_jobs())
            return blame(status(errc::out_of_memory, "there is no memory for the plan"), *call.op);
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
    std::span<const job> jobs() const { return jobs_.get(); }

private:
    schedule(const transfer& call, const host_engine& engine)
        : call_(call), choice_{engine.kernels, nullptr, true}, threads_(engine.threads) {
        if (call.count != 0) danger_ = danger_zone(call);
    }

    status choose(std::string_view wanted) {
        if (wanted == reference_kernel) choice_.kernels = {};
        for (const kernel& candidate : choice_.kernels)
            if (candidate.name == wanted) choice_.forced = &candidate;
        if (!wanted.empty() && wanted != reference_kernel && !choice_.forced)
            return {errc::unsupported,
                    "this backend has no kernel of the requested name: kernels_for lists them"};
        if (call_.count == 0 || choice_.kernels.empty()) return {};

        job task = main_job(call_, choice_);
        if (choice_.forced && rate_with_help(*choice_.forced, task) == fit::cannot)
            return with_text(status(errc::unsupported,
                                    "the kernel '{text}' cannot run these shapes: kernels_for "
                                    "lists those that can"),
                             choice_.forced->name.data());
        if (!best_kernel(choice_, task)) split_off_padding(task.work);
        kernel_name_ = (choice_.forced ? choice_.forced : best_kernel(choice_, task))->name;
        return {};
    }

    bool store_jobs() {
        std::size_t count = 0;
        if (choice_.kernels.empty() ||
            !for_each_job(call_, choice_, [&](const job&) { return ++count <= max_jobs; }))
            return true;
        jobs_ = shared_jobs(count);
        if (jobs().size() != count) return false;
        job* next = jobs_.get().data();
        return for_each_job(call_, choice_, [&](const job& task) {
            *next++ = task;
            return true;
        });
    }

    shared_jobs jobs_;
    danger_zone danger_;
    transfer call_;
    kernel_choice choice_;
    workers threads_;
    std::string_view kernel_name_ = reference_kernel;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
