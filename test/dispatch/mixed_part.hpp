// One source, compiled for two processors. Each part uses much of the library, and says whether
// every result was right.
#pragma once

#include <opslib/any.hpp>

bool nehalem_part(const opslib::shape& extents, const opslib::slice_op& crop,
                  const opslib::any_op& any_crop);
bool haswell_part(const opslib::shape& extents, const opslib::slice_op& crop,
                  const opslib::any_op& any_crop);
