// The sizes that decide how a call goes onto its own source.
#pragma once

#include <opslib/core/index.hpp>

namespace opslib::detail {

// All in bytes.
struct in_place_limits {
    // A call that writes no more than these takes the detour.
    index_t copied = 512 << 10;
    index_t copied_if_permuted = 8 << 20;
    // The scratch memory of a sweep, and that of a permutation beside a twentieth of its size. Both
    // leave room for the jobs.
    index_t for_sweep = 768 << 10;
    index_t for_permutation = 7680 << 10;
    // A piece stays in the second cache together with its buffer.
    index_t piece = 192 << 10;
    // A tile of a square.
    index_t tile = 192 << 10;
    // The part of a run that one thread moves at once.
    index_t least_slice = 512;
    index_t most_slice = 8 << 10;
};

inline constexpr in_place_limits usual_limits;

// The library never writes it. Tests do, so that small tensors go every way.
inline constinit const in_place_limits* current_limits = &usual_limits;

}  // namespace opslib::detail
