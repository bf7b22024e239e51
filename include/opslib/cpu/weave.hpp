// Nests whose rows abut, to be run a few rows at a time, so that the tensor which they share is
// gone through once and in order. Alone, each would touch only parts of its cache lines.
#pragma once

#include <opslib/cpu/kernel.hpp>
#include <opslib/plan/abutting.hpp>

namespace opslib::detail {

inline constexpr std::string_view weave_kernel = "weave";

// Plain data, like a job.
struct weave {
    static constexpr std::size_t max_nests = 64;
    static constexpr index_t max_row_bytes = 16384;

    // Runs rows [first, last), with a pair of tensors for each nest.
    using runner = void(const weave&, const std::byte* const* sources,
                        std::byte* const* destinations, index_t first, index_t last);

    const nest* nests;
    std::size_t size;
    shared_side side;
    bool streams;
    index_t row_bytes;  // of all the nests together
    index_t rows;
};

}  // namespace opslib::detail
