// The nests that a `nibble_tile_pass` can take, and their jobs. A unit is one tile: a lane of each
// row in a band of the source.
#pragma once

#include <opslib/cpu/convert/scale_reader.hpp>
#include <opslib/cpu/workers.hpp>
#include <opslib/lower/steps.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class nibble_tiles : public conversion_start {
public:
    // Prepares the job and gives true, or changes nothing.
    OPSLIB_PLANNING static bool take(const conversion_request& request, const bound_pass& only,
                                     job& task, job_store& store) {
        if (!suits(request, only)) return false;
        const table_nest& work = request.work;
        inline_list<table_loop, max_loops> outer;
        for (const table_loop& level : list_view(work.loops).from(2)) outer.push_back(level);
        outer[0] = scaled(outer[0], lane_bytes);
        outer[0].extent /= lane_bytes;
        sort_loops(outer.begin(), outer.end(),
                   [](const loop& level) { return magnitude(level.src); });

        auto& plan = task.start_notes<nibble_tiles>();
        plan.only_ = &only;
        plan.rows_ = work.loops[0];
        plan.bands_ = divide_up(plan.rows_.extent, pass_nibble_tile::most_rows - max_round);
        plan.outer_ = store.keep_copy(outer.data(), outer.size());
        for (const table_loop& level : outer) {
            task.units *= level.extent;
            if (magnitude(level.src) < magnitude(plan.rows_.src))
                plan.tiles_in_band_ *= level.extent;
        }
        plan.dst_pitch_ = work.loops[1].dst;
        plan.is_signed_ = conversion_from(request.call, 0)->rule.to == dtype::i8;
        plan.may_stream_ = policy_for(request.level).streams_runs;
        task.units *= plan.bands_;
        task.run_jointly = &run;
        return true;
    }

private:
    // The loops go across the rows of the source, through a byte, and along a row within a block.
    static bool suits(const conversion_request& request, const bound_pass& only) {
        const table_nest& work = request.work;
        if (!only.code->nibble_tiles || only.scales.empty() || work.loops.size() < 3 ||
            !is_integer(conversion_from(request.call, 0)->rule.to))
            return false;
        const table_loop &rows = work.loops[0], &nibble = work.loops[1], &along = work.loops[2];
        for (const scale_source& source : only.scales)
            if (nibble.table[source.table] != 0 || along.table[source.table] != 0) return false;
        return rows.dst == only.out_size && rows.extent >= max_round &&
               nibble.table[only.nibble_table] == 1 && nibble.src == 0 && along.src == 1 &&
               along.dst == 2 * nibble.dst && along.extent % lane_bytes == 0;
    }

    // Bands are about equal, and all but the last are whole rounds.
    index_t start_of(index_t band) const {
        return band == bands_ ? rows_.extent
                              : round_down(share_start(rows_.extent, band, bands_), max_round);
    }

    static void run(const job& task, const std::byte* const* sources, std::byte* const* dst,
                    index_t first, index_t last) {
        const auto& plan = task.notes<nibble_tiles>();
        const bound_pass& only = *plan.only_;
        alignas(cache_line) std::byte pairs[2][expansion::to_b] = {};
        const std::byte* held[2] = {};
        table_odometer tile(plan.outer_);
        for (index_t unit = first, start = 0, rows = 0, left = 0; unit < last;
             ++unit, --left, tile.advance()) {
            if (left == 0) {
                const index_t in_band = unit % plan.tiles_in_band_,
                              turn = unit / plan.tiles_in_band_;
                tile.seek(turn / plan.bands_ * plan.tiles_in_band_ + in_band);
                start = plan.start_of(turn % plan.bands_);
                rows = plan.start_of(turn % plan.bands_ + 1) - start;
                left = plan.tiles_in_band_ - in_band;
                held[0] = held[1] = nullptr;
            }
            table_offsets at = tile;
            at.step(plan.rows_, start);
            for (std::size_t k = 0; k < only.scales.size(); ++k) {
                const scale_source& source = only.scales[k];
                const std::byte* const from =
                    sources[1 + k] + source.origin + at.table[source.table] * source.size;
                const loop down{rows, plan.rows_.table[source.table], 0};
                if (std::exchange(held[k], from) != from)
                    scale_reader::read(source, from, {&down, 1}, 0, rows, pairs[k]);
            }
            std::byte* const to = *dst + task.work.dst_offset + at.dst;
            const bool is_aligned =
                (address_of(to) | as_size(plan.dst_pitch_ | rows * only.out_size)) % lane_bytes ==
                0;
            only.code->nibble_tiles({sources[0] + task.work.src_offset + at.src, to, rows,
                                     plan.rows_.src, plan.dst_pitch_, pairs[0], expansion::to_b,
                                     plan.is_signed_, plan.may_stream_ && is_aligned});
        }
        if (plan.may_stream_) finish_streaming();
    }

    const bound_pass* only_ = nullptr;
    table_loop rows_{};
    index_t bands_ = 1;
    list_view<const table_loop> outer_;  // from tile to tile, in the source's order
    index_t tiles_in_band_ = 1;          // by the first of those, after which comes the next band
    index_t dst_pitch_ = 0;
    bool is_signed_ = false;
    bool may_stream_ = false;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
