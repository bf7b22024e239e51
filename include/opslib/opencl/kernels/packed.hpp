// A tile of many loops, which local memory holds in the source's order and which is written in the
// destination's. Every work-item is busy and both sides are coalesced, however short the axes: 3
// channels, a repeat, or 22 axes of 2. It moves as "packed", and converts as "convert_tiled".
//
// A work-item divides only to find its first slot. Each bit of a slot's number adds a fixed step.
#pragma once

#include <optional>

#include <opslib/opencl/kernels/banks.hpp>
#include <opslib/opencl/kernels/packed_edges.hpp>
#include <opslib/opencl/kernels/rows.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl::packed {

// The loops are, for each side, its start and the steps of its slots; then those of the reading and
// of the writing work-items; then those from tile to tile. Local memory, in bytes, is the
// destination of the reading side and the source of the writing side.
inline constexpr std::string_view source = R"CL(
#define READ_SLOTS (ITEM_ELEMENTS / LOADED)
#define WRITTEN_SLOTS (ITEM_ELEMENTS / STORED)
#define LOG2(n) (((n) > 1) + ((n) > 2) + ((n) > 4) + ((n) > 8))
#define READ_START 0
#define WRITTEN_START (1 + LOG2(READ_SLOTS))
#define FIRST_LOOP (WRITTEN_START + 1 + LOG2(WRITTEN_SLOTS))

#define STEP(level) ((uint4)(STRIDES(level), (level).edge))
// Rusticl 22.3 does not unroll, and crashes on an argument that is indexed at run time.
#if RUSTICL
#define SLOT_LOOPS nest
#else
#define SLOT_LOOPS given.at
#endif
// In the order of a Gray code, slot `s` is one step on or back from the one before it.
#define TO_SLOT(start, s)  \
    ((s) == 0 ? (uint4)0 : \
     STEP(SLOT_LOOPS[(start) + 1 + LOG2((s) & -(s))]) * ((s) & 2 * ((s) & -(s)) ? -1u : 1u))
#define IDLE 1
#define INSIDE(at) (((at).w & guards) == 0)
#define HELD(at) ((local uchar*)room + ((at) + ((at) >> pad_shift) * pad_bytes))

// Padding keeps a pack aligned only to a bank, or to an element if that is wider.
static inline void hold(local uchar* place, LOAD x) {
    local uint* const bank = (local uint*)place;
#if LOADED == 1 || IN_BYTES == 1
    *(local LOAD*)place = x;
#elif IN_BYTES == 2
    bank[0] = as_uint2(x).x, bank[1] = as_uint2(x).y;
#elif IN_BYTES == 4
    bank[0] = x.x, bank[1] = x.y, bank[2] = x.z, bank[3] = x.w;
#else
    ((local uint2*)place)[0] = x.lo, ((local uint2*)place)[1] = x.hi;
#endif
}

kernel void NAME(COMMON_ARGUMENTS, uint read_end, uint written_end, uint tiles_end, uint guards,
                 uint pad_shift, uint pad_bytes, local uint4* room CONVERTING_ARGUMENTS) {
    GET_NEST(tiles_end);
    uint4 origin = 0;
    uint rest = GROUP;
    ROLLED for (uint i = written_end; i < tiles_end; ++i) {
        const loop level = nest[i];
        const uint digit = take_digit(&rest, level);
        origin += (uint4)(digit * STRIDES(level), digit + 1 == level.extent ? level.edge : 0);
    }

    uint4 from = STEP(given.at[READ_START]) + (uint4)(origin.x, 0, 0, origin.w);
    rest = (uint)get_local_id(0) * LOADED;
    from.y = rest * IN_BYTES;
    ROLLED for (uint i = FIRST_LOOP; i < read_end; ++i) {
        const loop level = nest[i];
        from.xw += take_digit(&rest, level) * STEP(level).xw;
    }
    from.w |= rest == 0 ? 0 : IDLE;
    LOAD in[READ_SLOTS];
    uint4 at = from;
    UNROLL for (uint s = 0; s < READ_SLOTS; ++s) {
        at += TO_SLOT(READ_START, s);
        if (INSIDE(at)) in[s] = SOURCE_PACK(at.x);
    }

    // While the loads are under way.
    uint4 to = STEP(given.at[WRITTEN_START]) + (uint4)(0, origin.yzw);
    uint rests[STORED], held[STORED], table[STORED];
    UNROLL for (uint k = 0; k < STORED; ++k) {
        rests[k] = (uint)get_local_id(0) * STORED + k;
        held[k] = to.x, table[k] = to.z;
    }
    ROLLED for (uint i = read_end; i < written_end; ++i) {
        const loop level = nest[i];
        UNROLL for (uint k = 0; k < STORED; ++k) {
            const uint digit = take_digit(&rests[k], level);
            held[k] += digit * level.src, table[k] += digit * level.table;
            if (k == 0) to.yw += digit * STEP(level).yw;
        }
    }
    const bool writes = rests[0] == 0 && INSIDE(to);
    GET_TABLES;
    pairs found[STORED];
#define FIND_PAIRS                           \
    UNROLL for (uint k = 0; k < STORED; ++k) \
        found[k] = k == 0 || PAIRS_BY_ELEMENT ? PAIRS_AT(table[k]) : found[0]
    if (!PAIRS_BY_SLOT && writes) FIND_PAIRS;

    UNROLL for (uint s = 0; s < READ_SLOTS; ++s) {
        from += TO_SLOT(READ_START, s);
        if (INSIDE(from)) hold(HELD(from.y), in[s]);
    }
    // In place, these are also the elements that other work-items write.
    barrier(CLK_LOCAL_MEM_FENCE | (CONVERSIONS ? CLK_GLOBAL_MEM_FENCE : 0));
    if (!writes) return;

    UNROLL for (uint s = 0; s < WRITTEN_SLOTS; ++s) {
        const uint4 step = TO_SLOT(WRITTEN_START, s);
        to += step;
        UNROLL for (uint k = 0; k < STORED; ++k) held[k] += step.x, table[k] += step.z;
        if (!INSIDE(to)) continue;
        if (PAIRS_BY_SLOT) FIND_PAIRS;
        stored_pack out = {0};
        if (ACCUMULATES) out.all = DESTINATION_PACK(to.y);
        UNROLL for (uint k = 0; k < STORED; ++k)
            out.element[k] = converted(*(local IN*)HELD(held[k]), found + k, out.element[k]);
        DESTINATION_PACK(to.y) = out.all;
    }
}
)CL";

