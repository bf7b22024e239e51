// The conversions' passes that opslib::dispatch has compiled.
#pragma once

#include <opslib/cpu/convert/pass.hpp>

namespace opslib::detail {

// For every element type, and for the instruction set of `dispatched_kernels`. Undefined at link
// time unless the program links the CMake target opslib::dispatch.
pass_list dispatched_passes();

}  // namespace opslib::detail
