// One source, compiled for two processors. Each part uses much of the library, and says whether
// every result was right.
#pragma once

#include <opslib/ops/slice_op.hpp>

bool nehalem_part(const opslib::shape& extents, const opslib::slice_op& crop);
bool haswell_part(const opslib::shape& extents, const opslib::slice_op& crop);
