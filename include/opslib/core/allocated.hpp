// Counts what the library's containers allocate, so that a plan can tell what a run would.
#pragma once

#include <cstddef>

namespace opslib::detail {

// In bytes, by this thread. Only its growth means anything.
inline constinit thread_local std::size_t allocated_so_far = 0;

}  // namespace opslib::detail
