// Prefetching a patch while the one before it moves.
#pragma once

#include <opslib/cpu/moves.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Walks over segments of equal length, a few side by side: memory serves several streams faster
// than one.
struct line_cursor {
    static constexpr index_t streams = 4;

    std::uintptr_t line = 0;        // within the current segments, less their offsets
    std::uintptr_t first = 0;       // where `line` starts
    std::uintptr_t last = 0;        // and where it ends
    const index_t* next = nullptr;  // the segments' offsets, a multiple of `streams` of them
    const index_t* end = nullptr;

    // Prefetches `Lines` lines, rounded up to a multiple of `streams`.
    template <index_t Lines = streams>
    OPSLIB_INLINE void step() {
        OPSLIB_UNROLL
        for (index_t done = 0; done < Lines; done += streams) {
            if (next == end) return;
            OPSLIB_UNROLL
            for (index_t i = 0; i < streams; ++i)
                prefetch(line + static_cast<std::uintptr_t>(next[i]));
            line += cache_line;
            if (line < last) continue;
            line = first;
            next += streams;
        }
    }

    // For callers that move any number of bytes at a time, and keep the balance in `owed`.
    OPSLIB_INLINE void keep_pace(index_t& owed, index_t bytes) {
        for (owed += bytes; owed > 0; owed -= streams * cache_line) step();
    }

    OPSLIB_NOINLINE void fetch(index_t lines) {
        line_cursor ahead = *this;
        for (; lines > 0; lines -= streams) ahead.step();
        *this = ahead;
    }

    void finish() {
        while (next != end) step();
    }
};

// Rows of equal length as segments for a `line_cursor`. Rows that adjoin make one run, which is
// cut anew, so that short ones cost no more than their lines.
class segment_list {
public:
    static constexpr index_t capacity = 384;

    OPSLIB_NOINLINE void make(const index_t* offsets, index_t rows, index_t row_bytes) {
        constexpr index_t streams = line_cursor::streams;
        const auto run_from = [&](index_t& row, index_t& from, index_t& to) {
            from = offsets[row];
            to = from + row_bytes;
            for (++row; row < rows && offsets[row] <= to + cache_line &&
                        offsets[row] + row_bytes + cache_line >= from;
                 ++row) {
                from = std::min(from, offsets[row]);
                to = std::max(to, offsets[row] + row_bytes);
            }
        };
        index_t row = 0;
        index_t from = 0;
        index_t to = 0;
        run_from(row, from, to);
        adjoining_ = row > 1 || rows < streams;
        length_ = adjoining_ ? std::max<index_t>(round_up((to - from) / (4 * streams), cache_line),
                                                 4 * cache_line)
                             : row_bytes;

        index_t in_order[capacity];
        index_t count = 0;
        for (;; run_from(row, from, to)) {
            for (; from < to && count < capacity; from += length_) in_order[count++] = from;
            if (row == rows) break;
        }
        // Each stream takes consecutive segments, which the processor's own prefetcher can follow.
        const index_t each = divide_up(count, streams);
        count_ = each * streams;
        for (index_t i = 0; i < each; ++i)
            for (index_t stream = 0; stream < streams; ++stream)
                offsets_[i * streams + stream] = in_order[std::min(stream * each + i, count - 1)];
    }

    // At most.
    index_t lines() const {
        return count_ * (length_ / cache_line + (adjoining_ ? 0 : 1 + (length_ % cache_line != 0)));
    }

    line_cursor cursor(std::uintptr_t base) const {
        // A line that two segments share is left to the second.
        const std::uintptr_t first = adjoining_ ? base : base & ~std::uintptr_t{cache_line - 1};
        return {first, first, base + as_size(length_), offsets_, offsets_ + count_};
    }

private:
    index_t length_ = 0;
    index_t count_ = 0;
    bool adjoining_ = false;
    index_t offsets_[capacity];
};

}  // namespace opslib::detail::inline OPSLIB_ISA
