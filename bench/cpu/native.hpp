// opslib's `cpu` backend behind plain functions, so that only their files compile its kernels.
#pragma once

#include <string>
#include <vector>

#include "support/buffers.hpp"
#include "support/contender.hpp"

namespace bench {

struct plan_request {
    int threads = 1;
    std::string kernel = {};  // empty chooses the best
};

struct planned {
    runner run;
    std::string kernel;
    std::vector<std::string> able_kernels = {};
};

// xsimd's name for what the kernels are compiled for.
std::string native_instruction_set();

// Of the row that plans take: the processor's own, unless another is forced.
std::string tuning_name();

// Two files share the element sizes, to compile side by side. Each gives nothing for the other's.
planned plan_narrow(const problem& task, buffers memory, const plan_request& request);
planned plan_wide(const problem& task, buffers memory, const plan_request& request);

inline planned plan_native(const problem& task, buffers memory, const plan_request& request = {}) {
    return (task.element_size % 4 == 0 ? plan_wide : plan_narrow)(task, memory, request);
}

// `opslib::permute`, views included, for plain permutations of rank 2 to 6 and 1, 4 or 8 bytes.
runner direct_runner(const problem& task, buffers memory);

}  // namespace bench
