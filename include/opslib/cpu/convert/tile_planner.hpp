// Every decision about tiles of one shape.
#pragma once

#include <opslib/cpu/convert/expansion.hpp>
#include <opslib/cpu/convert/tiling.hpp>
#include <opslib/plan/odometer.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A tile on one side, as runs of bytes without wide gaps.
struct tile_runs {
    loop_list loops;    // from run to run, by their `src`
    index_t start = 0;  // of the first run
    index_t bytes;
    bool only_ends = false;

    OPSLIB_PLANNING tile_runs(const strand& piece, const tiling& cut, const side& seen)
        : bytes(seen.size) {
        for (const std::size_t i : seen.order) {
            const index_t stride = piece.loops[i].*seen.stride;
            const index_t reach = stride * (cut.extents[i] - 1);
            if (reach == 0) continue;
            if (loops.empty() && magnitude(stride) < bytes + cache_line) {
                bytes += magnitude(reach);
                start += std::min<index_t>(reach, 0);
            } else {
                loops.push_back({cut.extents[i], stride, 0});
            }
        }
    }

    // However a run is aligned, these include its last line.
    index_t lines_per_run() const { return only_ends ? 2 : divide_up(bytes - 1, cache_line) + 1; }
    index_t lines() const { return round_up(count_of(loops) * lines_per_run(), line_queue::group); }

    // Each group has a line from each quarter: memory serves four streams faster than one.
    OPSLIB_PLANNING void list(index_t* offsets, index_t base) const {
        const index_t groups = lines() / line_queue::group;
        const index_t per_run = lines_per_run();
        odometer run(loops);
        index_t line = 0;
        for (index_t stream = 0; stream < line_queue::group; ++stream) {
            for (index_t group = 0; group < groups; ++group) {
                const bool is_last = ++line == per_run;
                const index_t within = is_last ? bytes - 1 : (line - 1) * cache_line;
                offsets[group * line_queue::group + stream] =
                    ((start + run.src + within) & -2) | base;
                if (!is_last) continue;
                line = 0;
                run.advance();
            }
        }
    }
};

class tile_planner {
public:
    tile_planner(const conversion_request& request, std::span<const stage> stages,
                 const tiling& cut, tile_shape& tile, job_store& store)
        : request_(request), stages_(stages), cut_(cut), tile_(tile), store_(store) {}

    OPSLIB_PLANNING void plan(residence level) {
        plan_buffers();
        find_row();
        plan_strips();
        if (level == residence::memory) choose_streaming();
        if (level != residence::core) plan_prefetching();
    }

private:
    bool accumulates() const { return stages_.back().kind == formula::accumulate; }

    void plan_buffers() {
        nest in, held, out;
        for (const std::size_t i : cut_.leader().order) {
            strand_loop level = request_.piece.loops[i];
            level.extent = cut_.extents[i];
            if (level.extent == 1) continue;
            const index_t in_stride = tile_.count * cut_.src.size;
            const index_t out_stride = tile_.count * cut_.dst.size;
            in.loops.push_back({level.extent, level.src, in_stride});
            held.loops.push_back({level.extent, level.dst, out_stride});
            out.loops.push_back({level.extent, out_stride, level.dst});
            if (cut_.gathers) level.src = in_stride;
            if (cut_.scatters) level.dst = out_stride;
            tile_.loops.push_back(level);
            tile_.count *= level.extent;
        }
        if (cut_.gathers && request_.piece.first_step == 0) tile_.gather = mover(in, cut_.src.size);
        if (cut_.scatters && accumulates()) tile_.recall = mover(held, cut_.dst.size);
        if (cut_.scatters) tile_.scatter = mover(out, cut_.dst.size);
    }

    OPSLIB_PLANNING const job* mover(nest& work, index_t element) {
        job* const kept = store_.keep<job>();
        work.element = element;
        simplify(work);
        if (kept)
            for_each_job(work, residence::core, {request_.movers, nullptr, true},
                         [&](const job& task) {
                             *kept = task;
                             return true;
                         });
        return kept;
    }

    // A row takes in the loops that continue it, but not at the price of writing out long tables.
    void find_row() {
        bool linear[max_tables] = {};
        std::fill_n(linear, max_tables, true);
        for (const strand_loop& level : tile_.loops) {
            if (level.src != tile_.row * cut_.src.size || level.dst != tile_.row * cut_.dst.size)
                break;
            bool suits_tables = true;
            for (const stage& user : stages_) {
                if (user.table == no_table) continue;
                const index_t stride = level.table[user.table];
                suits_tables &= stride == 0 ? tile_.periods[user.table] <= expansion::capacity(user)
                                            : linear[user.table] && stride == tile_.row;
            }
            if (!suits_tables && tile_.row >= max_round) break;
            for (std::size_t k = 0; k < max_tables; ++k) {
                linear[k] &= level.table[k] == tile_.row;
                if (level.table[k] != 0) tile_.periods[k] = tile_.row * level.extent;
            }
            tile_.row *= level.extent;
            ++tile_.row_loops;
        }
        if (tile_.row_loops == tile_.loops.size()) tile_.loops.push_back({{1, 0, 0}, {}});
        for (const stage& user : stages_) {
            if (user.table == no_table || tile_.periods[user.table] == 0) continue;
            index_t& period = tile_.periods[user.table];
            period = round_up(max_round, period);
            const bool fits = period <= expansion::capacity(user);
            tile_.spreads[user.table] = linear[user.table] ? spread::linear
                                        : fits             ? spread::periodic
                                                           : spread::irregular;
        }
    }

    void plan_strips() {
        const strand_loop& down = tile_.loops[tile_.row_loops];
        index_t most = tile_.count;
        bool singly = false;
        for (const stage& user : stages_) {
            if (&user != &stages_.back()) most = std::min(most, strip_bytes / user.out_size);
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
        const strand_loop& down = tile_.loops[tile_.row_loops];
        const index_t row_bytes = tile_.row * cut_.dst.size;
        const index_t block_bytes = down.dst == row_bytes ? down.extent * row_bytes : row_bytes;
        if (row_bytes >= 1024) {
            tile_.streams = streaming::rows;
            tile_.strip_rows = 1;
        } else if (tile_.row % max_round == 0 && block_bytes >= 1024 &&
                   down.dst % lane_bytes == 0) {
            tile_.streams = streaming::blocks;
        }
    }

    void plan_prefetching() {
        const tile_runs read(request_.piece, cut_, cut_.src);
        tile_runs written(request_.piece, cut_, cut_.dst);
        written.only_ends = tile_.streams == streaming::rows;
        const index_t reads = read.lines();
        const index_t writes = tile_.streams == streaming::blocks ? 0 : written.lines();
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
};

}  // namespace opslib::detail::inline OPSLIB_ISA
