// The suites of the CPU backend. Each keeps a reference to the arena.
#pragma once

#include <string>

#include "cpu/arena.hpp"
#include "cpu/peer_sets.hpp"
#include "support/suite.hpp"

namespace bench {

// Beside memcpy and peers.
suite peer_suite(arena& memory, const std::string& name, const std::vector<problem>& problems,
                 const peer_set& peers);
suite table_suite(arena& memory, const std::string& path, const peer_set& peers);
suite reorders_suite(arena& memory);
suite pictures_suite(arena& memory);
suite repeats_suite(arena& memory);
suite tiny_suite(arena& memory);
suite python_field_suite(arena& memory, const interpreter& python);
suite python_tiny_suite(arena& memory, const interpreter& python);

// Beside memcpy, every other kernel, and the peers if there are any.
suite random_suite(arena& memory, index_t seed, index_t count, index_t largest_bytes,
                   const peer_set& peers);

// Beside memcpy alone.
suite threads_suite(arena& memory, int threads, index_t bytes);
suite scaling_suite(arena& memory, index_t largest_bytes);
suite cliffs_suite(arena& memory);

// Beside memcpy, and the same call through a copy of the tensor.
suite in_place_suite(arena& memory, int threads);

// The contenders "memcpy" and "opslib", on one thread.
inline auto beside_memcpy(arena& memory) {
    return [&memory](const problem& task) {
        const buffers tensors = memory.load(task);
        return std::vector{memory.plain_copy("memcpy"),
                           memory.ours("opslib", plan_native(task, tensors))};
    };
}

inline column fraction_of_memcpy() { return ratio_column("opslib", "opslib", "memcpy"); }

}  // namespace bench
