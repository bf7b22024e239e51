// A problem in opslib's terms.
#pragma once

#include <array>
#include <cstddef>
#include <numeric>
#include <string>

#include <opslib/core.hpp>
#include <opslib/ops/permute_op.hpp>
#include <opslib/ops/slice_op.hpp>

#include "support/problem.hpp"

namespace bench {

// Every backend moves bits, so one type per size stands for all.
template <std::size_t Size>
using element = std::array<std::byte, Size>;

inline opslib::slice_op slice_of(const problem& task) {
    return opslib::slice_op::parse(task.has_slice() ? task.text.slice : "").value();
}

inline auto operation_of(const problem& task) {
    return slice_of(task) | opslib::permute_op(opslib::axes(task.order));
}

inline opslib::blocked layout_of(std::string tag, std::size_t rank) {
    if (tag == "-") {
        tag.resize(rank);
        std::iota(tag.begin(), tag.end(), 'a');
    }
    return opslib::blocked::parse(tag).value();
}

}  // namespace bench
