#pragma once

#include <cstdint>

#include "support/dice.hpp"
#include "support/move_case.hpp"

namespace opslib::test {

/// Now and then it is empty.
shape random_shape(dice& roll, index_t max_elements);

/// Dense in any axis order, with gaps, reversed or blocked.
tensor_spec random_layout(dice& roll, const shape& extents, bool may_broadcast);

slice_op random_slice(dice& roll, const shape& whole);

/// A slice of shape `part`. Also chooses `whole`, and lists the slice's elements in it.
slice_op random_into(dice& roll, const shape& part, shape& whole, std::vector<index_t>& written);

/// A random chain between two random layouts: dense in any axis order, with gaps, reversed,
/// broadcast or blocked. Its answer comes from applying one op at a time to a list of elements.
/// A seed gives the same case everywhere. The source has at most `max_elements`, without padding.
move_case random_case(std::uint64_t seed, index_t max_elements = 4096);

}  // namespace opslib::test
