// What the processor reports about its caches.
#pragma once

#include <opslib/cpu/kernel.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline residence residence_of(index_t bytes_written) {
    if (bytes_written <= (index_t{128} << 10)) return residence::core;
    return bytes_written <= (index_t{8} << 20) ? residence::shared : residence::memory;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
