// Every decision about chunks of one shape.
#pragma once

#include <opslib/cpu/convert/chunk_runs.hpp>
#include <opslib/cpu/convert/expansion.hpp>
#include <opslib/lower/abutting.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class chunk_planner {
public:
    chunk_planner(const conversion_request& request, list_view<const bound_pass> sequence,
                  const chunking& cut, chunk_shape& chunk, job_store& store)
        : request_(request), sequence_(sequence), cut_(cut), chunk_(chunk), store_(store) {}

    OPSLIB_PLANNING void plan() {
        plan_buffers();
        find_row();
        choose_spreads();
        if (policy_for(request_.level).streams_runs) choose_streaming();
        plan_strips();
        if (cut_.lists_lines)
            list_lines();
        else
            look_ahead(policy_for(request_.level).passes);
        chunk_.loops = store_.keep_copy(loops_.data(), loops_.size());
    }

private:
    bool accumulates() const { return sequence_.back().accumulates(); }

    void plan_buffers() {
        nest in, held, out;
        index_t in_bytes = cut_.src.size, out_bytes = cut_.dst.size;
        const auto add = [&](std::size_t i) {
            table_loop level = request_.work.loops[i];
            level.extent = cut_.extents[i];
            // A buffer has each byte once, not once for each nibble.
            if (level.src != 0 || !cut_.picks_nibble(i)) {
                in.loops.push_back({level.extent, level.src, in_bytes});
                if (cut_.buffers_input) level.src = in_bytes;
                in_bytes *= level.extent;
            }
            if (level.dst != 0) {
                held.loops.push_back({level.extent, level.dst, out_bytes});
                out.loops.push_back({level.extent, out_bytes, level.dst});
                if (cut_.buffers_output) level.dst = out_bytes;
                out_bytes *= level.extent;
            }
            loops_.push_back(level);
            chunk_.count *= level.extent;
        };
        if (request_.nibble_loop) {
            loops_.push_back(*request_.nibble_loop);
            chunk_.count = 2;
            chunk_.whole_bytes = true;
        }
        for (const std::size_t i : cut_.leader().order)
            if (cut_.extents[i] != 1 && !cut_.picks_nibble(i)) add(i);
        plain_loops_ = loops_.size();
        for (const std::size_t i : cut_.leader().order)
            if (cut_.picks_nibble(i)) add(i);
        chunk_.in_bytes = in_bytes;
        if (cut_.buffers_input && request_.work.first_step == 0)
            chunk_.fetch = mover(in, cut_.src.size);
        if (cut_.buffers_output && accumulates()) chunk_.recall = mover(held, cut_.dst.size);
        for (const loop& level : request_.copies) out.loops.push_back(level);
        out.run = request_.work.run;
        out.padding = request_.work.padding;
        if (cut_.buffers_output)
            chunk_.deliver = mover(out, cut_.dst.size, !request_.copies.empty());
    }

    // Only with copies is a chunk's job large enough to stream. It never buffers patches, as the
    // stack has no room for that beside the chunk.
    OPSLIB_PLANNING const job* mover(nest& work, index_t element, bool has_copies = false) {
        const job* moving = nullptr;
        work.element = element;
        simplify(work);
        const auto keep = [&](const job& task) {
            (task.work.writes_zeros ? chunk_.zeros : moving) = store_.keep(task);
        };
        const bool may_stream = has_copies && reads_rows_in_order(work);
        for_each_job(
            work, may_stream ? request_.level : std::min(request_.level, residence::shared),
            {.kernels = request_.movers, .reused = request_.reused, .may_buffer = false}, keep);
        return moving;
    }

    // A row takes in the loops that continue it, but not at the price of writing out long tables.
    void find_row() {
        for (spread& kind : chunk_.spreads) kind = spread::linear;
        for (const table_loop& level : list_view(loops_).first(plain_loops_)) {
            const bool is_nibble_loop = chunk_.whole_bytes && chunk_.row_loops == 0;
            if (!is_nibble_loop && (level.src != row_read() || level.dst != row_written())) break;
            if (!suits_tables(level) && chunk_.row >= max_round) break;
            for (std::size_t k = 0; k < max_tables; ++k) {
                if (level.table[k] != chunk_.row) chunk_.spreads[k] = spread::irregular;
                if (level.table[k] != 0) chunk_.periods[k] = chunk_.row * level.extent;
            }
            chunk_.row *= level.extent;
            ++chunk_.row_loops;
        }
        // The loops over nibbles follow the one that goes down, while its scales are at hand.
        const std::size_t nibble_loops = loops_.size() - plain_loops_;
        if (chunk_.row_loops == plain_loops_) {
            loops_.push_back({{1, 0, 0}, {}});
            for (std::size_t i = loops_.size() - 1; i > plain_loops_; --i)
                swap_values(loops_[i], loops_[i - 1]);
        }
        for (std::size_t k = 0; k < nibble_loops; ++k)
            for (std::size_t i = loops_.size() - 1; i > chunk_.row_loops + 1; --i)
                swap_values(loops_[i], loops_[i - 1]);
        chunk_.loops = loops_;
    }

    index_t row_read() const {
        return sequence_.front().bytes_read(chunk_.row, chunk_.whole_bytes);
    }
    index_t row_written() const {
        return sequence_.back().bytes_written(chunk_.row, chunk_.whole_bytes);
    }

    // Whether the row so far can take in a loop.
    bool suits_tables(const table_loop& level) const {
        const auto suits = [&](std::size_t table, index_t longest_period) {
            const index_t stride = level.table[table];
            return stride == 0 ? chunk_.periods[table] <= longest_period
                               : chunk_.spreads[table] == spread::linear && stride == chunk_.row;
        };
        for (const bound_pass& user : sequence_) {
            for (const scale_source& source : user.scales)
                if (!suits(source.table, 0)) return false;
            if (user.table != no_table && !suits(user.table, expansion::capacity(user)))
                return false;
        }
        return true;
    }

    void choose_spreads() {
        for (const bound_pass& user : sequence_) {
            for (const scale_source& source : user.scales) list_table_row(source.table);
            if (user.table == no_table || !user.scales.empty()) continue;
            spread& kind = chunk_.spreads[user.table];
            index_t& period = chunk_.periods[user.table];
            if (period == 0) kind = spread::constant;
            if (kind != spread::irregular) continue;
            list_table_row(user.table);
            // In whole rounds if that is short, so that no vector straddles two cache lines.
            const index_t aligned = period * max_round / common_divisor(period, max_round);
            period =
                aligned <= expansion::capacity(user) / 2 ? aligned : round_up(max_round, period);
            if (period <= expansion::capacity(user)) kind = spread::periodic;
        }
    }

    void list_table_row(std::size_t table) {
        loop_list merged;
        for (const table_loop& level : list_view(loops_).first(chunk_.row_loops)) {
            const loop next{level.extent, level.table[table], 0};
            if (!merged.empty() && continues(merged.back(), next))
                merged.back().extent *= level.extent;
            else
                merged.push_back(next);
        }
        while (merged.size() < 2) merged.push_back({1, 0, 0});
        chunk_.table_rows[table] = store_.keep_copy(merged.data(), merged.size());
    }

    void plan_strips() {
        const table_loop& down = chunk_.down();
        index_t most = chunk_.count;
        index_t longest = chunk_.row;
        index_t most_rows = down.extent;
        for (const bound_pass& user : sequence_) {
            if (&user != &sequence_.back() || chunk_.streams)
                most = std::min(most, strip_bytes / user.out_size);
            const index_t held =
                user.table == no_table ? 0 : round_down(expansion::capacity(user), cache_line);
            if (!user.scales.empty()) {
                const bool varies = chunk_.varies_along_rows(user);
                if (varies) longest = std::min(longest, held);
                if (chunk_.varies_down(user)) most_rows = std::min(most_rows, varies ? 1 : held);
                continue;
            }
            const spread kind =
                user.table == no_table ? spread::constant : chunk_.spreads[user.table];
            if (kind == spread::irregular) longest = std::min(longest, held);
            if ((kind == spread::irregular || kind == spread::periodic) &&
                down.table[user.table] != 0)
                most_rows = 1;
        }
        chunk_.strip_length = std::min(most, longest);
        chunk_.strip_rows = std::min(most / chunk_.strip_length, most_rows);
        const bool needs_no_strip =
            sequence_.size() == 1 && streams_all() && chunk_.strip_length % max_round == 0;
        chunk_.aligned_strip_rows = needs_no_strip ? most_rows : chunk_.strip_rows;
    }

    void choose_streaming() {
        if (cut_.buffers_output || accumulates() || sequence_.back().packs()) return;
        const table_loop& down = chunk_.down();
        const index_t row_bytes = row_written();
        const index_t run = down.dst == row_bytes ? down.extent * row_bytes : row_bytes;
        chunk_.streams = run >= 4 * cache_line;
    }

    // On the sides that passes reach themselves.
    void look_ahead(lookahead wanted) {
        const auto on_side = [&](index_t bytes, index_t row_bytes, index_t pitch) {
            const bool same_row = row_bytes > 4 * bytes || chunk_.down().extent == 1;
            return same_row ? bytes : divide_up(bytes, row_bytes) * pitch;
        };
        if (!cut_.buffers_input)
            chunk_.ahead.src = on_side(wanted.src, row_read(), chunk_.down().src);
        if (!cut_.buffers_output)
            chunk_.ahead.dst = on_side(wanted.dst, row_written(), chunk_.down().dst);
    }

    // Whether passes will stream every byte, if the destination is aligned as by `malloc`.
    bool streams_all() const {
        for (const loop& level : request_.work.loops)
            if (magnitude(level.dst) >= row_written() && level.dst % lane_bytes != 0) return false;
        return chunk_.streams && chunk_.row % max_round == 0;
    }

    void list_lines() {
        const chunk_runs read(request_.work, cut_, cut_.src);
        chunk_runs written(request_.work, cut_, cut_.dst);
        written.only_ends = chunk_.streams;
        const index_t reads = read.lines();
        const index_t writes = streams_all() || !request_.copies.empty() ? 0 : written.lines();
        index_t rounds = 0;
        for (const bound_pass& each : sequence_)
            rounds += divide_up(chunk_.count, each.code->round);
        const index_t groups = (reads + writes) / line_queue::group;
        if (groups > 2 * rounds) return;  // a line or so for each element: nothing hides that
        index_t* const offsets = store_.keep<index_t>(as_size(reads + writes));
        if (!offsets) return;
        read.list(offsets, 0);
        if (writes != 0) written.list(offsets + reads, 1);
        chunk_.lines = {offsets, as_size(reads + writes)};
        chunk_.pace =
            std::min(divide_up(groups * line_queue::full_pace, rounds), line_queue::full_pace);
    }

    const conversion_request& request_;
    list_view<const bound_pass> sequence_;
    const chunking& cut_;
    chunk_shape& chunk_;
    job_store& store_;
    inline_list<table_loop, chunk_shape::max_count_bits + 1> loops_;
    std::size_t plain_loops_ = 0;  // the first ones, which pick no nibble
};

}  // namespace opslib::detail::inline OPSLIB_ISA
