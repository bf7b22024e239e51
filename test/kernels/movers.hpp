// The public calls on the architecture under test, with the element type erased.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include <opslib/cpu/kernel.hpp>

#include "support/move_case.hpp"

namespace opslib::test {

/// Takes the lowest address of each tensor's storage.
using runner = std::function<status(const std::byte* src, std::byte* dst)>;

struct mover {
    std::size_t element_size;
    detail::kernel_list kernels;
    std::vector<std::string_view> (*kernels_for)(const move_case& move);
    /// A plan with the named kernel. Throws if it is refused, or reports another name.
    runner (*plan)(const move_case& move, std::string_view kernel);
    status (*run)(const move_case& move, const std::byte* src, std::byte* dst);
};

/// One for each element size that has kernels of its own, and for some that have none.
std::span<const mover> movers();

const mover& mover_of_size(std::size_t element_size);

}  // namespace opslib::test
