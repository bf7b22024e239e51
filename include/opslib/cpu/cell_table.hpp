// The byte lookups that make each lane of a cell from lanes of its source. Every lane lies within a
// run, so nothing outside the cell is touched.
#pragma once

#include <opslib/cpu/cell.hpp>
#include <opslib/cpu/moves.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Appends copies of a list, each a `stride` on from the last, until there are `times`.
template <class Offset>
OPSLIB_PLANNING void repeat_offsets(Offset* offsets, index_t count, index_t times, index_t stride) {
    for (index_t i = count; i < count * times; ++i)
        offsets[i] = static_cast<Offset>(offsets[i - count] + stride);
}

// Lanes come in pairs, which have as many loads each.
struct cell_table {
    static constexpr index_t max_lanes = 32;
    static constexpr index_t max_loads = 384;
    static constexpr std::uint8_t zero = 0xff;

    struct pair {
        // For each byte: which load has it, times 16, and its place there.
        std::uint8_t picks[2][lane_bytes];
        std::int32_t to[2];
        std::int32_t loads;
    };

    index_t pair_count;
    index_t load_count;
    pair pairs[max_lanes / 2];
    std::int32_t from[max_loads];  // for the two lanes in turn
};

// Where the bytes of a cell's first run come from, and how its other runs differ.
class cell_table_maker {
public:
    static constexpr index_t lanes_of(const cell& shape) {
        return shape.runs * divide_up(shape.written, lane_bytes);
    }

    // The place of a byte that is to be zero. It stays negative when offsets in a cell are added.
    static constexpr std::int32_t blank = -(1 << 30);

    // For one run of a lane or more, given the place of each byte among `read` of the source.
    OPSLIB_PLANNING cell_table_maker(list_view<const std::int32_t> places, index_t read)
        : written_(as_index(places.size())), read_(read), runs_(1), lowest_(0) {
        run_src_[0] = run_dst_[0] = run_place_[0] = 0;
        std::copy(places.begin(), places.end(), source_);
        std::copy(places.begin(), places.end(), place_);
    }

    // The cell is valid, and has no more lanes than a table.
    OPSLIB_PLANNING cell_table_maker(const nest& work, const cell& shape)
        : written_(shape.written), read_(shape.read), runs_(shape.runs), lowest_(0) {
        for (std::size_t i = 0; i < work.loops.size(); ++i)
            if (shape.within_read(i))
                lowest_ += std::min<index_t>(work.loops[i].src, 0) * (shape.taken(i) - 1);
        source_[0] = run_src_[0] = run_dst_[0] = run_place_[0] = 0;
        place_[0] = static_cast<std::int32_t>(-lowest_);
        repeat_offsets(source_, 1, work.element, 1);
        repeat_offsets(place_, 1, work.element, 1);
        index_t count = work.element;
        for (std::size_t i = 0;; count *= shape.taken(i++)) {
            if (count == work.run)
                for (; count < work.run + work.padding; ++count)
                    source_[count] = place_[count] = blank;
            if (i == shape.written_loops) break;
            repeat_offsets(source_, count, shape.taken(i), work.loops[i].src);
            repeat_offsets(place_, count, shape.taken(i),
                           shape.within_read(i) ? work.loops[i].src : 0);
        }
        count = 1;
        for (std::size_t i = shape.written_loops; i < work.loops.size();
             count *= shape.taken(i++)) {
            repeat_offsets(run_src_, count, shape.taken(i), work.loops[i].src);
            repeat_offsets(run_dst_, count, shape.taken(i), work.loops[i].dst);
            repeat_offsets(run_place_, count, shape.taken(i),
                           shape.within_read(i) ? work.loops[i].src : 0);
        }
    }

    // False if the loads do not fit.
    OPSLIB_PLANNING bool make(cell_table& table) const {
        table.pair_count = table.load_count = 0;
        sorted_lane lanes[cell_table::max_lanes];
        const index_t count = divide_up(written_, lane_bytes);
        for (index_t i = 0; i < count; ++i)
            sort_lane(std::min(i * lane_bytes, written_ - lane_bytes), lanes[i]);
        const index_t all = count * runs_;
        const auto nth = [&](index_t n) { return lane_of_run{&lanes[n % count], n / count}; };
        for (index_t n = 0; n < all; n += 2)
            if (!add_pair(nth(n), nth(std::min(n + 1, all - 1)), table)) return false;
        return true;
    }

private:
    // The bytes of a lane that are not blank, in the order of the source.
    struct sorted_lane {
        index_t at;
        index_t count;
        std::uint8_t bytes[lane_bytes];
    };
    struct lane_of_run {
        const sorted_lane* part;
        index_t run;
    };

    OPSLIB_PLANNING void sort_lane(index_t at, sorted_lane& sorted) const {
        sorted.at = at;
        sorted.count = 0;
        for (std::uint8_t byte = 0; byte < lane_bytes; ++byte)
            if (place_[at + byte] >= 0) sorted.bytes[sorted.count++] = byte;
        sort_loops(sorted.bytes, sorted.bytes + sorted.count,
                   [&](std::uint8_t byte) { return source_[at + byte]; });
    }

