// Small cells whose bytes are reordered, dropped or padded on the way: BGR to RGB, RGBA to RGB, a
// mirrored row of pixels, a batch of tiny matrices. Byte lookups are worked out from the nest.
// Without an instruction for lookups, each byte is masked out of a load that has it in its place.
#pragma once

#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A group is as many cells as fit one lane or a few. Each lane written is made from a few lanes
// read.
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
    index_t loads;   // of all its lanes
    index_t margin;  // the cells at the end of a stretch that lanes would overrun
    index_t lead;    // the same at its start
    std::int16_t source_of[max_bytes];  // for each byte of a group
    recipe recipes[max_lanes];
};

// Calls `make_group(from, to)` for each group, `PerLine` of them to a prefetch.
template <index_t PerLine, class MakeGroup>
OPSLIB_INLINE void for_each_group(const std::byte* from, std::byte* to, loop groups,
                                  memory_hints hints, MakeGroup make_group) {
    const auto step = [&] {
        make_group(from, to);
        from = pinned(from + groups.src);
        to = pinned(to + groups.dst);
    };
    index_t left = groups.extent;
    for (; left >= PerLine; left -= PerLine) {
        if (hints.prefetches()) {
            prefetch_to_read(address_of(from, hints.src_ahead));
            prefetch_to_write(address_of(to, hints.dst_ahead));
        }
        OPSLIB_UNROLL
        for (index_t i = 0; i < PerLine; ++i) step();
    }
    OPSLIB_NO_UNROLL
    for (; PerLine > 1 && left > 0; --left) step();
}

template <class V>
OPSLIB_INLINE typename V::vector pick_bytes(typename V::vector read, typename V::vector positions) {
    if constexpr (V::has_lookup)
        return V::lookup(read, positions);
    else
        return read & positions;
}

// Makes one lane of each group from `Loads` loads. It may reach into the next group.
template <class V, index_t Loads>
void shuffle_one_lane(const shuffle_notes::recipe* recipe, const std::byte* src, std::byte* dst,
                      loop groups, memory_hints hints) {
    lane positions[Loads];
    index_t offsets[Loads];
    OPSLIB_UNROLL
    for (index_t k = 0; k < Loads; ++k) {
        positions[k] = V::load(recipe->positions[k]);
        offsets[k] = recipe->offsets[k] - recipe->offsets[0];
    }
    for_each_group<4>(src + recipe->offsets[0], dst, groups, hints,
                      [&](const std::byte* from, std::byte* to) {
                          lane bytes{};
                          OPSLIB_UNROLL
                          for (index_t k = 0; k < Loads; ++k)
                              bytes |= pick_bytes<V>(V::load(from + offsets[k]), positions[k]);
                          V::store(to, bytes);
                      });
}

// Makes all `Lanes` lanes of each group, from one load each, and stores whole vectors of them.
template <class V, index_t Lanes>
void shuffle_all_lanes(const shuffle_notes::recipe* recipes, const std::byte* src, std::byte* dst,
                       loop groups, memory_hints hints) {
    using narrow = typename V::narrow;
    constexpr index_t per_vector = V::width / lane_bytes;
    constexpr index_t vectors = Lanes / per_vector;
    index_t offsets[Lanes];
    OPSLIB_UNROLL
    for (index_t i = 0; i < Lanes; ++i) offsets[i] = recipes[i].offsets[0] - recipes[0].offsets[0];
    typename V::vector positions[vectors];
    OPSLIB_UNROLL
    for (index_t k = 0; k < vectors; ++k) {
        lane lanes[per_vector];
        OPSLIB_UNROLL
        for (index_t i = 0; i < per_vector; ++i)
            lanes[i] = narrow::load(recipes[k * per_vector + i].positions[0]);
        positions[k] = V::join(lanes);
    }
    const lane last = narrow::load(recipes[Lanes - 1].positions[0]);
    for_each_group<4 / Lanes>(
        src + recipes[0].offsets[0], dst, groups, hints, [&](const std::byte* from, std::byte* to) {
            OPSLIB_UNROLL
            for (index_t k = 0; k < vectors; ++k) {
                lane read[per_vector];
                OPSLIB_UNROLL
                for (index_t i = 0; i < per_vector; ++i)
                    read[i] = narrow::load(from + offsets[k * per_vector + i]);
                V::store(to + k * V::width, pick_bytes<V>(V::join(read), positions[k]));
            }
            if constexpr (Lanes % per_vector != 0)
                narrow::store(to + vectors * V::width,
                              pick_bytes<narrow>(narrow::load(from + offsets[Lanes - 1]), last));
        });
}

