// Rows or columns that lie a multiple of a page apart, or nearly, share sets of the first cache,
// which drops each line before tiles have finished with it. So the rows are first copied to a
// buffer, from which tiles can go down a few columns at a time.
#pragma once

#include <opslib/cpu/blocking.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class V>
class staging_buffer {
public:
    static bool holds(const panel& part) { return part.rows * pitch_for(part) <= size; }

    // Makes a dense panel, whose rows are a cache line or more, read from the buffer.
    OPSLIB_NOINLINE void stage(panel& part, bool prefetches) {
        const index_t length = part.columns * part.element;
        const index_t pitch = pitch_for(part);
        // The next block continues these rows.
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
        if (pitch != pitch_) list_evenly(0, pitch, max_block_rows, offsets_);
        part.src = pinned(bytes_, -left);
        part.row_src = offsets_;
        part.src_pitch = pitch_ = pitch;
        part.staged = true;
    }

private:
    static constexpr index_t size = 32768;

    // An odd number of lines apart, rows do not collide.
    static index_t pitch_for(const panel& part) {
        return round_up(part.columns * part.element, cache_line) | cache_line;
    }

    index_t pitch_ = 0;
    index_t offsets_[max_block_rows];
    alignas(cache_line) std::byte bytes_[size];
};

}  // namespace opslib::detail::inline OPSLIB_ISA
