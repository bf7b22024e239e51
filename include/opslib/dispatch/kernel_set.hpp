// What the library behind `opslib::dispatch` exports.
#pragma once

#include <opslib/cpu/weave.hpp>

namespace opslib::detail {

// The kernels of one instruction set, for every element size.
struct kernel_set {
    std::string_view name;
    kernel_list kernels;
    weave::runner* run_weave;
};

// Undefined at link time unless the program links the CMake target opslib::dispatch.
const kernel_set& dispatched_kernels();

}  // namespace opslib::detail