// Groups of 12 bytes from one load are packed four at a time, so that their stores do not overlap.
template <class V>
inline constexpr bool packs_groups = V::width == 2 * lane_bytes;
inline constexpr index_t packed_group = 12;

// The number of groups is a multiple of four. Those that are `Adjacent` lie a lane apart.
template <class V, bool Adjacent>
void shuffle_packed(const shuffle_notes::recipe& recipe, const std::byte* src, std::byte* dst,
                    loop groups, memory_hints hints) {
    const auto positions = V::broadcast(recipe.positions[0]);
    const std::byte* from = src + recipe.offsets[0];
    const auto make_pair = [&] {
        const auto read = Adjacent ? V::load(from) : load_lanes<V>(from, groups.src);
        from = pinned(from, 2 * groups.src);
        return V::lookup(read, positions);
    };
    OPSLIB_NO_UNROLL
    for (const std::byte* const end = dst + groups.extent * packed_group; dst != end;
         dst += 4 * packed_group) {
        if (hints.prefetches()) {
            prefetch_to_read(address_of(from, hints.src_ahead));
            prefetch_to_write(address_of(dst, hints.dst_ahead));
        }
        const auto first = make_pair();
        store_three_quarters<V>(dst, first, make_pair());
    }
}

template <class Wide>
struct shuffle_row {
    using V = typename Wide::narrow;
    using maker = decltype(&shuffle_one_lane<V, 1>);
    static constexpr maker by_loads[] = {&shuffle_one_lane<V, 1>, &shuffle_one_lane<V, 2>,
                                         &shuffle_one_lane<V, 3>, &shuffle_one_lane<V, 4>};
    static constexpr maker by_lanes[] = {&shuffle_one_lane<V, 1>, &shuffle_all_lanes<Wide, 2>,
                                         &shuffle_all_lanes<Wide, 3>, &shuffle_all_lanes<Wide, 4>};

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
        move_groups(part, {groups, notes.cells * cell.src, notes.cells * cell.dst});
        move_bytes(part, groups * notes.cells, part.count);
    }

    OPSLIB_INLINE void move_groups(stretch part, loop groups) const {
        if (notes.loads != notes.lanes) return move_lane_by_lane(part, groups);
        if constexpr (packs_groups<Wide>) {
            if (groups.dst == packed_group && groups.extent >= 4) {
                const loop packed{round_down(groups.extent, 4), groups.src, groups.dst};
                (groups.src == lane_bytes ? shuffle_packed<Wide, true>
                                          : shuffle_packed<Wide, false>)(notes.recipes[0], part.src,
                                                                         part.dst, packed,
                                                                         part.hints);
                part.src += packed.extent * groups.src;
                part.dst += packed.extent * groups.dst;
                groups.extent -= packed.extent;
            }
        }
        if (groups.extent > 0)
            by_lanes[notes.lanes - 1](notes.recipes, part.src, part.dst, groups, part.hints);
    }

    // Lanes take turns on what the first cache holds, the last first.
    OPSLIB_INLINE void move_lane_by_lane(stretch part, loop groups) const {
        const index_t batch = notes.lanes == 1 ? groups.extent : 64;
        for (index_t first = 0; first < groups.extent; first += batch)
            for (index_t k = notes.lanes; k-- > 0;)
                by_loads[notes.recipes[k].loads - 1](
                    notes.recipes + k, part.src + first * groups.src,
                    part.dst + first * groups.dst + k * lane_bytes,
                    {std::min(batch, groups.extent - first), groups.src, groups.dst},
                    notes.lanes == 1
                        ? part.hints
                        : memory_hints{(batch + k) * groups.src, (batch + k) * groups.dst, false});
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
    const auto inner = list_view(work.loops).first(along);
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
                                        index_t spare_offset, shuffle_notes::recipe& recipe) {
    std::uint32_t wanted = 0;
    for (index_t i = 0; i < lane_bytes; ++i)
        wanted |= source_of[i] == shuffle_notes::zero ? 0 : 1U << i;
    // A lane of zeros picks nothing from the first load of the lane before.
    recipe.offsets[0] = spare_offset;
    std::memset(recipe.positions[0], direction == 0 ? 0 : 0x80, lane_bytes);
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
    recipe.loads = std::max<index_t>(recipe.loads, 1);
    return true;
}

