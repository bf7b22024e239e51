#pragma once

#include <cstdint>

#include "support/move_case.hpp"

namespace opslib::test {

/// A random chain between two random layouts: dense in any axis order, with gaps, reversed,
/// broadcast or blocked. Its answer comes from applying one op at a time to a list of elements.
/// A seed gives the same case everywhere. The source has at most `max_elements`, without padding.
move_case random_case(std::uint64_t seed, index_t max_elements = 4096);

}  // namespace opslib::test
