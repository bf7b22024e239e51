// A problem in opslib's terms.
#pragma once

#include <array>
#include <cstddef>
#include <string>

#include <opslib/core.hpp>
#include <opslib/ops/permute_op.hpp>
#include <opslib/ops/slice_op.hpp>

#include "support/problem.hpp"

namespace bench {

// Every backend moves bits, so one type per size stands for all.
template <std::size_t Size>
using element = std::array<std::byte, Size>;

opslib::slice_op slice_of(const problem& task);
opslib::chain<opslib::slice_op, opslib::permute_op> operation_of(const problem& task);

// Row-major for the tag "-".
opslib::blocked layout_of(std::string tag, std::size_t rank);

}  // namespace bench
