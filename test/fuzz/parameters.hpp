// The numbers that an op takes, drawn to suit a shape.
#pragma once

#include "fuzz/tensors.hpp"

namespace opslib::fuzz {

struct parameters {
    input& in;
    shape extents;        // of the op's input
    bool is_reckless;     // may draw extreme numbers, and ops that are at fault
    bool is_tame = true;  // has drawn no extreme number

    bool errs() { return is_reckless && in.one_in(8); }

    // Now and then, a number that is likely to be refused or to overflow.
    index_t number(index_t least, index_t most) {
        constexpr index_t largest = std::numeric_limits<index_t>::max();
        if (!is_reckless || !in.one_in(16)) return in.between(least, std::min(most, least + 60000));
        is_tame = false;
        return in.pick<index_t>({least - 1, most + 1, 0, -1, 1000, index_t{1} << 31,
                                 index_t{1} << 40, index_t{1} << 59, -(index_t{1} << 40), largest,
                                 -largest, -largest - 1});
    }

    index_t rank() const { return std::ssize(extents); }
    index_t axis() { return number(-rank(), std::max<index_t>(rank() - 1, -rank())); }

    // An extent so large that sums of it could overflow counts as a smaller one.
    index_t extent_of(index_t axis) const {
        if (axis < -rank() || axis >= rank()) return 1;
        return std::min<index_t>(extents[as_size((axis + rank()) % rank())], 20000);
    }
};

}  // namespace opslib::fuzz
