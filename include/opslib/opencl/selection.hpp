// Choosing kernels for the pieces of a call.
#pragma once

#include <opslib/core/backend.hpp>
#include <opslib/lower/linear.hpp>
#include <opslib/opencl/kernel_list.hpp>
#include <opslib/opencl/pick_pieces.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

struct kernel_choice {
    device_limits limits;
    const kernel* forced = nullptr;  // takes every piece that it can run
};

// Null if there is none.
inline const kernel* kernel_named(std::string_view name) {
    for (const auto list : {list_view<const kernel>(kernel_list),
                            {converting_list},
                            {packing_list},
                            {gathering_list},
                            {scattering_list}})
        for (const kernel& candidate : list)
            if (candidate.name == name) return &candidate;
    return nullptr;
}

inline bool suits(const kernel& candidate, const piece& work, const device_limits& limits) {
    return candidate.is_for(limits) && candidate.rate(work, limits) == fit::good;
}

inline const kernel& best_kernel(const kernel_choice& choice, const piece& work) {
    const list_view<const kernel> list = kernels_of(work);
    for (const kernel& candidate : list)
        if (&candidate == choice.forced && candidate.rate(work, choice.limits) != fit::cannot)
            return candidate;
    for (const kernel& candidate : list)
        if (suits(candidate, work, choice.limits)) return candidate;
    return list.back();
}

inline launch launch_of(const piece& work, const kernel_choice& choice) {
    launch task;
    task.work = work;
    task.form.word = work.converts() ? 0 : work.element;
    task.form.indices = work.indices.use;
    task.chosen = &best_kernel(choice, work);
    task.chosen->prepare(task, choice.limits);
    return task;
}

// Of a linear call.
inline void for_each_piece(const transfer& call, alignments base, const device_limits& limits,
                           piece_sink emit) {
    lower(call, [&](const nest& work) {
        for_each_moving_piece(work, base, limits, emit);
        return true;
    });
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
