// Prefetching the cache lines of the next chunk, evenly, while passes convert this one.
#pragma once

#include <opslib/cpu/convert/pass.hpp>
#include <opslib/cpu/primitives.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

OPSLIB_INLINE void prefetch_group(line_queue& ahead) {
    const std::uintptr_t base = ahead.next[0] & 1 ? ahead.bases[1] : ahead.bases[0];
    OPSLIB_UNROLL
    for (index_t i = 0; i < line_queue::group; ++i)
        prefetch(base + static_cast<std::uintptr_t>(ahead.next[i]));
    ahead.next += line_queue::group;
}

// Called once in each round.
OPSLIB_INLINE void keep_pace(line_queue& ahead) {
    if ((ahead.credit -= ahead.pace) >= 0) [[likely]]
        return;
    ahead.credit += line_queue::full_pace;
    if (ahead.next != ahead.end) prefetch_group(ahead);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
