// The nests that a fused pass can take, and their jobs.
#pragma once

#include <opslib/cpu/convert/chunking.hpp>
#include <opslib/cpu/convert/fused_runners.hpp>
#include <opslib/cpu/patch_planner.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Each `take_` prepares the job and gives true, or changes nothing.
class fused_planner {
public:
    fused_planner(const conversion_request& request, const bound_pass& only, job& task,
                  job_store& store)
        : work_(request.work),
          only_(only),
          round_(only.code->round),
          policy_(policy_for(request.level)),
          task_(task),
          store_(store) {}

    OPSLIB_PLANNING bool take() {
        if (work_.loops.empty() || work_.first_step != 0 || work_.loops[0].dst != only_.out_size)
            return false;
        if (take_planes()) return true;
        // Chunks are rearranged once for all their copies.
        const bool has_copies = !only_.accumulates() &&
                                std::any_of(work_.loops.begin(), work_.loops.end(), only_repeats);
        return !has_copies && (take_pixels() || take_tiles());
    }

private:
    static constexpr index_t longest_part = 4096;

    index_t pair_stride(const table_loop& level) const {
        return only_.table == no_table ? 0 : level.table[only_.table] * only_.pair_size;
    }

    // The passes for planes and tiles never stream, nor does what accumulates.
    bool should_stream() const {
        return policy_.streams_runs && !only_.accumulates() &&
               only_.out_size >= std::max<index_t>(only_.in_size, 4);
    }
    bool has_dense_tiles() const {
        return policy_.fuses->dense_tiles && only_.code->dense_tiles && only_.table == no_table;
    }

    bool is_taken(std::size_t i) const { return (taken_ >> i & 1U) != 0; }
    void take(std::size_t i) { taken_ |= std::uint64_t{1} << i; }

    bool take_planes() {
        constexpr index_t most_planes = 16;
        if (!only_.code->planes || work_.padding != 0) return false;
        const table_loop& finest = work_.loops[0];
        const bool repeats = finest.src == 0 && work_.loops.size() > 1 && finest.extent <= 8 &&
                             round_ % finest.extent == 0 &&
                             work_.loops[1].dst == finest.extent * finest.dst;
        // The lookups repeat half as often, as what they give is doubled once it is converted.
        const index_t times = repeats ? finest.extent / 2 : 1;
        const table_loop& pixels = work_.loops[repeats ? 1 : 0];
        const index_t pitch = pixels.src;
        if (pair_stride(finest) != 0 || pair_stride(pixels) != 0 || pitch == 0 ||
            (pitch == only_.in_size && !repeats) || pixels.extent * times < round_)
            return false;

        // A lane has four elements, whose bytes in all the planes must fit one load.
        const index_t room = lane_bytes - (3 / times) * magnitude(pitch);
        index_t low = 0, high = only_.in_size, count = 1, copy_pitch = 0;
        inline_list<table_loop, 4> planes;
        taken_ = repeats ? 3 : 1;
        for (std::size_t i = 0; i < work_.loops.size(); ++i) {
            const table_loop& level = work_.loops[i];
            const index_t reach = level.src * (level.extent - 1);
            if (is_taken(i) || magnitude(level.src) >= magnitude(pitch)) continue;
            if (copy_pitch == 0 && only_repeats(level) && level.extent == 2) {
                copy_pitch = level.dst;
                take(i);
                continue;
            }
            if (repeats && work_.bytes() >= policy_.fuses->repeats_singly) continue;
            if (high - low + magnitude(reach) > room || count * level.extent > most_planes) {
                if (level.src != 0) return false;
                continue;
            }
            (reach < 0 ? low : high) += reach;
            count *= level.extent;
            planes.push_back(level);
            take(i);
        }
        const index_t last_pixel = (round_ / times - 1) * pitch;
        const index_t lowest = low + std::min<index_t>(last_pixel, 0);
        const index_t end = high + std::max<index_t>(last_pixel, 0);
        if (high - low > room || end - lowest < lane_bytes || magnitude(pitch) >= cache_line)
            return false;
        if (!repeats && (!policy_.fuses->planes || should_stream())) return false;

        plane_lookups* const lookups = store_.keep<plane_lookups>();
        auto* const listed = store_.keep<plane_lookups::plane>(as_size(count));
        if (!lookups || !listed) return true;
        for (index_t i = 0; i < round_; i += 4)
            lookups->lane_src[i / 4] =
                std::min(low + (pitch < 0 ? i + 3 : i) / times * pitch, end - lane_bytes);
        lookups->lane_pixels = divide_up(lane_bytes, magnitude(pitch));
        // Signed elements go to the top of their words, to be shifted down.
        const index_t shift = is_unsigned(only_.code->rule.from) ? 0 : 4 - only_.in_size;
        table_odometer at(planes);
        for (plane_lookups::plane& next : list_view(listed, as_size(count))) {
            next.place = place_of(at);
            std::memset(next.bytes, 0x80, sizeof next.bytes);
            for (index_t i = 0; i < round_; ++i) {
                const index_t first = at.src + i / times * pitch - lookups->lane_src[i / 4];
                for (index_t k = 0; k < only_.in_size; ++k)
                    next.bytes[4 * i + shift + k] = static_cast<std::byte>(first + k);
            }
            at.advance();
        }
        lookups->planes = {listed, as_size(count)};

        fused_notes& plan = start(pixels, longest_part / times, round_ / times);
        plan.part *= times;
        plan.last_part *= times;
        plan.planes.lookups = lookups;
        plan.planes.pitch = pitch;
        plan.planes.copy_pitch = copy_pitch;
        plan.planes.doubles = repeats;
        plan.planes.repeat_bits = std::countr_zero(as_size(times));
        plan.planes.to_b = only_.to_b;
        plan.planes.ahead = look_ahead(plan, pixels, 1, copy_pitch == 0 ? count : 2 * count);
        const bool has_rows =
            plan.part == plan.last_part && !plan.outer.empty() && pair_stride(plan.outer[0]) == 0;
        plan.planes.rows = has_rows ? loop(plan.outer[0]) : loop{1, 0, 0};
        task_.run = &run_fused_planes;
        return true;
    }

