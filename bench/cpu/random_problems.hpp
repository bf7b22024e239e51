#pragma once

#include <vector>

#include "support/problem.hpp"

namespace bench {

// Ranks 2 to 8 and every element size, with tensors from 4 KiB to `largest_bytes` on a logarithmic
// scale. Of twenty problems, nine are plain permutations and three are sliced; flips, broadcasts,
// repeats and small crops have two each. A larger count only adds problems at the end.
std::vector<problem> random_problems(index_t seed, index_t count, index_t largest_bytes);

}  // namespace bench
