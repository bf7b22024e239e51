// An opslib executor that starts its threads for each call. A pool would have to survive `fork`,
// and OpenMP's would be one more library for the wheel to need.
#pragma once

#include <thread>
#include <vector>

namespace binding {

class fresh_threads {
public:
    explicit fresh_threads(std::size_t count) : count_(count) {}

    std::size_t concurrency() const { return count_; }

    template <class Task>
    void parallel_for(std::size_t tasks, const Task& task) const {
        std::vector<std::thread> others;
        try {
            for (std::size_t i = 1; i < tasks; ++i) others.emplace_back(task, i);
        } catch (const std::exception&) {  // NOLINT: opslib runs the tasks that were skipped
        }
        if (tasks != 0) task(0);
        for (std::thread& other : others) other.join();
    }

private:
    std::size_t count_;
};

}  // namespace binding