// The loops that the kernel takes, for one tile.
class description {
public:
    inline_list<device_loop, max_loops> loops;
    std::size_t read_end = 0, written_end = 0;

    constexpr explicit description(const tile& shape)
        : shape_(shape),
          work_(shape.read.work),
          reading_(shape.shares_of(shape.read)),
          writing_(shape.shares_of(shape.written)),
          edges_(shape, reading_, writing_) {
        index_t held = shape.read.size;
        index_t lowest = 0, first_held = 0;
        for (const std::size_t i : shape.read.order) {
            local_[i] = held;
            held *= shape.taken(i);
            if (shape.read.stride(i) > 0) continue;
            // It is read from its lowest address up.
            lowest += (shape.taken(i) - 1) * shape.read.stride(i);
            first_held += (shape.taken(i) - 1) * local_[i];
        }
        add_slots(to_device({1, lowest, 0}, 0, edges_.read_start), shape.read, reading_);
        written_start_ = loops.size();
        add_slots(to_device({1, first_held, 0}, work_.table_offset, edges_.written_start),
                  shape.written, writing_);
        read_end = add_items(shape.read, reading_);
        written_end = add_items(shape.written, writing_);
        add_tiles();
    }

    constexpr bool fits() const { return loops.size() <= max_device_loops && edges_.fit(); }

    constexpr void give_to(launch& task, const device_limits& limits) const {
        for (const device_loop& level : loops) task.loops[as_size(task.loop_count++)] = level;
        for (std::size_t i = written_end; i < loops.size(); ++i) task.groups *= loops[i].extent;
        const index_t items =
            std::max(reading_.elements / shape_.read.pack, writing_.elements / shape_.written.pack);
        task.group_size = std::min(round_up(items, warp), limits.group_size);

        const index_t held = shape_.held() * shape_.read.size;
        const padding padded = padding_for(held);
        task.local_bytes = padded(held - 1) + 1;
        task.set({read_end, written_end, loops.size(), edges_.guards, padded.shift, padded.bytes});
        task.read_run = shape_.run(shape_.read);
        task.write_run = shape_.run(shape_.written);

        variant& form = task.form;
        form.loaded = shape_.read.pack;
        form.stored = shape_.written.pack;
        form.item_elements = shape_.item_elements;
        for (const std::size_t i : shape_.written.order) {
            if (work_.tables[i] == 0) continue;
            form.pairs_by_slot |= writing_.slots[i] > 1;
            form.pairs_by_element |= shape_.written.unit[i] > 1;
        }
    }

private:
    // `extent` steps of `indices` each along the loop at `position`.
    constexpr device_loop steps_of(const tile_side& side, std::size_t position, index_t extent,
                                   index_t indices) const {
        const index_t stride = shape_.read.stride(position), local = local_[position] * indices;
        if (&side == &shape_.read)
            return to_device({extent, magnitude(stride) * indices, local}, 0,
                             edges_.read_step[position] * indices);
        return to_device({extent, stride < 0 ? -local : local, side.stride(position) * indices},
                         work_.tables[position] * indices, edges_.written_step[position] * indices);
    }

    constexpr void add_slots(const device_loop& start, const tile_side& side,
                             const shares& shared) {
        loops.push_back(start);
        for (const std::size_t i : side.order)
            for (index_t slots = 1; slots < shared.slots[i]; slots *= 2)
                loops.push_back(steps_of(side, i, 2, slots * shared.covered[i]));
        for (index_t slots = shared.all_slots; slots * side.pack < shape_.item_elements; slots *= 2)
            loops.push_back(to_device({2, 0, 0}, 0, edges::idle_step));
    }

