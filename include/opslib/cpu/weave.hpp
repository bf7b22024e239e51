// Nests whose rows abut, to be run a few rows at a time, so that the tensor which they share is
// gone through once and in order. Alone, each would touch only parts of its cache lines.
#pragma once

#include <opslib/cpu/kernel.hpp>
#include <opslib/lower/abutting.hpp>

namespace opslib::detail {

// The notes of the job, which is rated and prepared with them in place. A unit is a row.
struct weave {
    static constexpr std::size_t max_nests = job::max_pairs;
    static constexpr index_t max_row_bytes = 16384;

    const nest_view* nests;
    std::size_t size;
    shared_side side;
    index_t row_bytes;    // of all the nests together
    bool has_one_source;  // beside constants
};

}  // namespace opslib::detail
