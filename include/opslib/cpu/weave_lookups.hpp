// Weaving rows of narrow parts by byte lookups. A cell is a few rows that fill some lanes.
#pragma once

#include <opslib/cpu/cost.hpp>
#include <opslib/cpu/moves.hpp>
#include <opslib/cpu/weave.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct weave_lookups {
    static constexpr index_t max_bytes = 128;  // of a cell
    static constexpr std::size_t max_loads = 48;
    static constexpr index_t cells_at_once = 8;

    struct load {
        std::byte picks[lane_bytes];
        index_t from;  // from the nest's part of the cell's first row
        std::size_t nest;
    };
    struct target {
        index_t to;
        std::size_t loads_end;
    };

    index_t rows = 0;        // of a cell
    index_t spare_rows = 0;  // after a cell, into which its loads may reach
    std::size_t lane_count = 0;
    std::size_t load_count = 0;
    target lanes[max_bytes / lane_bytes];
    load loads[max_loads];
};

// As a constant border is.
inline bool is_same_in_all_rows(const row_form& part) {
    for (const loop& level : part.rows)
        if (level.src != 0) return false;
    return true;
}

// Whether the sources of two nests are the same distance apart in every row.
inline bool steps_alike(const weave& work, std::size_t a, std::size_t b) {
    const row_form first(work.nests[a], work.side), second(work.nests[b], work.side);
    for (std::size_t i = 0; i < first.rows.size(); ++i)
        if (first.rows[i].src != second.rows[i].src) return false;
    return a == b || work.has_one_source;
}

class weave_lookups_maker {
public:
    weave_lookups_maker(const weave& work, weave_lookups& table) : work_(work), table_(table) {}

    // False if lookups would not pay.
    OPSLIB_PLANNING bool make() {
        const index_t row = work_.row_bytes;
        const list_view<const loop> outer = part(0).rows;
        if (work_.side != shared_side::destination || row > weave_lookups::max_bytes ||
            outer[0].dst != row || count_of(outer) * row < 2048)
            return false;
        // The last lane overlaps the one before, but not by much.
        table_.rows = divide_up(lane_bytes, row);
        while (5 * table_.rows * row < 4 * round_up(table_.rows * row, lane_bytes)) ++table_.rows;
        if (outer[0].extent < 2 * table_.rows * weave_lookups::cells_at_once || !find_runs())
            return false;
        const index_t bytes = table_.rows * row;
        for (index_t done = 0; done < bytes; done += lane_bytes)
            if (!add_lane(std::min(done, bytes - lane_bytes))) return false;
        const cost looking_up = as_cost(as_index(2 * table_.lane_count + table_.load_count)) / 2;
        return looking_up < as_cost(table_.rows) * moving_;
    }

private:
    static constexpr std::uint8_t fixed = 0xff;

    // Bytes of a row's source without a wide gap, counted from a nest's first.
    struct run {
        std::size_t nest;
        index_t low;
        index_t high;
    };

    row_form part(std::size_t i) const { return {work_.nests[i], shared_side::destination}; }

    // Notes where some bytes of the first row come from.
    void add_element(std::size_t nest, index_t from, index_t to) {
        const index_t size = work_.nests[nest].element;
        std::size_t k = 0;
        for (; k < runs_.size(); ++k) {
            const index_t here =
                from + work_.nests[nest].src_offset - work_.nests[runs_[k].nest].src_offset;
            if (steps_alike(work_, nest, runs_[k].nest) && here < runs_[k].high + cache_line &&
                here + size > runs_[k].low - cache_line) {
                from = here;
                break;
            }
        }
        if (k == runs_.size()) runs_.push_back({nest, from, from});
        runs_[k].low = std::min(runs_[k].low, from);
        runs_[k].high = std::max(runs_[k].high, from + size);
        for (index_t i = 0; i < size; ++i) {
            run_of_[to + i] = static_cast<std::uint8_t>(k);
            source_of_[to + i] = from + i;
        }
    }

