// Covering a length with steps of a fixed size, such as vectors or tiles.
#pragma once

#include <opslib/core/index.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Ranges of whole steps that cover [0, count): a long one from `aligned` on, and where that leaves
// something at either end, a single step that overlaps it. So the loop over a range has no edge to
// mind. The step is a power of two, above `aligned` and not above `count`.
class step_ranges {
public:
    OPSLIB_INLINE step_ranges(index_t count, index_t step, index_t aligned)
        : last(aligned == 0 ? count & -step : step),
          count_(count),
          step_(step),
          aligned_(aligned + step > count ? 0 : aligned) {}

    // Whether the range starts at `aligned`.
    OPSLIB_INLINE bool is_aligned() const { return first == aligned_; }

    OPSLIB_INLINE bool advance() {
        if (last == count_) return false;
        first = first < aligned_ ? aligned_ : count_ - step_;
        last = first + ((count_ - first) & -step_);
        return true;
    }

    index_t first = 0;
    index_t last;

private:
    index_t count_;
    index_t step_;
    index_t aligned_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
