// A call with elements of real types, as data. Its result is checked against the reference
// kernel's.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cpu/arena.hpp"
#include "support/suite.hpp"

namespace bench {

// The memory of one side of a call, as an array of real numbers of one type.
struct storage {
    index_t bytes;
    index_t number_size;
    void (*store)(std::byte* place, double value);
    double (*load)(const std::byte* place);
};

// Repeats a prime number of random values in [1, 120), which every type can hold.
void fill_numbers(std::byte* first, const storage& memory, std::uint32_t seed);

struct chain_peer {
    std::string name;
    std::function<runner(buffers)> prepare;
    double tolerance;
};

struct chain_case {
    std::string name;
    storage src;
    storage dst;
    index_t copy_bytes;  // of the memcpy that it is held against
    // An empty name leaves the choice of kernel to opslib.
    std::function<planned(buffers, const std::string& kernel)> plan;
    // Of each number, relative to 1 or its size. A multiply-add that fuses rounds differently.
    double tolerance = 0;
    std::vector<chain_peer> peers = {};
};

// Shows opslib and the cases' peers as fractions of memcpy, and the lead over each peer.
suite chain_suite(arena& memory, const std::string& name, const std::string& legend,
                  const std::vector<chain_case>& cases);

}  // namespace bench
