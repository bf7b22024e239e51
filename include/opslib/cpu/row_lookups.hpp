// Making a row of many short runs by byte lookups, as if it were a few cells.
#pragma once

#include <opslib/cpu/cell_table.hpp>
#include <opslib/cpu/cost.hpp>
#include <opslib/lower/conversions.hpp>
#include <opslib/lower/separable.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class row_lookups {
public:
    // So that the table has room even if each byte takes its own load.
    static constexpr index_t most_cell_bytes = cell_table::max_loads;

    // The runs may be only the first of the row.
    OPSLIB_PLANNING row_lookups(const pipeline& whole, list_view<const index_run> row)
        : whole_(whole), row_(row), size_(whole.output_size) {
        index_t high = -max_index;
        for (const index_run& run : row) {
            adjoins_ &= run.dst_offset == row[0].dst_offset + bytes &&
                        (run.extent == 1 || run.dst == size_);
            bytes += run.extent * size_;
            if (run.first_step != 0) continue;
            const index_t last = run.src_offset + (run.extent - 1) * run.src;
            lowest = std::min({lowest, run.src_offset, last});
            high = std::max({high, run.src_offset + size_, last + size_});
        }
        // A load may start anywhere between the row's lowest byte and its highest.
        if (high > lowest && high - lowest < 1 << 30 && has_no_wide_gaps(whole))
            span_ = high - lowest;
    }

    bool is_possible() const { return adjoins_ && std::min(bytes, span_) >= lane_bytes; }

    // For a cell of a lane or more. False in the rare case that no table can make it.
    OPSLIB_PLANNING bool make(index_t first, index_t count, cell_table& table) const {
        std::int32_t places[most_cell_bytes];
        for_each_byte(first, count, [&](index_t i, const index_run& run, index_t source, index_t) {
            places[i] = run.first_step != 0 ? cell_table_maker::blank
                                            : static_cast<std::int32_t>(source - lowest);
        });
        return cell_table_maker({places, as_size(count)}, span_).make(table);
    }

    // Zeros stand for the source. The pad before `least_step`, if any, covers the whole row.
    OPSLIB_PLANNING void write_constants(index_t first, index_t count, std::size_t least_step,
                                         std::byte* cell) const {
        for_each_byte(first, count, [&](index_t i, const index_run& run, index_t, index_t byte) {
            const std::size_t step = std::max(run.first_step, least_step);
            cell[i] = step == 0 ? std::byte{} : constant_before(whole_, step)[byte];
        });
    }

    index_t bytes = 0;
    index_t lowest = max_index;  // of the source, where the tables count from

private:
    // Calls `body(i, run, source, byte of the element)` for some bytes of the row.
    template <class Body>
    void for_each_byte(index_t first, index_t count, Body body) const {
        index_t start = -first;
        for (const index_run* run = row_.begin(); start < count; start += run++->extent * size_) {
            const index_t skipped = std::max<index_t>(-start, 0);
            const index_t end = std::min(start + run->extent * size_, count);
            index_t source = run->src_offset + skipped / size_ * run->src, byte = skipped % size_;
            for (index_t i = start + skipped; i < end; ++i) {
                body(i, *run, source + byte, byte);
                if (++byte != size_) continue;
                byte = 0;
                source += run->src;
            }
        }
    }

    static bool has_no_wide_gaps(const pipeline& whole) {
        loop_list loops;
        for (const dimension& axis : whole.src.axes)
            if (axis.extent > 1)
                loops.push_back({axis.extent, axis.stride * whole.element_size, 0});
        return whole.src.blocks.empty() && source_runs(loops, whole.element_size).count == 1;
    }

    const pipeline& whole_;
    list_view<const index_run> row_;
    index_t size_;
    index_t span_ = 0;
    bool adjoins_ = true;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
