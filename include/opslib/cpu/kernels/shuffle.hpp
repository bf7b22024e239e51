// Small cells whose bytes are reordered, dropped or padded on the way: BGR to RGB, RGBA to RGB, a
// mirrored row of pixels, a batch of tiny matrices. Byte lookups are worked out from the nest.
// Without an instruction for lookups, each byte is masked out of a load that has it in its place.
#pragma once

#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A group is as many cells as fit a lane, or one cell of several lanes. Each lane written is made
// from a few lanes read.
struct shuffle_notes {
    static constexpr index_t max_lanes = 4;
    static constexpr index_t max_loads = 4;
    static constexpr index_t max_bytes = max_lanes * lane_bytes;
    static constexpr std::int16_t zero = 0x7fff;

    struct recipe {
        index_t loads;
        index_t offsets[max_loads];
        std::byte positions[max_loads][lane_bytes];
    };

    stretch_notes stretch;
    index_t cells;   // in a group
    index_t lanes;   // written by a group
    index_t margin;  // the cells at the end of a stretch that lanes would overrun
    index_t lead;    // the same at its start
    std::int16_t source_of[max_bytes];  // for each byte of a group
    recipe recipes[max_lanes];
};

// Makes the same lane of `groups` groups.
template <class V, index_t Loads>
void shuffle_groups(const shuffle_notes::recipe& recipe, const std::byte* src, std::byte* dst,
                    loop groups, memory_hints hints) {
    lane positions[Loads + 1];
    index_t offsets[Loads + 1];
    OPSLIB_UNROLL
    for (index_t k = 0; k < Loads; ++k) {
        positions[k] = V::load(recipe.positions[k]);
        offsets[k] = recipe.offsets[k];
    }
    const auto make = [&](const std::byte* from, std::byte* to) {
        lane bytes{};
        OPSLIB_UNROLL
        for (index_t k = 0; k < Loads; ++k) {
            if constexpr (V::has_lookup)
                bytes |= V::lookup(V::load(from + offsets[k]), positions[k]);
            else
                bytes |= V::load(from + offsets[k]) & positions[k];
        }
        V::store(to, bytes);
    };
    index_t group = 0;
    for (; group + 4 <= groups.extent; group += 4) {
        const std::byte* const from = pinned(src + group * groups.src);
        std::byte* const to = pinned(dst + group * groups.dst);
        prefetch(address_of(from, hints.src_ahead));
        prefetch(address_of(to, hints.dst_ahead));
        OPSLIB_UNROLL
        for (index_t i = 0; i < 4; ++i) make(from + i * groups.src, to + i * groups.dst);
    }
    OPSLIB_NO_UNROLL
    for (; group < groups.extent; ++group) make(src + group * groups.src, dst + group * groups.dst);
}

template <class V>
struct shuffle_row {
    static constexpr decltype(&shuffle_groups<V, 0>) by_loads[] = {
        &shuffle_groups<V, 0>, &shuffle_groups<V, 1>, &shuffle_groups<V, 2>, &shuffle_groups<V, 3>,
        &shuffle_groups<V, 4>};

    const shuffle_notes& notes;
    loop cell;

    explicit shuffle_row(const job& task)
        : notes(task.notes<shuffle_notes>()), cell(task.work.loops[notes.stretch.along]) {}

    OPSLIB_INLINE void operator()(stretch part) const {
        const index_t lead = std::min(notes.lead, part.count);
        move_bytes(part, 0, lead);
        part = {part.src + lead * cell.src, part.dst + lead * cell.dst, part.count - lead,
                part.hints};
        const index_t groups = std::max<index_t>(part.count - notes.margin, 0) / notes.cells;
        // Lanes take turns on what the first cache holds, the last first: it may reach into the
        // next group.
        const index_t batch = notes.lanes == 1 ? groups : 64;
        for (index_t first = 0; first < groups; first += batch) {
            const loop some{std::min(batch, groups - first), notes.cells * cell.src,
                            notes.cells * cell.dst};
            for (index_t k = notes.lanes; k-- > 0;)
                by_loads[notes.recipes[k].loads](
                    notes.recipes[k], part.src + first * some.src,
                    part.dst + first * some.dst + k * lane_bytes, some,
                    notes.lanes == 1
                        ? part.hints
                        : memory_hints{(batch + k) * some.src, (batch + k) * some.dst, false});
        }
        move_bytes(part, groups * notes.cells, part.count);
    }

    OPSLIB_INLINE void move_bytes(stretch part, index_t first, index_t last) const {
        for (index_t i = first; i < last; ++i) {
            OPSLIB_NO_UNROLL
            for (index_t byte = 0; byte < cell.dst; ++byte)
                *pinned(part.dst + i * cell.dst + byte) =
                    notes.source_of[byte] == shuffle_notes::zero
                        ? std::byte{}
                        : part.src[i * cell.src + notes.source_of[byte]];
        }
    }
};

// The loop that runs along the cells, or `max_loops` if there is none.
OPSLIB_PLANNING constexpr std::size_t loop_along_cells(const nest& work) {
    std::size_t found = max_loops;
    index_t written = work.element;
    index_t span = work.element;
    for (std::size_t i = 0; i < work.loops.size() && span <= cache_line; ++i) {
        const loop& level = work.loops[i];
        const bool padded = work.padding == 0 || written >= work.run;
        if (written == work.run) written += work.padding;
        if (level.dst != written || written > shuffle_notes::max_bytes) break;
        // Lanes read on past a cell, which is allowed only across short gaps.
        if (padded && level.src != 0 && magnitude(level.src) < span + cache_line) found = i;
        written *= level.extent;
        span += magnitude(level.src) * (level.extent - 1);
    }
    return found;
}

