// The cases of each suite. `bytes` is about how many a call reads and writes in all.
#pragma once

#include <vector>

#include "chains/chain_case.hpp"

namespace bench {

// Their memcpy reads and writes as many bytes in all as they do.
std::vector<chain_case> frame_cases();
std::vector<chain_case> conversion_cases(index_t bytes);
std::vector<chain_case> quantize_cases();
std::vector<chain_case> pick_cases(index_t bytes);
std::vector<chain_case> cast_cases(index_t bytes);
std::vector<chain_case> float8_cases(index_t bytes);
std::vector<chain_case> weight_cases(index_t bytes);
std::vector<chain_case> window_cases(index_t bytes);

// Their memcpy writes as many bytes as they do.
std::vector<chain_case> row_cases(index_t bytes);

// Plans and runs concats and splits of a hundredth, a tenth and all of so many parts.
void print_growth_with_parts(index_t most_parts);

// Times chains as `any_op` and as typed ops.
void print_run_time_beside_typed(index_t rounds);

}  // namespace bench
