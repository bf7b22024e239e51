// Taking the rows of a chunk through the passes, a strip at a time.
#pragma once

#include <opslib/cpu/convert/scale_reader.hpp>
#include <opslib/cpu/moves.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class strip_runner {
public:
    strip_runner(list_view<const bound_pass> sequence, line_queue& ahead,
                 const std::byte* const* scales)
        : sequence_(sequence), ahead_(ahead), scales_(scales) {}

    // `origin` gives the chunk's place in the tables.
    void convert(const chunk_shape& chunk, const std::byte* from, std::byte* to,
                 const table_offsets& origin, bool streams) {
        chunk_ = &chunk;
        from_ = from;
        to_ = to;
        streams_ = streams;
        table_odometer outer(chunk.loops.from(chunk.row_loops + 1), 0, origin);
        const index_t rows =
            address_of(to) % lane_bytes == 0 ? chunk.aligned_strip_rows : chunk.strip_rows;
        do {
            table_offsets at = outer;
            for (index_t left = chunk.down().extent; left > 0; left -= rows) {
                convert_rows(at, std::min(left, rows));
                at.step(chunk.down(), rows);
            }
        } while (outer.advance());
    }

private:
    // Whether a pass can stream rows itself. Others are streamed from a strip.
    bool are_whole(const std::byte* dst, index_t rows, index_t count) const {
        const std::uintptr_t pitch = rows == 1 ? 0 : as_size(chunk_->down().dst);
        return count % max_round == 0 && (address_of(dst) | pitch) % lane_bytes == 0;
    }

    void convert_rows(const table_offsets& at, index_t rows) {
        const index_t row = chunk_->row;
        index_t count = chunk_->strip_length;
        // After a short first strip, the others start on a cache line.
        if (streams_ && count < row && !are_whole(to_ + at.dst, rows, row))
            count = divide_up(bytes_to_boundary(to_ + at.dst + 1, cache_line) + 1,
                              sequence_.back().out_size);
        if (chunk_->whole_bytes) count = round_up(count, 2);
        for (index_t first = 0; first < row; first += count, count = chunk_->strip_length)
            convert_strip(at, rows, first, std::min(count, row - first));
    }

    OPSLIB_INLINE void convert_strip(const table_offsets& at, index_t rows, index_t first,
                                     index_t count) {
        const table_loop& down = chunk_->down();
        const bool whole_bytes = chunk_->whole_bytes;
        std::byte* const dst = to_ + at.dst + sequence_.back().bytes_written(first, whole_bytes);
        const bool drains = streams_ && !are_whole(dst, rows, count);
        pass_rows part;
        part.src = from_ + at.src + sequence_.front().bytes_read(first, whole_bytes);
        part.count = count;
        part.rows = rows;
        part.src_pitch = down.src;
        part.ahead.src = chunk_->ahead.src;
        std::size_t turn = 0;
        for (const bound_pass& next : sequence_) {
            const bool ends = &next == &sequence_.back() && !drains;
            part.dst = ends ? dst : strips_[turn ^= 1];
            part.dst_pitch = ends ? down.dst : count * next.out_size;
            part.ahead.dst = ends ? chunk_->ahead.dst : 0;
            part.streaming = ends && streams_;
            part.pairs = pairs_of(next, at, rows, first, count);
            if (next.nibble_table != no_table)
                part.nibbles = {next.format, whole_bytes,
                                next.first_nibble + at.table[next.nibble_table] == 0 ? 0 : 4};
            run_pass(next, part);
            part.src = part.dst;
            part.src_pitch = part.dst_pitch;
            part.ahead.src = 0;
        }
        if (drains) drain(part.dst, part.dst_pitch, rows, dst, down.dst);
    }

    OPSLIB_NOINLINE static void drain(const std::byte* from, index_t row_bytes, index_t rows,
                                      std::byte* to, index_t pitch) {
        if (pitch == row_bytes) row_bytes *= std::exchange(rows, 1);
        for (index_t row = 0; row < rows; ++row)
            stream_bytes<registers_for<xsimd::default_arch>>(
                to + row * pitch, from + row * row_bytes, row_bytes, [] {});
    }

    row_coefficients pairs_of(const bound_pass& user, const table_offsets& at, index_t rows,
                              index_t first, index_t count) {
        if (user.table == no_table) return {user.a, user.to_b, 0, 0, 0};
        if (!user.scales.empty())
            return scales_.pairs(user, *chunk_, at, rows, first, count,
                                 expansions_[user.table].room());
        const std::byte* const a = user.a + at.table[user.table] * user.pair_size;
        const index_t pitch = chunk_->down().table[user.table] * user.pair_size;
        const spread kind = chunk_->spreads[user.table];
        if (kind == spread::constant) return {a, user.to_b, pitch, 0, 0};
        if (kind == spread::linear) return {a, user.to_b, pitch, max_index, first};
        return expansions_[user.table].pairs(user, *chunk_, a, first, count);
    }

    void run_pass(const bound_pass& next, const pass_rows& part) {
        const pass& code = part.pairs.period == 0 ? *next.code : *next.varying_code;
        const index_t whole = part.count & -code.round;
        const bool may_overlap = whole != 0 && (part.src != part.dst || next.accumulates());
        if (whole == part.count || may_overlap) return code.run(part, ahead_);
        run_with_tails(next, code, part, whole);
    }

    // Takes what is less than a round through the same code, by way of temporaries.
    OPSLIB_NOINLINE void run_with_tails(const bound_pass& next, const pass& code,
                                        const pass_rows& part, index_t whole) {
        pass_rows body = part;
        body.count = whole;
        if (whole != 0) code.run(body, ahead_);

        pass_rows tail{tails_[0], tails_[1], code.round, 1,  0,           0,
                       {},        false,     part.pairs, {}, part.nibbles};
        const bool whole_bytes = chunk_->whole_bytes,
                   reads_dst = next.accumulates() || next.packs();
        if (tail.pairs.period != 0 && whole != 0)
            tail.pairs.phase = (tail.pairs.phase + whole) % tail.pairs.period;
        // What an earlier pass left there could be subnormal, and so slow.
        std::memset(tails_[0], 0, as_size(code.round * next.in_size));
        if (reads_dst) std::memset(tails_[1], 0, as_size(code.round * next.out_size));
        const std::size_t in_bytes = as_size(next.bytes_read(part.count - whole, whole_bytes));
        const std::size_t out_bytes = as_size(next.bytes_written(part.count - whole, whole_bytes));
        for (index_t row = 0; row < part.rows; ++row) {
            std::byte* const dst =
                part.dst + row * part.dst_pitch + next.bytes_written(whole, whole_bytes);
            std::memcpy(tails_[0],
                        part.src + row * part.src_pitch + next.bytes_read(whole, whole_bytes),
                        in_bytes);
            if (reads_dst) std::memcpy(tails_[1], dst, out_bytes);
            tail.pairs.a = part.pairs.a + row * part.pairs.pitch;
            code.run(tail, ahead_);
            std::memcpy(dst, tails_[1], out_bytes);
        }
    }

    list_view<const bound_pass> sequence_;
    line_queue& ahead_;
    scale_reader scales_;

    const chunk_shape* chunk_ = nullptr;
    const std::byte* from_ = nullptr;
    std::byte* to_ = nullptr;
    bool streams_ = false;

    expansion expansions_[max_tables];
    alignas(cache_line) std::byte tails_[2][max_round * max_number_size];
    alignas(cache_line) std::byte strips_[2][strip_bytes];
};

}  // namespace opslib::detail::inline OPSLIB_ISA
