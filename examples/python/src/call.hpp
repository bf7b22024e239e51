// Running an operation on arrays.
#pragma once

#include "operation.hpp"

namespace binding {

// Of either library. `role` names the argument in a refusal.
array read_array(nb::handle object, const char* role);

// `out`, or if that is None a new array: of `wanted` elements, or else of the source's.
array destination(const array& src, const opslib::shape& shape, std::optional<element> wanted,
                  nb::handle out);

// Its strides must be whole numbers of elements.
opslib::any_view view_of_elements(const array& given);

// The same memory as elements of a smaller type, with a last axis along the parts of each.
array in_parts(array whole, opslib::dtype part);

void run(const operation& op, const array& src, const array& dst, opslib::index_t threads);

}  // namespace binding
