// Cutting a nest into cells: small boxes that are runs of some length on both sides, whichever
// loops make those runs and however the two sides share them.
#pragma once

#include <algorithm>

#include <opslib/lower/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class cell {
public:
    // Runs are at least a lane long, and gaps within a run of the source are shorter than a line.
    static constexpr index_t least_run = 16;
    static constexpr index_t longest_gap = 63;

    // Grows towards a run of `write_run` bytes in the destination. The least cell of all takes no
    // more of any loop than it must.
    OPSLIB_PLANNING constexpr cell(const nest& work, index_t write_run)
        : work_(work), is_least_(write_run == least_run) {
        for (std::size_t i = 0; i < work.loops.size(); ++i) taken_[i] = 1;
        grow_destination(write_run);
        grow_source();
        // A loop that grew for the source may have lengthened the destination's run too.
        grow_destination(0);
        runs = 1;
        for (std::size_t i = written_loops; i < work.loops.size(); ++i) runs *= taken_[i];
        valid =
            written >= least_run && read >= least_run && (work.padding == 0 || written > work.run);
    }

    // How many steps of a loop lie within the cell.
    constexpr index_t taken(std::size_t position) const { return taken_[position]; }
    // Whether the loop steps within a run of the source, not from one run to another.
    constexpr bool within_read(std::size_t position) const { return read_loops_ >> position & 1U; }

    index_t written = 0;            // the bytes of a run of the destination, with its padding
    index_t read = 0;               // those of a run of the source
    index_t runs = 0;               // of the destination
    std::size_t written_loops = 0;  // the first loops, which make a run of the destination
    bool valid = false;

private:
    constexpr bool take(std::size_t position, index_t steps) {
        const index_t extent = work_.loops[position].extent;
        taken_[position] = std::max(taken_[position], std::min(steps, extent));
        return taken_[position] == extent;
    }

    // Cuts a loop into even parts of whole vectors, of up to about `wanted` bytes.
    OPSLIB_PLANNING constexpr index_t steps_to_write(index_t extent, index_t wanted) const {
        constexpr index_t vector = least_run;
        const index_t fewest = divide_up(least_run, written);
        if (is_least_ || wanted == 0) return fewest;
        if (2 * extent * written <= 3 * wanted) return extent;
        const index_t unit = vector / std::min(written & -written, vector);
        index_t most = std::max(wanted / written, fewest);
        if (most >= unit) most = round_down(most, unit);
        const index_t even = divide_up(extent, divide_up(extent, most));
        return std::max(std::min(round_up(even * written, vector) / written, most), fewest);
    }

    OPSLIB_PLANNING constexpr void grow_destination(index_t wanted) {
        written = work_.element;
        written_loops = 0;
        for (bool whole = true; whole;) {
            if (written == work_.run) written += work_.padding;
            const std::size_t i = written_loops;
            if (i == work_.loops.size() || work_.loops[i].dst != written) return;
            const index_t extent = work_.loops[i].extent;
            whole = take(i, written < work_.run ? extent : steps_to_write(extent, wanted));
            written *= taken_[i];
            ++written_loops;
        }
    }

    OPSLIB_PLANNING constexpr void grow_source() {
        read = work_.element;
        for (bool whole = true; whole;) {
            std::size_t finest = max_loops;
            for (std::size_t i = 0; i < work_.loops.size(); ++i) {
                const index_t stride = magnitude(work_.loops[i].src);
                if (within_read(i) || stride == 0 || stride > read + longest_gap) continue;
                if (finest == max_loops || stride < magnitude(work_.loops[finest].src)) finest = i;
            }
            if (finest == max_loops) return;
            const index_t extent = work_.loops[finest].extent;
            const index_t stride = magnitude(work_.loops[finest].src);
            index_t steps = read >= least_run ? 1 : divide_up(least_run - read, stride) + 1;
            // A short loop is cut evenly, so that its last cell overlaps little.
            if (!is_least_ && steps > taken_[finest] && steps < extent && extent < 4 * steps)
                steps = divide_up(extent, extent / steps);
            whole = take(finest, steps);
            read += (taken_[finest] - 1) * stride;
            read_loops_ |= std::uint64_t{1} << finest;
        }
    }

    const nest& work_;
    bool is_least_;
    index_t taken_[max_loops];
    std::uint64_t read_loops_ = 0;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
