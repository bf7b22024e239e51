// Seeing a nest as a batch of matrices, whose rows run along the destination and whose columns run
// along the source. Rows and columns can each be several loops, so short axes add up to long runs.
#pragma once

#include <algorithm>

#include <opslib/core/list_view.hpp>
#include <opslib/lower/odometer.hpp>
#include <opslib/lower/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The nest's loops are the rows', then the columns', then the batch's.
struct matrix {
    std::size_t row_loops;
    std::size_t column_loops;
    index_t rows;
    index_t columns;

    constexpr list_view<const loop> of_rows(const nest& work) const {
        return list_view(work.loops).first(row_loops);
    }
    constexpr list_view<const loop> of_columns(const nest& work) const {
        return list_view(work.loops).from(row_loops).first(column_loops);
    }
    // The bytes of the source from the first column to the end of the last.
    constexpr index_t span(const nest& work) const {
        index_t bytes = work.element;
        for (const loop& level : of_columns(work)) bytes += level.src * (level.extent - 1);
        return bytes;
    }
    constexpr list_view<const loop> of_batch(const nest& work) const {
        return list_view(work.loops).from(row_loops + column_loops);
    }
};

// Reorders the loops of a nest into a matrix, one loop at a time.
class matrix_builder {
public:
    // Longer runs gain nothing.
    static constexpr index_t long_enough = 16384;

    constexpr explicit matrix_builder(nest& work) : work_(work) {}

    constexpr const matrix& shape() const { return shape_; }

    // Adds the loop that continues the rows evenly in the destination, if it is free.
    OPSLIB_PLANNING constexpr bool extend_rows() {
        for (std::size_t i = taken(); i < work_.loops.size(); ++i) {
            if (shape_.row_loops != 0 && work_.loops[i].dst != shape_.rows * work_.loops[0].dst)
                continue;
            shape_.rows *= work_.loops[i].extent;
            bring_forward(work_.loops, i, shape_.row_loops++);
            return true;
        }
        return false;
    }

    // Adds the free loop with the smallest source stride in [least, most], made to run forwards.
    OPSLIB_PLANNING constexpr bool extend_columns(index_t least, index_t most) {
        std::size_t best = max_loops;
        for (std::size_t i = taken(); i < work_.loops.size(); ++i) {
            const index_t stride = magnitude(work_.loops[i].src);
            if (stride < least || stride > most) continue;
            best = i;
            most = stride - 1;
        }
        if (best == max_loops) return false;
        if (work_.loops[best].src < 0) flip(work_, work_.loops[best]);
        shape_.columns *= work_.loops[best].extent;
        bring_forward(work_.loops, best, taken());
        ++shape_.column_loops;
        return true;
    }

    constexpr matrix finish() {
        sort_by_locality(work_.loops.begin() + taken(), work_.loops.end());
        return shape_;
    }

private:
    constexpr std::size_t taken() const { return shape_.row_loops + shape_.column_loops; }

    nest& work_;
    matrix shape_{0, 0, 1, 1};
};

// Rows that are contiguous in the destination and columns that are contiguous in the source. Long
// reads matter more than long writes. Either may be left at 1.
//
// Small matrices are put side by side, if their columns are a whole number of `tile`s. Up to `gap`
// bytes may lie between columns.
OPSLIB_PLANNING constexpr matrix arrange_transposition(nest& work, index_t tile = 0,
                                                       index_t gap = 0) {
    matrix_builder builder(work);
    const matrix& shape = builder.shape();
    const auto grow_rows = [&] {
        return shape.rows * work.element < matrix_builder::long_enough && builder.extend_rows();
    };
    const auto grow_columns = [&] {
        const index_t run = shape.span(work);
        return run < matrix_builder::long_enough && builder.extend_columns(run, run + gap);
    };
    const auto rows_first = [&] {
        const index_t row_bytes = shape.columns * work.element;
        const index_t column_bytes = shape.rows * work.element;
        return column_bytes <= row_bytes && (column_bytes < 128 || row_bytes >= 2048);
    };
    if (!work.loops.empty() && work.loops[0].dst == work.element)
        while (rows_first() ? grow_rows() || grow_columns() : grow_columns() || grow_rows()) {
        }
    if (tile != 0 && shape.column_loops != 0 && shape.columns % tile == 0 &&
        shape.rows * shape.columns * work.element <= 2048)
        while (shape.columns < 256 && builder.extend_columns(0, max_index)) {
        }
    return builder.finish();
}

// For kernels that move single elements: rows take the destination's inner loops until they fill
// some cache lines, and columns whatever comes next in the source.
OPSLIB_PLANNING constexpr matrix arrange_any(nest& work) {
    matrix_builder builder(work);
    const matrix& shape = builder.shape();
    // A long loop that is also the source's finest is better left to the columns.
    const auto suits_rows = [&] {
        const std::size_t next = shape.row_loops;
        return next == 0 || (next < work.loops.size() && shape.rows * work.element < 256 &&
                             (work.loops[next].extent < 32 || !reads_in_order(work, next)));
    };
    while (suits_rows() && builder.extend_rows()) {
    }
    index_t span = 0;
    while (shape.columns * work.element < matrix_builder::long_enough &&
           builder.extend_columns(0, shape.columns < 8 ? max_index : 2 * span)) {
        const loop& added = work.loops[shape.row_loops + shape.column_loops - 1];
        span = std::max(span, added.src * added.extent);
        // Leave the loop that continues the rows to them, once the columns are the longer side.
        while (shape.rows < shape.columns &&
               shape.rows * work.element < matrix_builder::long_enough && builder.extend_rows()) {
        }
    }
    while (shape.rows * work.element < matrix_builder::long_enough && builder.extend_rows()) {
    }
    return builder.finish();
}

// Cuts a length into parts of about `wanted`, as even as edges at multiples of `unit` allow.
struct partition {
    static constexpr int fraction_bits = 16;

    index_t length;
    index_t unit;
    index_t parts;
    index_t units_per_part;
    index_t longer_parts;  // by one unit; spread out, so that any run of parts is a fair share
    index_t longer_fraction;

    static constexpr partition of(index_t length, index_t wanted, index_t unit) {
        if (length <= wanted) return {length, unit, 1, 0, 0, 0};
        const index_t units = length / unit;
        const index_t parts =
            std::max<index_t>(std::min(divide_up(units * unit, wanted), units), 1);
        const index_t longer = units % parts;
        return {length,        unit,   parts,
                units / parts, longer, divide_up(longer << fraction_bits, parts)};
    }

    constexpr index_t edge(index_t part) const {
        const index_t longer = std::min(part * longer_fraction >> fraction_bits, longer_parts);
        return part == parts ? length : (part * units_per_part + longer) * unit;
    }

    constexpr index_t part_at(index_t position) const {
        index_t low = 0;
        for (index_t high = parts; high - low > 1;) {
            const index_t middle = (low + high) / 2;
            (edge(middle) <= position ? low : high) = middle;
        }
        return low;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
