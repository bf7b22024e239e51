// Source data, and checking every element of an output against it.
#pragma once

#include <cstddef>

#include "support/problem.hpp"

namespace bench {

// What a destination is filled with before a checked run. Neither it nor zero occurs in a source.
inline constexpr int marker = 0xFF;

// Random bytes that are no NaN, infinity or subnormal in any type. Every source starts the same, so
// one buffer serves all problems.
void fill_source(std::byte* src, index_t bytes);

// Whether `dst` is the output of a problem whose source came from `fill_source`.
bool is_output(const problem& task, const std::byte* dst);

}  // namespace bench
