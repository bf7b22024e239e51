// Chains as data, so that they can be drawn at random and split anywhere.
#pragma once

#include <string>
#include <vector>

#include <opslib/any.hpp>

#include "cpu/arena.hpp"
#include "support/suite.hpp"

namespace bench {

struct listed_chain {
    std::string name;
    opslib::dtype type;  // of the source, which is row-major
    opslib::shape extents;
    std::vector<opslib::any_op> steps;
    std::string format = {};  // of the destination, unless it is row-major
};

// Of 2 to 8 steps, which read and write from 256 KiB to `most_bytes` in all.
std::vector<listed_chain> random_chains(index_t seed, index_t count, index_t most_bytes);

// From imaging, inference and simulation, each at three sizes.
std::vector<listed_chain> usual_chains();

// Kinds that one pass is bad at, each at several sizes.
std::vector<listed_chain> awkward_chains();

// What a chain has to read, and what it writes.
index_t bytes_in_all(const listed_chain& chain);

// Times each chain, each of its splits into two passes, and its planning.
suite split_suite(arena& memory, const std::string& name, const std::vector<listed_chain>& chains);

}  // namespace bench