OPSLIB_PLANNING inline void map_group_bytes(const nest& work, std::size_t along,
                                            shuffle_notes& notes) {
    const loop& cell = work.loops[along];
    std::fill_n(notes.source_of, shuffle_notes::max_bytes, shuffle_notes::zero);
    const auto inner = std::span(work.loops).first(along);
    odometer at(inner);
    for (index_t left = count_of(inner); left > 0; --left, at.advance())
        for (index_t i = 0; i < notes.cells; ++i)
            for (index_t byte = 0; byte < work.element; ++byte)
                notes.source_of[i * cell.dst + at.dst + byte] =
                    static_cast<std::int16_t>(i * cell.src + at.src + byte);
}

// Covers the bytes of a lane with loads. For lookups they start at a wanted byte and run the way
// the cells do; for masks `direction` is 0.
OPSLIB_PLANNING inline bool make_recipe(const std::int16_t* source_of, index_t direction,
                                        shuffle_notes::recipe& recipe) {
    std::uint32_t wanted = 0;
    for (index_t i = 0; i < lane_bytes; ++i)
        wanted |= source_of[i] == shuffle_notes::zero ? 0 : 1U << i;
    for (recipe.loads = 0; wanted != 0; ++recipe.loads) {
        if (recipe.loads == shuffle_notes::max_loads) return false;
        index_t nearest = max_index;
        for (index_t i = 0; i < lane_bytes; ++i)
            if (wanted >> i & 1U)
                nearest =
                    std::min(nearest, direction == 0 ? source_of[i] - i : direction * source_of[i]);
        const index_t offset = direction >= 0 ? nearest : 1 - lane_bytes - nearest;
        recipe.offsets[recipe.loads] = offset;
        for (index_t i = 0; i < lane_bytes; ++i) {
            const index_t position = source_of[i] - offset;
            const bool here =
                (wanted >> i & 1U) &&
                (direction == 0 ? position == i : position >= 0 && position < lane_bytes);
            const index_t lookup = here ? position : 0x80;
            const index_t mask = here ? 0xff : 0;
            recipe.positions[recipe.loads][i] =
                static_cast<std::byte>(direction == 0 ? mask : lookup);
            if (here) wanted &= ~(1U << i);
        }
    }
    return true;
}

// Lookups always succeed: one cell spans at most four lanes.
OPSLIB_PLANNING inline bool plan_shuffle(const nest& work, std::size_t along, bool has_lookup,
                                         shuffle_notes& notes) {
    const loop& cell = work.loops[along];
    const index_t pitch = magnitude(cell.src);
    notes.lanes = divide_up(cell.dst, lane_bytes);
    notes.margin = divide_up(lane_bytes - 1, std::min(pitch, cell.dst));
    notes.lead = has_lookup ? 0 : notes.margin;
    // As many cells as one load holds, if they fill most of a lane, else as many as all loads do.
    const index_t most = std::max<index_t>(lane_bytes / cell.dst, 1);
    const index_t in_one_load = std::min(most, lane_bytes / pitch);
    notes.cells = 3 * in_one_load >= 2 * most
                      ? in_one_load
                      : std::clamp<index_t>(shuffle_notes::max_bytes / pitch, 1, most);
    const index_t direction = !has_lookup ? 0 : cell.src > 0 ? 1 : -1;
    for (; notes.cells > 0; --notes.cells) {
        map_group_bytes(work, along, notes);
        bool made = true;
        for (index_t k = 0; k < notes.lanes; ++k)
            made &= make_recipe(notes.source_of + k * lane_bytes, direction, notes.recipes[k]);
        if (made) return true;
    }
    return false;
}

template <class V, index_t Granule>
struct shuffle_kernel {
    static constexpr std::string_view name = "shuffle";

    OPSLIB_PLANNING static fit rate(const job& task) {
        const nest& work = task.work;
        const std::size_t along = work.writes_zeros ? max_loops : loop_along_cells(work);
        if (along == max_loops) return fit::cannot;
        if (shuffle_notes trial; !V::has_lookup && !plan_shuffle(work, along, false, trial))
            return fit::cannot;
        const loop& cell = work.loops[along];
        const bool pays =
            cell.extent * cell.dst >= 2 * cache_line && (task.reused || work.bytes() >= 2048);
        if (work.padding != 0) return pays ? fit::good : fit::poor;
        // It must beat one move per element, and leave no loop out that reads the same lines.
        const bool small = work.element < 8 && (along > 0 || magnitude(cell.src) < lane_bytes);
        return pays && small && reads_in_order(work, along) ? fit::good : fit::poor;
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        auto& notes = task.start_notes<shuffle_notes>();
        const std::size_t along = loop_along_cells(task.work);
        plan_shuffle(task.work, along, V::has_lookup, notes);
        prepare_stretches(task, notes.stretch, &repeat_stretch<shuffle_row<typename V::narrow>>,
                          along, 4 * cache_line);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
