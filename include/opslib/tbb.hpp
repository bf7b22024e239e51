/// An executor on oneTBB's threads. Link with oneTBB (`TBB::tbb` in CMake).
#pragma once

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <cstddef>

#include <opslib/core/config.hpp>

namespace opslib {

/// Runs tasks in a oneTBB arena: `cpu.on(executor)`.
class tbb_executor {
public:
    /// Uses the arena that each call is made from.
    OPSLIB_INLINE constexpr tbb_executor() = default;

    /// Uses `arena`, which must outlive the executor.
    OPSLIB_INLINE constexpr explicit tbb_executor(tbb::task_arena& arena) : arena_(&arena) {}

    /// The arena's, or less under a `tbb::global_control`.
    OPSLIB_INLINE std::size_t concurrency() const {
        const auto slots = static_cast<std::size_t>(
            arena_ ? arena_->max_concurrency() : tbb::this_task_arena::max_concurrency());
        const std::size_t allowed =
            tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
        return slots < allowed ? slots : allowed;
    }

    /// Calls `body(i)` for each `i` in `[0, count)`, even if the caller's task group is cancelled.
    template <class F>
    void parallel_for(std::size_t count, const F& body) const {
        const auto run_all = [&] {
            tbb::task_group_context own(tbb::task_group_context::isolated);
            const auto run_one = [&](std::size_t i) { body(i); };
            tbb::parallel_for(std::size_t{0}, count, run_one, own);
        };
        if (arena_)
            arena_->execute(run_all);
        else
            run_all();
    }

private:
    tbb::task_arena* arena_ = nullptr;
};

}  // namespace opslib
