// Every decision about tiles of one shape.
#pragma once

#include <opslib/cpu/convert/expansion.hpp>
#include <opslib/cpu/convert/tile_runs.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class tile_planner {
public:
    tile_planner(const conversion_request& request, std::span<const stage> stages,
                 const tiling& cut, tile_shape& tile, job_store& store)
        : request_(request), stages_(stages), cut_(cut), tile_(tile), store_(store) {}

    OPSLIB_PLANNING void plan() {
        plan_buffers();
        find_row();
        choose_spreads();
        if (policy_for(request_.level).streams_runs) choose_streaming();
        plan_strips();
        if (request_.level == residence::memory) list_lines();
        if (request_.level == residence::shared && !cut_.gathers) look_ahead();
        tile_.loops = store_.keep_copy(loops_.data(), loops_.size());
    }

private:
    bool accumulates() const { return stages_.back().accumulates(); }

    void plan_buffers() {
        nest in, held, out;
        for (const std::size_t i : cut_.leader().order) {
            table_loop level = request_.piece.loops[i];
            level.extent = cut_.extents[i];
            if (level.extent == 1) continue;
            const index_t in_stride = tile_.count * cut_.src.size;
            const index_t out_stride = tile_.count * cut_.dst.size;
            in.loops.push_back({level.extent, level.src, in_stride});
            held.loops.push_back({level.extent, level.dst, out_stride});
            out.loops.push_back({level.extent, out_stride, level.dst});
            if (cut_.gathers) level.src = in_stride;
            if (cut_.scatters) level.dst = out_stride;
            loops_.push_back(level);
            tile_.count *= level.extent;
        }
        if (cut_.gathers && request_.piece.first_step == 0) tile_.gather = mover(in, cut_.src.size);
        if (cut_.scatters && accumulates()) tile_.recall = mover(held, cut_.dst.size);
        out.run = request_.piece.run;
        out.padding = request_.piece.padding;
        if (cut_.scatters) tile_.scatter = mover(out, cut_.dst.size);
    }

    OPSLIB_PLANNING const job* mover(nest& work, index_t element) {
        const job* moving = nullptr;
        work.element = element;
        simplify(work);
        // Movers may prefetch, but never stream.
        for_each_job(work, std::min(request_.level, residence::shared),
                     {request_.movers, nullptr, true}, [&](const job& task) {
                         (task.work.writes_zeros ? tile_.zeros : moving) = store_.keep(task);
                     });
        return moving;
    }

    // A row takes in the loops that continue it, but not at the price of writing out long tables.
    void find_row() {
        for (spread& kind : tile_.spreads) kind = spread::linear;
        for (const table_loop& level : loops_) {
            if (level.src != tile_.row * cut_.src.size || level.dst != tile_.row * cut_.dst.size)
                break;
            bool suits_tables = true;
            for (const stage& user : stages_) {
                if (user.table == no_table) continue;
                const index_t stride = level.table[user.table];
                suits_tables &= stride == 0 ? tile_.periods[user.table] <= expansion::capacity(user)
                                            : tile_.spreads[user.table] == spread::linear &&
                                                  stride == tile_.row;
            }
            if (!suits_tables && tile_.row >= max_round) break;
            for (std::size_t k = 0; k < max_tables; ++k) {
                if (level.table[k] != tile_.row) tile_.spreads[k] = spread::irregular;
                if (level.table[k] != 0) tile_.periods[k] = tile_.row * level.extent;
            }
            tile_.row *= level.extent;
            ++tile_.row_loops;
        }
        if (tile_.row_loops == loops_.size()) loops_.push_back({{1, 0, 0}, {}});
        tile_.loops = loops_;
    }

    void choose_spreads() {
        for (const stage& user : stages_) {
            if (user.table == no_table) continue;
            spread& kind = tile_.spreads[user.table];
            index_t& period = tile_.periods[user.table];
            if (period == 0) kind = spread::constant;
            if (kind != spread::irregular) continue;
            // In whole rounds if that is short, so that no vector straddles two cache lines.
            const index_t aligned = period * max_round / common_divisor(period, max_round);
            period =
                aligned <= expansion::capacity(user) / 2 ? aligned : round_up(max_round, period);
            if (period <= expansion::capacity(user)) kind = spread::periodic;
        }
    }

    void plan_strips() {
        const table_loop& down = tile_.down();
        index_t most = tile_.count;
        bool singly = false;
        for (const stage& user : stages_) {
            if (&user != &stages_.back() || tile_.streams)
                most = std::min(most, strip_bytes / user.out_size);
            const spread kind =
                user.table == no_table ? spread::constant : tile_.spreads[user.table];
            if (kind == spread::irregular)
                most = std::min(most, round_down(expansion::capacity(user), cache_line));
            if (kind == spread::irregular || kind == spread::periodic)
                singly |= down.table[user.table] != 0;
        }
        tile_.strip_length = std::min(most, tile_.row);
        tile_.strip_rows = singly ? 1 : std::min(most / tile_.strip_length, down.extent);
    }

    void choose_streaming() {
        if (cut_.scatters || accumulates()) return;
        const table_loop& down = tile_.down();
        const index_t row_bytes = tile_.row * cut_.dst.size;
        const index_t run = down.dst == row_bytes ? down.extent * row_bytes : row_bytes;
        tile_.streams = run >= 4 * cache_line;
    }

    // Within the last cache, a few rows ahead is all that pays.
    void look_ahead() {
        constexpr index_t wanted = 1024;
        const index_t row_bytes = tile_.row * cut_.src.size;
        const bool same_row = row_bytes > 4 * wanted || tile_.down().extent == 1;
        tile_.src_ahead = same_row ? wanted : divide_up(wanted, row_bytes) * tile_.down().src;
    }

    // Whether passes will stream every byte, if the destination is aligned as by `malloc`.
    bool streams_all() const {
        for (const loop& level : request_.piece.loops)
            if (level.dst >= tile_.row * cut_.dst.size && level.dst % lane_bytes != 0) return false;
        return tile_.streams && tile_.row % max_round == 0;
    }

    void list_lines() {
        const tile_runs read(request_.piece, cut_, cut_.src);
        tile_runs written(request_.piece, cut_, cut_.dst);
        written.only_ends = tile_.streams;
        const index_t reads = read.lines();
        const index_t writes = streams_all() ? 0 : written.lines();
        index_t rounds = 0;
        for (const stage& each : stages_) rounds += divide_up(tile_.count, each.code->round);
        const index_t groups = (reads + writes) / line_queue::group;
        if (groups > 2 * rounds) return;  // a line or so for each element: nothing hides that
        index_t* const offsets = store_.keep<index_t>(as_size(reads + writes));
        if (!offsets) return;
        read.list(offsets, 0);
        if (writes != 0) written.list(offsets + reads, 1);
        tile_.lines = {offsets, as_size(reads + writes)};
        tile_.pace =
            std::min(divide_up(groups * line_queue::full_pace, rounds), line_queue::full_pace);
    }

    const conversion_request& request_;
    std::span<const stage> stages_;
    const tiling& cut_;
    tile_shape& tile_;
    job_store& store_;
    inline_list<table_loop, tile_shape::max_count_bits + 1> loops_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