    // Each load starts at the lowest byte that is still wanted, or as near as its run allows.
    OPSLIB_PLANNING index_t cover(lane_of_run made, std::uint8_t* picks, std::int32_t* from) const {
        const auto [part, run] = made;
        std::memset(picks, cell_table::zero, lane_bytes);
        from[0] = static_cast<std::int32_t>(lowest_);
        index_t loads = 0;
        index_t start = 0;
        for (const std::uint8_t byte : list_view(part->bytes, as_size(part->count))) {
            const index_t source = index_t{source_[part->at + byte]} + run_src_[run];
            if (loads == 0 || source >= start + lane_bytes) {
                const index_t left = read_ - place_[part->at + byte] - run_place_[run];
                start = source + std::min<index_t>(left - lane_bytes, 0);
                from[loads++] = static_cast<std::int32_t>(start);
            }
            picks[byte] = static_cast<std::uint8_t>((loads - 1) * lane_bytes + source - start);
        }
        return std::max<index_t>(loads, 1);
    }

    OPSLIB_PLANNING bool add_pair(lane_of_run low, lane_of_run high, cell_table& table) const {
        cell_table::pair& added = table.pairs[table.pair_count++];
        std::int32_t from[2][lane_bytes];
        const index_t loads[] = {cover(low, added.picks[0], from[0]),
                                 cover(high, added.picks[1], from[1])};
        const index_t most = std::max(loads[0], loads[1]);
        // A sixteenth load would take blank bytes for its own.
        const bool has_blanks = std::min(low.part->count, high.part->count) < lane_bytes;
        if (table.load_count + 2 * most > cell_table::max_loads ||
            (has_blanks && most == lane_bytes))
            return false;
        added.loads = static_cast<std::int32_t>(most);
        added.to[0] = static_cast<std::int32_t>(run_dst_[low.run] + low.part->at);
        added.to[1] = static_cast<std::int32_t>(run_dst_[high.run] + high.part->at);
        for (index_t i = 0; i < 2 * most; ++i)
            table.from[table.load_count++] = from[i % 2][std::min(i / 2, loads[i % 2] - 1)];
        return true;
    }

    // As in a `cell`.
    index_t written_;
    index_t read_;
    index_t runs_;
    index_t lowest_;  // the start of the first run of the source
    // For each byte of the first run: its source, and the place of that within a run of the source.
    std::int32_t source_[cell_table::max_lanes * lane_bytes];
    std::int32_t place_[cell_table::max_lanes * lane_bytes];
    std::int32_t run_src_[cell_table::max_lanes];
    std::int32_t run_dst_[cell_table::max_lanes];
    std::int32_t run_place_[cell_table::max_lanes];
};

// Moves four cells at once, which share the reading of the table.
inline constexpr index_t cells_at_once = 4;

// `fixed`, unless it is `nullptr`, is a cell of one run that has the blank bytes and zeros.
template <class V, class Fixed = std::nullptr_t>
OPSLIB_INLINE void move_cells(const cell_table& table, const std::byte* const (&src)[cells_at_once],
                              std::byte* const (&dst)[cells_at_once], Fixed fixed = nullptr) {
    constexpr index_t lanes = V::width / lane_bytes;
    const std::int32_t* loads = table.from;
    for (const cell_table::pair& made : list_view(table.pairs, as_size(table.pair_count))) {
        const std::int32_t* const end = loads + 2 * made.loads;
        OPSLIB_NO_UNROLL
        for (index_t half = 0; half < 2; half += lanes) {
            auto picks = V::load(reinterpret_cast<const std::byte*>(made.picks[half]));
            const std::int32_t* from = loads + half;
            const auto look_up = [&](index_t i, typename V::vector positions) {
                lane read[lanes];
                OPSLIB_UNROLL
                for (index_t k = 0; k < lanes; ++k) read[k] = V::narrow::load(src[i] + from[k]);
                return V::lookup(V::join(read), positions);
            };
            typename V::vector bytes[cells_at_once];
            OPSLIB_UNROLL
            for (index_t i = 0; i < cells_at_once; ++i) bytes[i] = look_up(i, V::confine(picks));
            OPSLIB_NO_UNROLL
            for (from += 2; from < end; from += 2) {
                picks -= lane_bytes;
                OPSLIB_UNROLL
                for (index_t i = 0; i < cells_at_once; ++i)
                    bytes[i] |= look_up(i, V::confine(picks));
            }
            index_t to[lanes];
            OPSLIB_UNROLL
            for (index_t k = 0; k < lanes; ++k) to[k] = made.to[half + k];
            if constexpr (std::is_pointer_v<Fixed>) {
                const auto others = load_lanes<V>(fixed + to[0], to[lanes - 1] - to[0]);
                OPSLIB_UNROLL
                for (auto& each : bytes) each |= others;
            }
            OPSLIB_UNROLL
            for (index_t n = 0; n < cells_at_once * lanes; ++n)
                V::narrow::store(dst[n / lanes] + to[n % lanes],
                                 lane_of(bytes[n / lanes], n % lanes));
        }
        loads = end;
    }
}

}  // namespace opslib::detail::inline OPSLIB_ISA
