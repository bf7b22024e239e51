// Running jobs, on the calling thread or on an executor's.
#pragma once

#include <algorithm>

#include <opslib/core/callback.hpp>
#include <opslib/cpu/kernel.hpp>

namespace opslib::detail {

// An executor with its type erased, so that kernels and planner compile once for all of them.
struct workers {
    using task = callback<void(std::size_t)>;

    void* executor = nullptr;
    std::size_t (*concurrency)(void* executor) = nullptr;
    void (*parallel_for)(void* executor, std::size_t count, task body) = nullptr;
};

inline namespace OPSLIB_ISA {

template <class Executor>
workers workers_of(Executor& threads) {
    return {const_cast<std::remove_const_t<Executor>*>(&threads),
            [](void* self) {
                return static_cast<std::size_t>(static_cast<Executor*>(self)->concurrency());
            },
            [](void* self, std::size_t count, workers::task body) {
                static_cast<Executor*>(self)->parallel_for(count, body);
            }};
}

// Calls `body(i)` once for each `i` in `[0, count)`. What the executor skips, as one that is
// cancelled may, runs on this thread. A large count is cut into ranges, so the flags fit the stack.
OPSLIB_PLANNING inline void run_each(const workers& threads, std::size_t count,
                                     workers::task body) {
    bool started[1024];  // a byte for each task, so no two threads write the same
    const std::size_t tasks = std::min(count, sizeof started);
    std::fill_n(started, tasks, false);
    const auto first = [&](std::size_t i) {
        return count / tasks * i + std::min(i, count % tasks);
    };
    const auto run_task = [&](std::size_t task) {
        started[task] = true;
        for (std::size_t i = first(task), last = first(task + 1); i < last; ++i) body(i);
    };
    threads.parallel_for(threads.executor, tasks, run_task);
    for (std::size_t task = 0; task < tasks; ++task)
        if (!started[task]) run_task(task);
}

// Less than this per task, and waking a thread costs more than it saves.
inline constexpr index_t least_bytes_per_task = index_t{256} << 10;

constexpr index_t share_start(index_t units, index_t share, index_t shares) {
    return shares == 1 ? share * units : units / shares * share + units % shares * share / shares;
}

// Runs one of `shares` equal parts of a job.
inline void run_share(const job& task, const std::byte* src, std::byte* dst, index_t share,
                      index_t shares) {
    const index_t first = share_start(task.units, share, shares);
    if (const index_t last = share_start(task.units, share + 1, shares); first < last)
        task.run(task, src + task.work.src_offset, dst + task.work.dst_offset, first, last);
}

// How many shares a call that writes `bytes` is worth.
inline index_t shares_for(const workers& threads, index_t bytes,
                          index_t least_share = least_bytes_per_task) {
    const index_t most = threads.executor ? bytes / least_share : 1;
    if (most <= 1) return 1;
    return as_index(
        std::clamp<std::size_t>(threads.concurrency(threads.executor), 1, as_size(most)));
}

// Calls `body(share, shares)` for each of them.
OPSLIB_PLANNING inline void share_out(const workers& threads, index_t bytes,
                                      callback<void(index_t, index_t)> body) {
    const index_t shares = shares_for(threads, bytes);
    if (shares == 1) return body(0, 1);
    run_each(threads, as_size(shares), [&](std::size_t share) { body(as_index(share), shares); });
}

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
