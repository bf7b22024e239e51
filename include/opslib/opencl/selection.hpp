// Choosing kernels for the pieces of a transfer.
#pragma once

#include <vector>

#include <opslib/core/backend.hpp>
#include <opslib/opencl/kernel_list.hpp>
#include <opslib/opencl/pieces.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

struct kernel_choice {
    device_limits limits;
    const kernel* forced = nullptr;  // takes every piece that it can run
};

inline const kernel& best_kernel(const kernel_choice& choice, const piece& work) {
    if (choice.forced && choice.forced->rate(work, choice.limits) != fit::cannot)
        return *choice.forced;
    for (const kernel& candidate : kernel_list)
        if (candidate.rate(work, choice.limits) == fit::good) return candidate;
    return kernel_list.back();
}

// Calls `emit(const launch&)` until it returns false, and returns whether it never did.
template <class Emit>
bool for_each_launch(const transfer& call, alignments base, const kernel_choice& choice,
                     Emit emit) {
    return for_each_piece(call, base, choice.limits, [&](const piece& work) {
        launch task;
        task.work = work;
        task.chosen = &best_kernel(choice, work);
        task.chosen->prepare(task, choice.limits);
        return emit(task);
    });
}

// The piece that moves the most bytes between aligned tensors. The call must not be empty.
inline piece main_piece(const transfer& call, const device_limits& limits) {
    piece largest;
    for_each_piece(call, {}, limits, [&](const piece& work) {
        if (!work.writes_zeros && work.bytes() > largest.bytes()) largest = work;
        return true;
    });
    return largest;
}

// The names of the kernels that can run a transfer, best first.
inline std::vector<std::string_view> able_kernels(const transfer& call,
                                                  const device_limits& limits) {
    std::vector<std::string_view> names;
    if (call.count != 0) {
        const piece work = main_piece(call, limits);
        for (const fit wanted : {fit::good, fit::poor})
            for (const kernel& candidate : kernel_list)
                if (candidate.rate(work, limits) == wanted) names.push_back(candidate.name);
    }
    names.push_back(reference_kernel);
    return names;
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
