// A part of a matrix as the innermost loops see it, and the prefetching that they do in passing.
#pragma once

#include <opslib/cpu/moves.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Walks over the cache lines of runs of equal length, in order.
class line_cursor {
public:
    line_cursor() = default;
    line_cursor(const std::byte* base, const index_t* offsets, index_t count, index_t length)
        : base_(address_of(base)),
          next_(offsets),
          last_(offsets + count),
          length_(as_size(length)) {}

    OPSLIB_INLINE bool prefetch_next() {
        if (line_ >= end_) {
            if (next_ == last_) return false;
            const std::uintptr_t run = base_ + static_cast<std::uintptr_t>(*next_++);
            line_ = run & ~std::uintptr_t{cache_line - 1};
            end_ = run + length_;
        }
        prefetch(line_);
        line_ += cache_line;
        return true;
    }

    OPSLIB_INLINE void prefetch_lines(index_t lines) {
        while (lines-- > 0 && prefetch_next()) {
        }
    }

private:
    std::uintptr_t line_ = 0;
    std::uintptr_t end_ = 0;
    std::uintptr_t base_ = 0;
    const index_t* next_ = nullptr;
    const index_t* last_ = nullptr;
    std::uintptr_t length_ = 0;
};

// Element (row, column) goes from `src + row_src[row] + column_src[column]`
// to `dst + column_dst[column] + row * row_pitch`.
struct panel {
    const std::byte* src;
    std::byte* dst;
    const index_t* row_src;
    const index_t* column_src;
    const index_t* column_dst;
    index_t rows;
    index_t columns;
    index_t row_pitch;
    index_t element;

    panel rows_from(index_t first, index_t count) const {
        panel part = *this;
        part.row_src += first;
        part.dst += first * row_pitch;
        part.rows = count;
        return part;
    }
    panel columns_from(index_t first, index_t count) const {
        panel part = *this;
        part.column_src += first;
        part.column_dst += first;
        part.columns = count;
        return part;
    }
};

// Moves a panel, and prefetches about one line for each line moved.
using panel_function = void(const panel&, line_cursor& ahead);

}  // namespace opslib::detail::inline OPSLIB_ISA
