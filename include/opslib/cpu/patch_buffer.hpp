// A buffer between a panel's tiles and one of its sides.
//
// Rows or columns that lie a multiple of a page apart, or nearly, share sets of the first cache,
// which drops each line before tiles have finished with it. From a copy of the rows, tiles can go
// down a few columns at a time. Streaming wants whole lines, and queues those that go in turn to
// like addresses, so there it is the columns that are collected, and then sent off in order.
#pragma once

#include <opslib/cpu/blocking.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class V>
class patch_buffer {
public:
    static bool holds(const panel& part) {
        return part.rows * pitch_for(part.columns * part.element) <= size;
    }

    // Makes a dense panel, whose rows are a cache line or more, read from the buffer.
    OPSLIB_NOINLINE void buffer_rows(panel& part, bool prefetches) {
        const index_t length = part.columns * part.element;
        const index_t pitch = pitch_for(length);
        // The next patch continues these rows.
        const index_t ahead = prefetches ? length + cache_line - 1 : 0;
        const std::byte* const src = part.src;
        const index_t left = part.column_src[0];
        const index_t* row = part.row_src;
        const std::byte* const end = bytes_ + part.rows * pitch;
        OPSLIB_NO_UNROLL
        for (std::byte* to = bytes_; to != end; to += pitch) {
            const std::byte* const from = pinned(src, left + *row++);
            const auto copy_line = [&](index_t at) {
                prefetch(address_of(from, at + ahead));
                long_move<V>::move_line(to + at, from + at);
            };
            copy_line(0);
            OPSLIB_NO_UNROLL
            for (index_t done = cache_line; done < length - cache_line; done += cache_line)
                copy_line(done);
            copy_line(length - cache_line);
        }
        set_pitch(pitch);
        part.src = pinned(bytes_, -left);
        part.row_src = offsets_;
        part.src_pitch = pitch;
        part.buffered = true;
    }

    // Moves a dense panel, a group of columns at a time.
    OPSLIB_NOINLINE void stream_through(const blocking& plan, const panel& whole,
                                        line_cursor& ahead) {
        const index_t length = whole.rows * whole.element;
        set_pitch(plan.buffered == buffering::runs ? length : pitch_for(length));
        // Half the buffer leaves room in the first cache for the source, whose lines are read
        // whole.
        const index_t unit = plan.columns.unit;
        const index_t wanted = std::max(round_down(size / 2 / pitch_, unit), unit);
        const index_t group =
            std::min({wanted, round_down(size / pitch_, plan.mover.side), max_patch_rows});
        for (index_t next = 0; next < whole.columns; next += group) {
            const index_t end = std::min(next + group, whole.columns);
            const index_t first = std::min(next, end - plan.mover.side);
            panel part = whole.columns_from(first, end - first);
            part.dst = bytes_;
            part.column_dst = offsets_;
            part.streaming = part.whole_lines = false;
            line_cursor none;
            plan.mover.move(part, none);
            drain(whole.columns_from(next, end - next), bytes_ + offsets_[next - first], ahead);
        }
    }

private:
    static constexpr index_t size = 32768;

    OPSLIB_INLINE void set_pitch(index_t pitch) {
        if (pitch != pitch_) list_evenly(0, pitch, max_patch_rows, offsets_);
        pitch_ = pitch;
    }

    // Columns that adjoin on both sides leave as one run.
    OPSLIB_INLINE void drain(const panel part, const std::byte* from, line_cursor& cursor) const {
        const index_t length = part.rows * part.element;
        line_cursor ahead = cursor;
        index_t owed = 0;
        for (index_t first = 0, end = 1; first < part.columns; first = end++) {
            while (pitch_ == length && end < part.columns &&
                   part.column_dst[end] == part.column_dst[end - 1] + length)
                ++end;
            stream_bytes<V>(part.dst + part.column_dst[first], from + offsets_[first],
                            (end - first) * length, [&] { ahead.keep_pace(owed, cache_line); });
        }
        cursor = ahead;
    }

    // An odd number of lines apart, rows or columns do not collide.
    static index_t pitch_for(index_t length) { return round_up(length, cache_line) | cache_line; }

    index_t pitch_ = 0;
    index_t offsets_[max_patch_rows];
    alignas(cache_line) std::byte bytes_[size];
};

}  // namespace opslib::detail::inline OPSLIB_ISA
