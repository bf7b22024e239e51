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
        for (const std::size_t i : cut_.leader().order) {
            table_loop level = request_.work.loops[i];
            level.extent = cut_.extents[i];
            if (level.extent == 1) continue;
            const index_t in_stride = chunk_.count * cut_.src.size;
            const index_t out_stride = chunk_.count * cut_.dst.size;
            in.loops.push_back({level.extent, level.src, in_stride});
            held.loops.push_back({level.extent, level.dst, out_stride});
            out.loops.push_back({level.extent, out_stride, level.dst});
            if (cut_.buffers_input) level.src = in_stride;
            if (cut_.buffers_output) level.dst = out_stride;
            loops_.push_back(level);
            chunk_.count *= level.extent;
        }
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
        for (const table_loop& level : loops_) {
            if (level.src != chunk_.row * cut_.src.size || level.dst != chunk_.row * cut_.dst.size)
                break;
            bool suits_tables = true;
            for (const bound_pass& user : sequence_) {
                if (user.table == no_table) continue;
                const index_t stride = level.table[user.table];
                suits_tables &=
                    stride == 0
                        ? chunk_.periods[user.table] <= expansion::capacity(user)
                        : chunk_.spreads[user.table] == spread::linear && stride == chunk_.row;
            }
            if (!suits_tables && chunk_.row >= max_round) break;
            for (std::size_t k = 0; k < max_tables; ++k) {
                if (level.table[k] != chunk_.row) chunk_.spreads[k] = spread::irregular;
                if (level.table[k] != 0) chunk_.periods[k] = chunk_.row * level.extent;
            }
            chunk_.row *= level.extent;
            ++chunk_.row_loops;
        }
        if (chunk_.row_loops == loops_.size()) loops_.push_back({{1, 0, 0}, {}});
        chunk_.loops = loops_;
    }

    void choose_spreads() {
        for (const bound_pass& user : sequence_) {
            if (user.table == no_table) continue;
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
        if (merged.size() == 1) merged.push_back({1, 0, 0});
        chunk_.table_rows[table] = store_.keep_copy(merged.data(), merged.size());
    }

    void plan_strips() {
        const table_loop& down = chunk_.down();
        index_t most = chunk_.count;
        index_t longest = chunk_.row;
        bool singly = false;
        for (const bound_pass& user : sequence_) {
            if (&user != &sequence_.back() || chunk_.streams)
                most = std::min(most, strip_bytes / user.out_size);
            const spread kind =
                user.table == no_table ? spread::constant : chunk_.spreads[user.table];
            if (kind == spread::irregular)
                longest = std::min(longest, round_down(expansion::capacity(user), cache_line));
            if (kind == spread::irregular || kind == spread::periodic)
                singly |= down.table[user.table] != 0;
        }
        chunk_.strip_length = std::min(most, longest);
        chunk_.strip_rows = singly ? 1 : std::min(most / chunk_.strip_length, down.extent);
    }

    void choose_streaming() {
        if (cut_.buffers_output || accumulates()) return;
        const table_loop& down = chunk_.down();
        const index_t row_bytes = chunk_.row * cut_.dst.size;
        const index_t run = down.dst == row_bytes ? down.extent * row_bytes : row_bytes;
        chunk_.streams = run >= 4 * cache_line;
    }

    // On the sides that passes reach themselves.
    void look_ahead(lookahead wanted) {
        const auto on_side = [&](index_t bytes, index_t size, index_t pitch) {
            const index_t row_bytes = chunk_.row * size;
            const bool same_row = row_bytes > 4 * bytes || chunk_.down().extent == 1;
            return same_row ? bytes : divide_up(bytes, row_bytes) * pitch;
        };
        if (!cut_.buffers_input)
            chunk_.ahead.src = on_side(wanted.src, cut_.src.size, chunk_.down().src);
        if (!cut_.buffers_output)
            chunk_.ahead.dst = on_side(wanted.dst, cut_.dst.size, chunk_.down().dst);
    }

    // Whether passes will stream every byte, if the destination is aligned as by `malloc`.
    bool streams_all() const {
        for (const loop& level : request_.work.loops)
            if (level.dst >= chunk_.row * cut_.dst.size && level.dst % lane_bytes != 0)
                return false;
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
};

}  // namespace opslib::detail::inline OPSLIB_ISA
