#pragma once

#include <opslib/opencl/boost_compute.hpp>

#include "support/contender.hpp"

namespace bench {

// The calls of a turn are enqueued together, so the time is the device's, not a round trip's.
inline runner finished(boost::compute::command_queue queue, std::function<void()> enqueue) {
    return [queue = std::move(queue), enqueue = std::move(enqueue)](index_t times) mutable {
        for (; times > 0; --times) enqueue();
        queue.finish();
    };
}

}  // namespace bench
