// Running the tiles of a conversion. While one is converted, the next is prefetched.
#pragma once

#include <opslib/cpu/convert/expansion.hpp>
#include <opslib/cpu/convert/line_queue.hpp>
#include <opslib/cpu/moves.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class tile_runner {
public:
    static void run(const job& task, const std::byte* src, std::byte* dst, index_t first,
                    index_t last) {
        tile_runner runner(task.notes<tiled_conversion>(), src, dst);
        runner.run(first, last);
    }

private:
    tile_runner(const tiled_conversion& plan, const std::byte* src, std::byte* dst)
        : plan_(plan), src_(src), dst_(dst) {}

    void run(index_t first, index_t last) {
        if (plan_.from_constant) repeat_constant();
        strand_odometer next(plan_.outer, first);
        bool streamed = false;
        for (; first < last; ++first) {
            const strand_offsets at = next.at;
            tile_ = &shape_at(next);
            next.advance();
            const tile_shape& coming = shape_at(next);
            ahead_ = {coming.lines.data(),
                      coming.lines.data() + coming.lines.size(),
                      {address_of(src_, next.at.src), address_of(dst_, next.at.dst)},
                      coming.pace,
                      0};
            convert_tile(at);
            while (ahead_.next != ahead_.end) prefetch_group(ahead_);
            streamed |= tile_->streams != streaming::none;
        }
        if (streamed) finish_streaming();
    }

    const tile_shape& shape_at(const strand_odometer& position) const {
        std::size_t which = 0;
        for (std::size_t i = 0; i < plan_.ragged_count; ++i)
            if (position.is_last(plan_.ragged[i])) which |= std::size_t{1} << i;
        return plan_.shapes[which];
    }

    void repeat_constant() {
        const index_t size = plan_.stages.front().in_size;
        const index_t bytes = plan_.shapes[0].count * size;
        std::memcpy(buffer_, src_, as_size(size));
        for (index_t done = size; done < bytes; done *= 2)
            std::memcpy(buffer_ + done, buffer_, as_size(std::min(done, bytes - done)));
    }

    static void move(const job* task, const std::byte* src, std::byte* dst) {
        if (task)
            task->run(*task, src + task->work.src_offset, dst + task->work.dst_offset, 0,
                      task->units);
    }

    void convert_tile(strand_offsets at) {
        const tile_shape& tile = *tile_;
        const std::byte* const src = src_ + std::exchange(at.src, 0);
        std::byte* const dst = dst_ + std::exchange(at.dst, 0);
        std::byte* const out_buffer = buffer_ + plan_.out_buffer;
        move(tile.gather, src, buffer_);
        move(tile.recall, dst, out_buffer);
        from_ = tile.gather || plan_.from_constant ? buffer_ : src;
        to_ = tile.scatter ? out_buffer : dst;
        strand_odometer blocks(std::span(tile.loops).subspan(tile.row_loops + 1), 0, at);
        do convert_block(blocks.at);
        while (blocks.advance());
        move(tile.scatter, out_buffer, dst);
    }

    // The rows of one loop.
    void convert_block(strand_offsets at) {
        const tile_shape& tile = *tile_;
        const strand_loop& down = tile.loops[tile.row_loops];
        // In place, the lines are in the cache already.
        const streaming streams = src_ == dst_ ? streaming::none : tile.streams;
        const bool whole =
            streams == streaming::blocks && address_of(to_, at.dst) % lane_bytes == 0;
        for (index_t left = down.extent; left > 0; left -= tile.strip_rows) {
            if (streams == streaming::rows)
                stream_row(at);
            else
                convert_rows(at, std::min(left, tile.strip_rows), 0, tile.row, whole);
            at.step(down, tile.strip_rows);
        }
    }

    void stream_row(const strand_offsets& at) {
        const index_t size = plan_.stages.back().out_size;
        const index_t lead = bytes_to_boundary(to_ + at.dst, cache_line);
        const index_t head = lead % size == 0 ? lead / size : tile_->row;
        const index_t tail =
            head + round_down(tile_->row - head, size == 1 ? cache_line : max_round);
        convert_rows(at, 1, 0, head, false);
        convert_rows(at, 1, head, tail, true);
        convert_rows(at, 1, tail, tile_->row, false);
    }

    OPSLIB_NOINLINE void convert_rows(const strand_offsets& at, index_t rows, index_t first,
                                      index_t last, bool streams) {
        const strand_loop& down = tile_->loops[tile_->row_loops];
        for (index_t count = 0; first < last; first += count) {
            count = std::min(last - first, tile_->strip_length);
            pass_rows part{from_ + at.src + first * plan_.stages.front().in_size,
                           nullptr,
                           count,
                           rows,
                           down.src,
                           0,
                           {},
                           false,
                           {}};
            std::size_t turn = 0;
            for (const stage& next : plan_.stages) {
                const bool ends = &next == &plan_.stages.back();
                part.dst = ends ? to_ + at.dst + first * next.out_size : strips_[turn ^= 1];
                part.dst_pitch = ends ? down.dst : count * next.out_size;
                part.kind = next.kind;
                part.streaming = ends && streams;
                part.pairs = pairs_of(next, at, first, count);
                run_pass(next, part);
                part.src = part.dst;
                part.src_pitch = part.dst_pitch;
            }
        }
    }

    row_coefficients pairs_of(const stage& user, const strand_offsets& at, index_t first,
                              index_t count) {
        if (user.table == no_table) return {user.a, user.to_b, 0, 0, 0};
        const std::byte* const a = user.a + at.table[user.table] * user.pair_size;
        const index_t pitch = tile_->loops[tile_->row_loops].table[user.table] * user.pair_size;
        const spread kind = tile_->spreads[user.table];
        if (kind == spread::constant) return {a, user.to_b, pitch, 0, 0};
        if (kind == spread::linear) return {a, user.to_b, pitch, max_index, first};
        return expansions_[user.table].pairs(user, *tile_, a, first, count);
    }

    void run_pass(const stage& next, const pass_rows& part) {
        const index_t round = next.code->round;
        const index_t whole = part.count & -round;
        const bool may_overlap =
            whole != 0 && part.src != part.dst && part.kind != formula::accumulate;
        if (whole == part.count || may_overlap) return next.code->run(part, ahead_);
        pass_rows body = part;
        body.count = whole;
        if (whole != 0) next.code->run(body, ahead_);
        finish_rows(next, part, whole);
    }

    // Takes what is less than a round through the same code, by way of a temporary.
    OPSLIB_NOINLINE void finish_rows(const stage& next, const pass_rows& part, index_t first) {
        const index_t left = part.count - first;
        pass_rows tail{tails_[0], tails_[1], next.code->round, 1, 0, 0,
                       part.kind, false,     part.pairs};
        if (tail.pairs.period != 0 && first != 0)
            tail.pairs.phase = (tail.pairs.phase + first) % tail.pairs.period;
        // What an earlier pass left there could be subnormal, and so slow.
        std::memset(tails_[0], 0, as_size(tail.count * next.in_size));
        if (part.kind == formula::accumulate)
            std::memset(tails_[1], 0, as_size(tail.count * next.out_size));
        for (index_t row = 0; row < part.rows; ++row) {
            std::byte* const dst = part.dst + row * part.dst_pitch + first * next.out_size;
            std::memcpy(tails_[0], part.src + row * part.src_pitch + first * next.in_size,
                        as_size(left * next.in_size));
            if (part.kind == formula::accumulate)
                std::memcpy(tails_[1], dst, as_size(left * next.out_size));
            tail.pairs.a = part.pairs.a + row * part.pairs.pitch;
            next.code->run(tail, ahead_);
            std::memcpy(dst, tails_[1], as_size(left * next.out_size));
        }
    }

    const tiled_conversion& plan_;
    const std::byte* src_;
    std::byte* dst_;

    const tile_shape* tile_ = nullptr;
    const std::byte* from_ = nullptr;  // where the passes find the tile
    std::byte* to_ = nullptr;          // and where they leave it
    line_queue ahead_{};

    expansion expansions_[max_tables];
    alignas(cache_line) std::byte tails_[2][max_round * max_number_size];
    alignas(cache_line) std::byte strips_[2][strip_bytes];
    alignas(cache_line) std::byte buffer_[tile_buffer_bytes];
};

}  // namespace opslib::detail::inline OPSLIB_ISA
