// Running a transfer once, planning on the stack as it goes.
#pragma once

#include <utility>

#include <opslib/core/overlap.hpp>
#include <opslib/cpu/selection.hpp>
#include <opslib/host/scratch.hpp>
#include <opslib/host/tags.hpp>
#include <opslib/reference/reference.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Gives the threads many nests at once: alone, most nests of a blocked layout are too small to
// share.
OPSLIB_PLANNING inline void move_in_batches(const transfer& call, const kernel_choice& choice,
                                            const workers& threads, const std::byte* src,
                                            std::byte* dst) {
    constexpr std::size_t batch_size = 16;
    job batch[batch_size];
    std::size_t held = 0;
    for_each_job(call, choice, [&](const job& task) {
        batch[held++] = task;
        if (held == batch_size) run_jobs(threads, {batch, std::exchange(held, 0)}, src, dst);
        return true;
    });
    run_jobs(threads, {batch, held}, src, dst);
}

// The source and the destination have no byte in common.
OPSLIB_PLANNING inline void move_apart(const transfer& call, const kernel_choice& choice,
                                       const workers& threads, const std::byte* src,
                                       std::byte* dst) {
    if (choice.kernels.empty()) return reference_mover(call, src, dst).run();
    if (threads.executor && call.has_blocks())
        return move_in_batches(call, choice, threads, src, dst);
    for_each_job(call, choice, [&](const job& task) {
        run_jobs(threads, {&task, 1}, src, dst);
        return true;
    });
}

OPSLIB_PLANNING inline status move_by_detour(const transfer& call, const kernel_choice& choice,
                                             const workers& threads, const std::byte* src,
                                             std::byte* dst) {
    const index_t bytes = call.count * call.element_size;
    const scratch buffer = allocate_scratch(bytes);
    if (!buffer) return blame(no_scratch(bytes), *call.op);
    const detour steps(call);
    move_apart(steps.in, choice, threads, src, buffer.get());
    move_apart(steps.out, choice, threads, buffer.get(), dst);
    return {};
}

OPSLIB_PLANNING inline status move_directly(const transfer& call, const kernel_choice& choice,
                                            const workers& threads, const std::byte* src,
                                            std::byte* dst) {
    if (call.count == 0) return {};
    if (!src || !dst)
        return blame(null_pointer(src ? "destination" : "source", call.count), *call.op);
    const index_t distance = distance_between(src, dst);
    if (may_collide(call, distance)) return move_by_detour(call, choice, threads, src, dst);
    move_apart(call, choice, threads, src, dst);
    return {};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
