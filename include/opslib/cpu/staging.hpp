// Moving a panel through a buffer, which turns a tile's scattered stores into long runs at any
// alignment.
#pragma once

#include <opslib/cpu/panel.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Where cache lines start at a different row in each column, a line that two panels share is
// written by the upper one, which for that has some rows more than its own.
struct shared_lines {
    bool unaligned = false;
    bool above = false;
    index_t rows_below = 0;
};

template <class V>
class staging_buffer {
public:
    static constexpr index_t size = 36 * 1024;

    // `packed` says that columns may follow each other in the destination.
    OPSLIB_PLANNING void move(const panel_functions& functions, const panel& whole,
                              shared_lines shared, bool packed, line_cursor& ahead) {
        const index_t column_bytes = whole.rows * whole.element;
        // An odd number of lines apart, columns do not collide.
        set_pitch(packed ? column_bytes : round_up(column_bytes, cache_line) | cache_line,
                  functions.side, whole.element);
        ahead.half_pace = whole.streaming;
        // The first group ends where the source's cache lines do.
        const index_t lead =
            bytes_to_boundary(whole.src + whole.row_src[0] + whole.column_src[0], cache_line);
        index_t count = group_;
        if (whole.columns > group_ && lead != 0 && lead % lane_bytes == 0 &&
            lead % whole.element == 0 && group_ * whole.element > cache_line)
            count -= (cache_line - lead) / whole.element;
        for (index_t next = 0; next < whole.columns; next += count, count = group_) {
            count = std::max(std::min(whole.columns - next, count), functions.side);
            const index_t first = std::min(next, whole.columns - count);
            if (whole.streaming && packed) {
                prefetch_column_ends(whole.columns_from(next, 1), true, false);
                prefetch_column_ends(whole.columns_from(first + count - 1, 1), false, true);
            } else if (shared.unaligned) {
                prefetch_column_ends(whole.columns_from(first, count), !shared.above,
                                     shared.rows_below == 0);
            }
            panel staged = whole.columns_from(first, count);
            staged.dst = bytes_;
            staged.column_dst = offsets_;
            staged.sweep = short_sweep;
            functions.any(staged, ahead);
            drain(whole.columns_from(next, first + count - next), bytes_ + (next - first) * pitch_,
                  shared, ahead);
        }
    }

private:
    static constexpr index_t max_columns = 256;

    OPSLIB_INLINE void set_pitch(index_t pitch, index_t side, index_t element) {
        if (pitch == pitch_) return;
        pitch_ = pitch;
        const index_t line = side * divide_up(cache_line, side * element);
        const index_t room = std::min(size / pitch, max_columns);
        group_ = round_down(room, room < line ? side : line);
        for (index_t i = 0; i < group_; ++i) offsets_[i] = i * pitch;
    }

    OPSLIB_NOINLINE void drain(const panel part, const std::byte* from, shared_lines shared,
                               line_cursor& cursor) const {
        const index_t pitch = pitch_;
        const index_t staged_bytes = part.rows * part.element;
        const index_t own_bytes = staged_bytes - shared.rows_below * part.element;
        const bool merges = pitch == staged_bytes && !shared.above && shared.rows_below == 0;
        line_cursor ahead = cursor;
        std::size_t lines = 0;
        for (index_t column = 0; column < part.columns;) {
            const std::byte* const run = from + column * pitch;
            const index_t offset = part.column_dst[column++];
            std::byte* const to = part.dst + offset;
            const index_t skipped = shared.above ? bytes_to_boundary(to, cache_line) : 0;
            index_t length =
                std::min(staged_bytes, own_bytes + bytes_to_boundary(to + own_bytes, cache_line));
            for (; merges && column < part.columns && part.column_dst[column] == offset + length;
                 ++column)
                length += staged_bytes;
            if (!part.streaming)
                copy_bytes<V>(to, run, length);
            else if (skipped < length)
                stream_bytes<V>(to + skipped, run + skipped, length - skipped, [&] {
                    if (++lines % line_cursor::streams == 0) ahead.step();
                });
        }
        cursor = ahead;
    }

    index_t pitch_ = 0;
    index_t group_ = 0;
    index_t offsets_[max_columns];
    alignas(cache_line) std::byte bytes_[size];
};

}  // namespace opslib::detail::inline OPSLIB_ISA
