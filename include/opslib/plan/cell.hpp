// Cutting a nest into cells: small boxes that are runs of some length on both sides, whichever
// loops make those runs and however the two sides share them.
#pragma once

#include <algorithm>

#include <opslib/plan/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class cell {
public:
    // Grows towards runs of the given lengths. `valid` tells whether both reached `least`.
    OPSLIB_PLANNING constexpr cell(const nest& work, index_t write_run, index_t read_run,
                                   index_t least)
        : work_(work) {
        std::fill_n(taken_, work.loops.size(), 1);
        grow_destination(write_run, least);
        grow_source(read_run);
        // A loop that grew for one side may have lengthened the other's run too.
        grow_destination(0, least);
        grow_source(0);
        valid = written >= least && read >= least;
    }

    // How many steps of a loop lie within the cell.
    constexpr index_t taken(std::size_t position) const { return taken_[position]; }
    // Whether the loop steps within a run of the source, not from one run to another.
    constexpr bool within_read(std::size_t position) const { return read_loops_ >> position & 1U; }

    OPSLIB_PLANNING constexpr index_t bytes() const {
        index_t product = work_.element;
        for (std::size_t i = 0; i < work_.loops.size(); ++i) product *= taken_[i];
        return product;
    }

    index_t written = 0;  // the bytes of a run of the destination
    index_t read = 0;     // those of a run of the source, in which gaps are short
    bool valid = false;

private:
    // Takes at least `steps` of a loop, and rather more than leave a remainder.
    OPSLIB_PLANNING constexpr bool take(std::size_t position, index_t steps) {
        const index_t extent = work_.loops[position].extent;
        if (steps > taken_[position]) {
            index_t even = steps;
            while (even < extent && even < steps + steps / 2 && extent % even != 0) ++even;
            taken_[position] = extent < 2 * steps ? extent : extent % even == 0 ? even : steps;
        }
        return taken_[position] == extent;
    }

    OPSLIB_PLANNING constexpr void grow_destination(index_t wanted, index_t unit) {
        written = work_.element;
        for (std::size_t i = 0; i < work_.loops.size() && work_.loops[i].dst == written; ++i) {
            // Whole lanes waste nothing, and may be a little short.
            const index_t steps = divide_up(wanted, written);
            const index_t whole_lanes = round_down(steps, unit / common_divisor(unit, written));
            const bool whole = take(i, 3 * whole_lanes >= 2 * steps ? whole_lanes : steps);
            written *= taken_[i];
            if (!whole) return;
        }
    }

    OPSLIB_PLANNING constexpr void grow_source(index_t wanted) {
        constexpr index_t longest_gap = 8;
        read = work_.element;
        read_loops_ = 0;
        for (bool whole = true; whole;) {
            std::size_t finest = max_loops;
            for (std::size_t i = 0; i < work_.loops.size(); ++i) {
                const index_t stride = magnitude(work_.loops[i].src);
                if (within_read(i) || stride == 0 || stride > read + longest_gap) continue;
                if (finest == max_loops || stride < magnitude(work_.loops[finest].src)) finest = i;
            }
            if (finest == max_loops) return;
            const index_t stride = magnitude(work_.loops[finest].src);
            whole = take(finest, divide_up(std::max<index_t>(wanted - read, 0), stride) + 1);
            read += (taken_[finest] - 1) * stride;
            read_loops_ |= std::uint64_t{1} << finest;
        }
    }

    const nest& work_;
    index_t taken_[max_loops];
    std::uint64_t read_loops_ = 0;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
