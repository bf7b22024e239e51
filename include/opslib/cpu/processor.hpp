// Where a call's bytes will be, judged by the caches that the processor reports.
#pragma once

#include <algorithm>

#include <opslib/cpu/kernel.hpp>
#include <opslib/cpu/primitives.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline residence residence_of(index_t bytes_written) {
    constexpr index_t kib = 1024;
    if (bytes_written <= 64 * kib) return residence::core;
    // Source and destination share each cache, and the last one is shared with other cores too.
    static const index_t core_limit = std::max(reported_cache_size(2), 256 * kib) / 4;
    static const index_t shared_limit =
        std::clamp(reported_cache_size(3) / 6, 2048 * kib, 8192 * kib);
    if (bytes_written <= core_limit) return residence::core;
    return bytes_written <= shared_limit ? residence::shared : residence::memory;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
