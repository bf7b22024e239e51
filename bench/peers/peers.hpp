// Other libraries, on one thread. A runner is empty if its library cannot express the problem.
#pragma once

#include "support/buffers.hpp"
#include "support/contender.hpp"

namespace bench {

// Permutations of rank 2 to 6, and slices of rank 2 to 4.
runner eigen_runner(const problem& task, buffers memory);

// The reorder primitive, created once.
runner onednn_runner(const problem& task, buffers memory);

}  // namespace bench
