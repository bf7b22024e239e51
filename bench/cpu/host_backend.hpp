// The listing of kernels, for the backends that run on host memory.
#pragma once

#include <string>

#include "cpu/arena.hpp"
#include "cpu/tuning_option.hpp"
#include "support/kernel_listing.hpp"

namespace bench {

using host_planner = planned (*)(const problem&, buffers, const plan_request&);

// The first of `names` is a tuned backend, and a second may be "reference".
inline bool list_host_kernels(int argc, char** argv, const std::vector<std::string>& names,
                              const std::string& instruction_set, host_planner plan) {
    arena memory;
    index_t threads = 1;
    const auto open = [&](const std::string& name) {
        const bool is_reference = name == "reference";
        if (is_reference && threads > 1)
            throw std::runtime_error("--threads: the reference backend runs on one thread");
        const auto plan_with = [=, &memory](const problem& task, const std::string& kernel) {
            return plan(task, memory.tensors(),
                        {static_cast<int>(threads), is_reference ? name : kernel});
        };
        return backend_bench{
            is_reference ? name
                         : name + " (" + instruction_set + ", tuned for " + tuning_name() + "), " +
                               std::to_string(threads) + (threads == 1 ? " thread" : " threads"),
            [=, &memory](const problem& task) {
                memory.load(task);
                return memory.plain_copy("memcpy", static_cast<int>(threads));
            },
            [=](const problem& task) {
                return is_reference ? std::vector{name} : plan_with(task, "").able_kernels;
            },
            [=, &memory](const problem& task, const std::string& kernel) {
                return memory.ours(kernel, plan_with(task, kernel));
            }};
    };
    return list_kernels(argc, argv, names,
                        {integer_option("--threads", "for opslib and memcpy (1)", threads, 1, 1024),
                         memory.offset_option(), tuning_option()},
                        open);
}

}  // namespace bench
