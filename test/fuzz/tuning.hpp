// The tuning that a fuzz input runs under.
#pragma once

#include <opslib/cpu/tuning.hpp>

#include "fuzz/input.hpp"

namespace opslib::fuzz {

// Any processor's tuning, with one of its policies at every size: small tensors then stream and
// prefetch too.
inline void draw_tuning(input& in) {
    static detail::tuning drawn;
    drawn = in.pick(
        {detail::zen_tuning, detail::xeon_tuning, detail::zen5_tuning, detail::generic_tuning});
    drawn.cached_percent = 0;
    drawn.staging_bytes = in.pick<index_t>({256, 1024, 8192, drawn.staging_bytes});
    if (in.one_in(2))
        drawn.in_core = drawn.in_cache = in.one_in(4) ? drawn.in_cache : drawn.in_memory;
    detail::forced_tuning = &drawn;
}

}  // namespace opslib::fuzz
