// Families of shapes that between them reach every kernel, at every size up to twice its tile.
#pragma once

#include <functional>
#include <span>

#include "support/move_case.hpp"

namespace opslib::test {

using case_sink = std::function<void(const move_case&)>;

struct family {
    const char* name;
    /// `most` is a little over twice the longest side of any tile, in elements.
    void (*generate)(index_t most, const case_sink& emit);
};

std::span<const family> small_families();

/// Shapes of about `count` elements, for the loops around the tiles: blocks, peeling, prefetching.
void shapes_of_size(index_t count, const case_sink& emit);

/// Permuted, stepped and reversed axes of mixed lengths, with up to about `count` elements.
void random_shapes(index_t count, unsigned seed, const case_sink& emit);

}  // namespace opslib::test
