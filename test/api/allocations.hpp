// Watching `operator new`, which allocations.cpp replaces.
#pragma once

#include <cstddef>
#include <cstdint>

namespace opslib::test {

/// Counts this thread's allocations while it lives, and fails all but the first `allowed`.
struct allocation_watch {
    explicit allocation_watch(std::size_t allowed = SIZE_MAX);
    allocation_watch(const allocation_watch&) = delete;
    allocation_watch& operator=(const allocation_watch&) = delete;
    ~allocation_watch();

    std::size_t limit;
    std::size_t count = 0;
    std::size_t bytes = 0;
    std::ptrdiff_t live_bytes = 0;  // less those that were freed
};

}  // namespace opslib::test