    bool suits_block_pass(const table_loop& planes, const table_loop& pixels,
                          index_t channels) const {
        // The planes take turns, so what is prefetched of them must not be evicted.
        const bool collides = planes.extent > 8 && planes.src % 2048 == 0;
        return only_.code->blocks && channels == lane_bytes && pixels.dst == lane_bytes &&
               (pair_stride(planes) == 0 || pair_stride(planes) == only_.pair_size) && !collides;
    }

    bool take_pixels() {
        constexpr index_t most_planes = 1024;
        const table_loop& planes = work_.loops[0];
        const index_t size = only_.out_size;
        const index_t channels = planes.extent + work_.padding / size;
        if (!only_.code->pixels || planes.extent > most_planes ||
            (work_.padding != 0 && work_.run != planes.extent * size))
            return false;
        std::size_t i = 1;
        while (i < work_.loops.size() && work_.loops[i].src != only_.in_size) ++i;
        if (i == work_.loops.size()) return false;
        const table_loop& pixels = work_.loops[i];
        if (pixels.extent < round_ || pair_stride(pixels) != 0) return false;
        const bool has_network = pixels.dst == channels * size && (channels <= 4 || channels == 8);
        if (!has_network && channels * size < lane_bytes) return false;
        const index_t fewest_for_tiles = has_dense_tiles() ? round_ : 2 * round_ + 1;
        if (pair_stride(planes) == 0 && only_.code->tiles && channels >= fewest_for_tiles)
            return false;
        const bool in_blocks = suits_block_pass(planes, pixels, channels);
        if (channels < policy_.fuses->least_channels && !in_blocks) return false;

        taken_ = 1;
        take(i);
        fused_notes& plan = start(pixels, longest_part, round_);
        plan.pixels.planes = planes.extent;
        plan.pixels.channels = channels;
        plan.pixels.src_pitch = planes.src;
        plan.pixels.dst_pitch = pixels.dst;
        plan.pixels.pair_pitch = pair_stride(planes);
        plan.pixels.to_b = only_.to_b;
        plan.pixels.ahead = look_ahead(plan, pixels, planes.extent, 1);
        if (index_t& ahead = plan.pixels.ahead.dst; ahead != 0)
            ahead = std::max(ahead, round_ * pixels.dst);
        task_.run = in_blocks ? &run_fused_pixels<&pass::blocks> : &run_fused_pixels<&pass::pixels>;
        return true;
    }