    // Then widens each run to all that a cell may load.
    bool find_runs() {
        std::memset(run_of_, fixed, sizeof run_of_);
        for (std::size_t i = 0; i < work_.size; ++i) {
            const row_form form = part(i);
            const index_t size = work_.nests[i].element;
            const index_t to = work_.nests[i].dst_offset - work_.nests[0].dst_offset;
            moving_ += as_cost(form.within.extent) * (size <= 4 && size != 3 ? 1.2 : 3);
            for (index_t column = 0; column < form.within.extent && !is_same_in_all_rows(form);
                 ++column) {
                if (runs_.size() == weave_lookups::max_loads) return false;
                add_element(i, column * form.within.src, to + column * size);
            }
        }
        for (run& each : runs_) {
            const index_t step = part(each.nest).rows[0].src;
            const index_t span = each.high - each.low;
            if (step == 0 || magnitude(step) >= span + cache_line) return false;
            const index_t steps =
                std::max(table_.rows - 1,
                         divide_up(std::max<index_t>(lane_bytes - span, 0), magnitude(step)));
            (step < 0 ? each.low : each.high) += steps * step;
            table_.spare_rows = std::max(table_.spare_rows, steps + 1 - table_.rows);
        }
        return true;
    }

    // Each load starts at the lowest byte that is still wanted, or as near as its run allows.
    bool add_lane(index_t to) {
        std::uint8_t run_at[lane_bytes];
        index_t source_at[lane_bytes];
        for (index_t i = 0; i < lane_bytes; ++i) {
            const index_t row = (to + i) / work_.row_bytes, place = (to + i) % work_.row_bytes;
            run_at[i] = run_of_[place];
            if (run_at[i] != fixed)
                source_at[i] = source_of_[place] + row * part(runs_[run_at[i]].nest).rows[0].src;
        }
        for (const std::uint8_t& wanted : run_at) {
            while (wanted != fixed) {
                if (table_.load_count == weave_lookups::max_loads) return false;
                const std::uint8_t k = wanted;
                weave_lookups::load next{{}, runs_[k].high - lane_bytes, runs_[k].nest};
                for (index_t i = 0; i < lane_bytes; ++i)
                    if (run_at[i] == k) next.from = std::min(next.from, source_at[i]);
                for (index_t i = 0; i < lane_bytes; ++i) {
                    const bool has_it = run_at[i] == k && source_at[i] < next.from + lane_bytes;
                    next.picks[i] =
                        static_cast<std::byte>(has_it ? source_at[i] - next.from : 0x80);
                    if (has_it) run_at[i] = fixed;
                }
                table_.loads[table_.load_count++] = next;
            }
        }
        table_.lanes[table_.lane_count++] = {to, table_.load_count};
        return true;
    }

    const weave& work_;
    weave_lookups& table_;
    cost moving_ = 0;  // of a row, element by element
    inline_list<run, weave_lookups::max_loads> runs_;
    // For each byte of a row.
    std::uint8_t run_of_[weave_lookups::max_bytes];
    index_t source_of_[weave_lookups::max_bytes];
};

// Writes `cells_at_once` cells from `row` on. `parts` have each nest's `src` and its step `down`,
// and `fixed` is a cell with only the bytes that all rows share.
template <class V, class Part>
OPSLIB_INLINE void look_up_cells(const weave_lookups& table, const Part* parts, index_t row,
                                 const std::byte* fixed, std::byte* dst, index_t cell_bytes) {
    constexpr index_t lanes = V::width / lane_bytes;
    constexpr index_t vectors = weave_lookups::cells_at_once / lanes;
    const index_t rows = table.rows;
    const weave_lookups::load* next = table.loads;
    for (const auto [to, loads_end] : list_view(table.lanes, table.lane_count)) {
        typename V::vector bytes[vectors];
        OPSLIB_UNROLL
        for (auto& each : bytes) each = V::broadcast(fixed + to);
        OPSLIB_NO_UNROLL
        for (; next != table.loads + loads_end; ++next) {
            const Part& part = parts[next->nest];
            const index_t step = rows * part.down.src;
            const std::byte* from = part.src + (row * part.down.src + next->from);
            const typename V::vector picks = V::broadcast(next->picks);
            OPSLIB_UNROLL
            for (auto& each : bytes) {
                each |= V::lookup(load_lanes<V>(from, step), picks);
                from = pinned(from, lanes * step);
            }
        }
        std::byte* place = dst + to;
        OPSLIB_UNROLL
        for (index_t n = 0; n < vectors * lanes; ++n) {
            V::narrow::store(place, lane_of(bytes[n / lanes], n % lanes));
            place = const_cast<std::byte*>(pinned(place, cell_bytes));
        }
    }
}

}  // namespace opslib::detail::inline OPSLIB_ISA