OPSLIB_PLANNING inline bool plan_group(const nest& work, std::size_t along, index_t direction,
                                       index_t cells, shuffle_notes& notes) {
    notes.cells = cells;
    notes.lanes = divide_up(cells * work.loops[along].dst, lane_bytes);
    notes.loads = 0;
    map_group_bytes(work, along, notes);
    for (index_t k = 0; k < notes.lanes; notes.loads += notes.recipes[k++].loads)
        if (!make_recipe(notes.source_of + k * lane_bytes, direction,
                         k == 0 ? 0 : notes.recipes[k - 1].offsets[0], notes.recipes[k]))
            return false;
    return true;
}

// Lookups always succeed: one cell spans at most four lanes.
OPSLIB_PLANNING inline bool plan_shuffle(const nest& work, std::size_t along, bool has_lookup,
                                         bool packs, shuffle_notes& notes) {
    const loop& cell = work.loops[along];
    const index_t pitch = magnitude(cell.src);
    notes.margin = divide_up(lane_bytes - 1, std::min(pitch, cell.dst));
    notes.lead = has_lookup ? 0 : notes.margin;
    const index_t direction = !has_lookup ? 0 : cell.src > 0 ? 1 : -1;
    // Cells that grow need few loads, so they fill all the lanes.
    if (has_lookup && 2 * pitch <= cell.dst &&
        plan_group(work, along, direction, shuffle_notes::max_bytes / cell.dst, notes) &&
        notes.loads == notes.lanes)
        return true;
    // As many cells as one load holds, if they fill most of a lane, else as many as all loads do.
    const index_t room = packs && cell.dst == 3 && pitch <= 4 ? packed_group : lane_bytes;
    const index_t most = std::max<index_t>(room / cell.dst, 1);
    const index_t in_one_load = std::min(most, lane_bytes / pitch);
    index_t cells = 3 * in_one_load >= 2 * most
                        ? in_one_load
                        : std::clamp<index_t>(shuffle_notes::max_bytes / pitch, 1, most);
    for (; cells > 0; --cells)
        if (plan_group(work, along, direction, cells, notes)) return true;
    return false;
}

template <class V, index_t Granule>
struct shuffle_kernel {
    static constexpr std::string_view name = "shuffle";
    static constexpr cost planning = 500;

    OPSLIB_PLANNING static cost rate(const job& task) {
        const nest& work = task.work;
        const std::size_t along = work.writes_zeros ? max_loops : loop_along_cells(work);
        shuffle_notes notes;
        if (along == max_loops || !plan_shuffle(work, along, V::has_lookup, packs_groups<V>, notes))
            return cannot;
        const loop& cell = work.loops[along];
        const index_t groups =
            std::max<index_t>(cell.extent - notes.lead - notes.margin, 0) / notes.cells;
        const bool in_one_pass = notes.lanes == 1 || notes.loads == notes.lanes;
        const bool packed =
            packs_groups<V> && notes.loads == 1 && notes.cells * cell.dst == packed_group;
        const bool in_pairs = V::width > lane_bytes && notes.lanes > 1 && in_one_pass;
        const cost group = packed ? 0.6
                                  : (in_pairs ? 0.45 : 0.67) * as_cost(notes.loads) +
                                        (in_one_pass ? 0.17 : 1.7) * as_cost(notes.lanes);
        const index_t singles = (cell.extent - groups * notes.cells) * cell.dst;
        return stretches_cost(work, along, as_cost(groups) * group + 3.4 * as_cost(singles) + 90) +
               traffic_in_order(task, false);
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        auto& notes = task.start_notes<shuffle_notes>();
        const std::size_t along = loop_along_cells(task.work);
        plan_shuffle(task.work, along, V::has_lookup, packs_groups<V>, notes);
        prepare_stretches(task, notes.stretch, &repeat_stretch<shuffle_row<V>>, along,
                          4 * cache_line);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