    // Gives their end.
    constexpr std::size_t add_items(const tile_side& side, const shares& shared) {
        const std::size_t first = loops.size();
        for (const std::size_t i : side.order) {
            if (shared.covered[i] == 1) continue;
            const device_loop next = steps_of(side, i, shared.covered[i], 1);
            if (loops.size() == first || !merge(loops.back(), next)) loops.push_back(next);
        }
        return loops.size();
    }

    static constexpr bool merge(device_loop& inner, const device_loop& outer) {
        for (const auto stride :
             {&device_loop::src, &device_loop::dst, &device_loop::table, &device_loop::edge})
            if (outer.*stride != inner.*stride * inner.extent) return false;
        inner = to_device({index_t{inner.extent} * outer.extent, inner.src, inner.dst}, inner.table,
                          inner.edge);
        return true;
    }

    constexpr void add_tiles() {
        for (std::size_t i = 0; i < work_.loops.size(); ++i) {
            const index_t taken = shape_.taken(i);
            if (taken == work_.loops[i].extent) continue;
            loops.push_back(
                to_device({divide_up(work_.loops[i].extent, taken), shape_.read.stride(i) * taken,
                           shape_.written.stride(i) * taken},
                          work_.tables[i] * taken, edges_.last_step[i]));
        }
        const auto finest = [](const device_loop& level) {
            return std::min<index_t>(magnitude(static_cast<std::int32_t>(level.src)), level.dst);
        };
        std::ranges::sort(loops.begin() + written_end, loops.end(), {}, finest);
    }

    // Judged by two warps that fill local memory and up to eight that read it, each at another slot
    // and element.
    constexpr padding padding_for(index_t held) const {
        std::array<warp_access, 10> accesses;
        const index_t loaded = shape_.read.pack * shape_.read.size, stored = shape_.written.pack;
        for (const index_t slot : {0, 1}) {
            const index_t first = slot * reading_.elements * shape_.read.size;
            for (index_t at = first; at < std::min(first + warp * loaded, held); at += loaded)
                accesses[as_size(slot)].push_back(bits_of(at));
        }
        const index_t items = std::min(writing_.elements / stored, 8 * warp);
        for (index_t first = 0; first < items; first += warp) {
            const index_t number = first / warp, slot = number * 5 % writing_.all_slots;
            std::uint32_t start = loops[written_start_].src;
            for (std::size_t bit = 0; slot >> bit != 0; ++bit)
                start += bits_of(slot >> bit & 1) * loops[written_start_ + 1 + bit].src;
            for (index_t item = first; item < std::min(first + warp, items); ++item) {
                std::uint32_t at = start, rest = bits_of(item * stored + number % stored);
                for (std::size_t i = read_end; i < written_end; ++i)
                    at += take_digit(rest, loops[i]) * loops[i].src;
                if (at < held) accesses[as_size(2 + number)].push_back(at);
            }
        }
        return padding_search(accesses, std::max(shape_.read.size, bank_bytes)).best(held);
    }

    const tile& shape_;
    const piece& work_;
    shares reading_, writing_;
    edges edges_;
    loop_counts local_{};  // the strides in local memory
    std::size_t written_start_ = 0;
};

// The smallest tile with packs if that fits, or else without.
constexpr std::optional<tile> smallest_tile(const piece& work, const device_limits& limits) {
    for (const bool wants_packs : {true, false})
        if (const tile shape(work, limits, wants_packs); shape.fits() && description(shape).fits())
            return shape;
    return std::nullopt;
}

inline fit rate(const piece& work, const device_limits& limits) {
    if (work.has_scales && !limits.has_room_for_scales) return fit::cannot;
    const std::optional<tile> shape =
        work.writes_zeros ? std::nullopt : smallest_tile(work, limits);
    if (!shape) return fit::cannot;
    // From this length on, rows use whole memory transactions without a tile.
    constexpr index_t long_row = 64;
    const loop& inner = work.loops[0];
    const bool is_short = inner.extent * std::min(work.read_size(), work.written_size()) < long_row;
    const bool scatters = (inner.src != 0 && transposes(work.loops)) ||
                          (is_short && transposes(list_view<const loop>(work.loops).from(1)));
    const variant plain = rows::packs_of(work);
    const bool widens = (is_short || inner.src < 0) &&
                        shape->read.pack * shape->written.pack > plain.loaded * plain.stored;
    return limits.has_local_memory && (scatters || widens) ? fit::good : fit::poor;
}

// Only very many loops need a second try.
inline void prepare(launch& task, const device_limits& limits) {
    const std::optional<tile> smallest = smallest_tile(task.work, limits);
    for (index_t room = limits.local_bytes; smallest; room /= 2) {
        tile shape = *smallest;
        shape.grow_within(room);
        if (const description loops(shape); loops.fits()) return loops.give_to(task, limits);
    }
}

inline constexpr kernel entry{"packed", {pack_source, source}, made_for::gpus, rate, prepare};
inline constexpr kernel converting_entry{"convert_tiled", entry.sources, made_for::gpus, rate,
                                         prepare};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl::packed
