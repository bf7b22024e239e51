// Choosing kernels for the pieces of a call.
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

// Null if there is none.
inline const kernel* kernel_named(std::string_view name) {
    for (const auto list : {std::span<const kernel>(kernel_list), {converting_list}, {gather_list}})
        for (const kernel& candidate : list)
            if (candidate.name == name) return &candidate;
    return nullptr;
}

inline const kernel& best_kernel(const kernel_choice& choice, const piece& work) {
    const std::span<const kernel> list = kernels_of(work);
    for (const kernel& candidate : list)
        if (&candidate == choice.forced && candidate.rate(work, choice.limits) != fit::cannot)
            return candidate;
    for (const kernel& candidate : list)
        if (candidate.rate(work, choice.limits) == fit::good) return candidate;
    return list.back();
}

inline launch launch_of(const piece& work, const kernel_choice& choice) {
    launch task;
    task.work = work;
    task.chosen = &best_kernel(choice, work);
    task.chosen->prepare(task, choice.limits);
    return task;
}

// Calls `emit(const launch&)` for a transfer or a nest until it returns false, and returns whether
// it never did.
template <class Moved, class Emit>
bool for_each_launch(const Moved& moved, alignments base, const kernel_choice& choice, Emit emit) {
    return for_each_piece(moved, base, choice.limits,
                          [&](const piece& work) { return emit(launch_of(work, choice)); });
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

// The names of the kernels that can run a piece, best first. Without one, only the reference.
inline std::vector<std::string_view> able_kernels(const piece* work, const device_limits& limits) {
    std::vector<std::string_view> names;
    if (work) {
        for (const fit wanted : {fit::good, fit::poor})
            for (const kernel& candidate : kernels_of(*work))
                if (candidate.rate(*work, limits) == wanted) names.push_back(candidate.name);
    }
    names.push_back(reference_kernel);
    return names;
}

inline std::vector<std::string_view> able_kernels(const transfer& call,
                                                  const device_limits& limits) {
    if (call.count == 0) return able_kernels(nullptr, limits);
    const piece work = main_piece(call, limits);
    return able_kernels(&work, limits);
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