    bool take_tiles() {
        const index_t size = only_.in_size;
        const index_t side = lane_bytes / size;
        const table_loop rows = work_.loops[0];
        if (!only_.code->tiles || work_.padding != 0 || rows.extent < round_ ||
            pair_stride(rows) != 0 || rows.src == 0 || rows.src == size)
            return false;

        // Low tiles write part of a line to each column, and the first cache must hold those.
        const bool is_low = has_dense_tiles() && policy_.fuses->prefetches_tiles &&
                            rows.extent * only_.out_size > 2 * cache_line;
        const index_t widest = is_low ? 256 : std::min<index_t>(1024, 4096 / size);
        // The columns are the loops that fill the source, with at most half of it in gaps.
        inline_list<table_loop, max_loops> columns;
        table_offsets corner;
        index_t span = 1, used = 1, inner_span = 1;
        taken_ = 1;
        for (const std::size_t i : detail::side(work_, &loop::src, size).order) {
            table_loop level = work_.loops[i];
            const index_t step = magnitude(level.src) / size;
            if (i == 0 || step < span || step > 2 * used || (step - span) * size >= cache_line ||
                step > widest / side)
                break;
            if (level.src < 0) {
                corner.step(level, level.extent - 1);
                level = scaled(level, -1);
            }
            inner_span = span;
            span += step * (level.extent - 1);
            used *= level.extent;
            columns.push_back(level);
            take(i);
        }
        if (span < side || columns.empty()) return false;
        const bool has_gaps = used != span;
        const bool columns_collide = collide(columns, &odometer::dst);
        // Chunks are slow at gaps. They go through buffers where sets collide, and stream well
        // unless both sides are long.
        const bool streams_better = should_stream() && !(has_dense_tiles() && side > 1 &&
                                                         std::min(rows.extent, span) >= 1024);
        if (!has_gaps && (streams_better || (!is_low && collide({&rows, 1}, &odometer::src)) ||
                          (columns_collide && only_.out_size >= size)))
            return false;
        const bool is_dense = has_dense_tiles() && !has_gaps && !(is_low && columns_collide);

        const table_loop across = columns.back();
        const index_t step = across.src / size;
        const index_t least = divide_up(side - std::min(inner_span, side), step) + 1;
        const index_t strip = std::max(
            round_up(divide_up(across.extent, divide_up(across.extent * step, widest)), side),
            least);
        const auto [strips, last_strip] = parts_of(across, strip, least);
        columns.back().extent = strips.extent == 1 ? last_strip : std::max(strip, last_strip);
        const index_t width = (columns.back().extent - 1) * step + inner_span;
        column_place* const places = store_.keep<column_place>(as_size(width));
        if (!places) return true;
        std::fill_n(places, width, column_place{0, column_place::gap});
        table_odometer at(columns);
        do places[at.src / size] = place_of(at);
        while (at.advance());

        fused_notes& plan = start(rows, round_, round_, &strips);
        plan.origin = corner;
        plan.tiles.places = places;
        plan.tiles.columns = (strip - 1) * step + inner_span;
        plan.last_columns = (last_strip - 1) * step + inner_span;
        plan.tiles.src_pitch = rows.src;
        plan.tiles.to_b = only_.to_b;
        plan.tiles.prefetches = policy_.fuses->prefetches_tiles;
        plan.tiles.is_low = is_low;
        plan.tile_pass = is_dense ? only_.code->dense_tiles : only_.code->tiles;
        task_.run = &run_fused_tiles;
        return true;
    }

    bool collide(list_view<const table_loop> loops, index_t odometer::*side) const {
        if (!policy_.buffers) return false;
        loop_list plain;
        for (const loop& level : loops) plain.push_back(level);
        return sets_collide(plain, side, round_, 8);
    }

    column_place place_of(const table_offsets& at) const {
        return {at.dst, only_.table == no_table ? 0 : at.table[only_.table] * only_.pair_size};
    }

    struct cut_loop {
        table_loop parts;
        index_t last;
    };

    // A rest of less than `least` goes with the part before.
    static cut_loop parts_of(const table_loop& whole, index_t part, index_t least) {
        table_loop parts = scaled(whole, part);
        parts.extent = (whole.extent - least) / part + 1;
        return {parts, whole.extent - (parts.extent - 1) * part};
    }

    OPSLIB_PLANNING fused_notes& start(const table_loop& row, index_t part, index_t least,
                                       const table_loop* strips = nullptr) {
        const auto [parts, last] = parts_of(row, part, least);
        inline_list<table_loop, max_loops> outer;
        const bool is_all = std::popcount(taken_) == as_index(work_.loops.size());
        if (parts.extent > 1 || strips || is_all) outer.push_back(parts);
        if (strips) outer.push_back(*strips);
        for (std::size_t i = 0; i < work_.loops.size(); ++i)
            if (!is_taken(i)) outer.push_back(work_.loops[i]);
        for (const loop& level : outer) task_.units *= level.extent;
        auto& plan = task_.start_notes<fused_notes>();
        plan.only = &only_;
        plan.outer = store_.keep_copy(outer.data(), outer.size());
        plan.part = parts.extent > 1 || strips ? part : last;
        plan.last_part = last;
        return plan;
    }

    // What is prefetched of all the streams must fit the first cache together.
    lookahead look_ahead(const fused_notes& plan, const table_loop& row, index_t src_streams,
                         index_t dst_streams) const {
        const auto on_side = [&](index_t wanted, index_t streams, index_t loop::*stride) {
            wanted = std::min(wanted, std::max<index_t>(8192 / streams, 4 * cache_line));
            const index_t bytes = row.extent * magnitude(row.*stride);
            if (bytes > 4 * wanted || plan.part < row.extent || task_.units == 1)
                return row.*stride < 0 ? -wanted : wanted;
            return divide_up(wanted, bytes) * plan.outer[0].*stride;
        };
        return {on_side(policy_.passes.src, src_streams, &loop::src),
                on_side(policy_.passes.dst, dst_streams, &loop::dst)};
    }

    const table_nest& work_;
    const bound_pass& only_;
    index_t round_;
    memory_policy policy_;
    job& task_;
    job_store& store_;
    std::uint64_t taken_ = 0;  // a bit for each loop that the pass goes through itself
};

}  // namespace opslib::detail::inline OPSLIB_ISA
