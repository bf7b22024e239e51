#pragma once

#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

namespace opslib::test {

/// Starts a thread for each task.
struct spawning_executor {
    std::size_t threads;
    std::atomic<std::size_t> tasks_run = 0;
    std::size_t skip_period = 0;  ///< Unless 0, the tasks at its multiples are left out.

    std::size_t concurrency() const { return threads; }

    template <class F>
    void parallel_for(std::size_t count, const F& body) {
        tasks_run.fetch_add(count, std::memory_order_relaxed);
        std::vector<std::jthread> running;
        for (std::size_t i = 0; i < count; ++i)
            if (skip_period == 0 || i % skip_period != 0)
                running.emplace_back([&body, i] { body(i); });
    }
};

}  // namespace opslib::test
