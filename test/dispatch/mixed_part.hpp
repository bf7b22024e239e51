// One source, compiled for two processors.
#pragma once

#include <opslib/any.hpp>

struct mixed_part {
    opslib::any_op (*chain_of)(const opslib::slice_op& crop);
    // Uses much of the library, and says whether every result was right.
    bool (*is_right)(const opslib::shape& extents, const opslib::slice_op& crop,
                     const opslib::any_op& chain);
};

extern const mixed_part nehalem_part, haswell_part;
