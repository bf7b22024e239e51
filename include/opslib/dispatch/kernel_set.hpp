// The kernels that the library behind `opslib::dispatch` chooses from.
#pragma once

#include <opslib/cpu/convert/pass.hpp>
#include <opslib/cpu/kernel.hpp>

namespace opslib::detail {

// The kernels of one instruction set, for every element size.
struct kernel_set {
    std::string_view name;
    kernel_list moving;
    kernel_list weaving;
};

// Undefined at link time unless the program links the CMake target opslib::dispatch.
const kernel_set& dispatched_kernels();

}  // namespace opslib::detail
