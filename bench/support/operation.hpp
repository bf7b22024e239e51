// A problem in opslib's terms.
#pragma once

#include <array>
#include <cstddef>
#include <string>

#include <opslib/core.hpp>
#include <opslib/core/any_layout.hpp>
#include <opslib/ops/broadcast_op.hpp>
#include <opslib/ops/permute_op.hpp>
#include <opslib/ops/slice_op.hpp>

#include "support/problem.hpp"

namespace bench {

// Every backend moves bits, so one type per size stands for all.
template <std::size_t Size>
using element = std::array<std::byte, Size>;

using operation =
    opslib::chain<opslib::chain<opslib::slice_op, opslib::broadcast_op>, opslib::permute_op>;

opslib::slice_op slice_of(const problem& task);
operation operation_of(const problem& task);

// Row-major for the tag "-".
opslib::blocked layout_of(std::string tag, std::size_t rank);

// The same in one type for all plans, where "-" takes the road that `row_major` views take.
opslib::any_layout any_layout_of(const std::string& tag);

}  // namespace bench
