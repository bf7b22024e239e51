// Small elements on short axes that tiles do not fit. The nest is cut into cells, and a table of
// byte lookups says how to make each lane of a cell from the lanes of its source.
#pragma once

#include <bit>

#include <opslib/cpu/moves.hpp>
#include <opslib/plan/cell.hpp>
#include <opslib/plan/odometer.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The nest's loops are the cell's, in the order of the destination, then those from cell to cell.
struct cell_notes {
    static constexpr index_t max_bytes = 1536;
    static constexpr index_t max_lookups = 1024;

    // Where a cell does not divide a loop, one more cell overlaps the loop's last.
    struct ragged_loop {
        std::size_t position;
        index_t src;
        index_t dst;
    };

    std::size_t cell_loops;
    std::uint64_t read_loops;  // a bit for each that steps within a run of the source
    index_t written;
    index_t read;
    index_t ahead;
    std::size_t ragged_count;
    ragged_loop ragged[2];
};

// The lookups of one cell. Every lane lies within a run, so nothing outside the cell is touched.
class cell_table {
public:
    OPSLIB_PLANNING explicit cell_table(const job& task) {
        const auto& notes = task.notes<cell_notes>();
        const auto loops = std::span(task.work.loops).first(notes.cell_loops);
        index_t count = task.work.element;
        index_t lowest = 0;
        for (std::size_t i = 0; i < loops.size(); ++i)
            if (notes.read_loops >> i & 1U)
                lowest += std::min<index_t>(loops[i].src, 0) * (loops[i].extent - 1);
        // For each byte: where its run of the source starts, and its place in that run.
        index_t run_of[cell_notes::max_bytes];
        std::int16_t place_of[cell_notes::max_bytes];
        for (index_t byte = 0; byte < count; ++byte) {
            run_of[byte] = lowest;
            place_of[byte] = static_cast<std::int16_t>(byte - lowest);
        }
        std::size_t written_loops = 0;
        for (std::size_t i = 0; i < loops.size(); count *= loops[i++].extent) {
            const bool within = notes.read_loops >> i & 1U;
            if (count < notes.written) written_loops = i + 1;
            OPSLIB_NO_UNROLL
            for (index_t byte = count; byte < count * loops[i].extent; ++byte) {
                *pinned(run_of + byte) = run_of[byte - count] + (within ? 0 : loops[i].src);
                place_of[byte] =
                    static_cast<std::int16_t>(place_of[byte - count] + (within ? loops[i].src : 0));
            }
        }
        odometer run(loops.subspan(written_loops));
        for (index_t first = 0; first < count; first += notes.written, run.advance()) {
            for (index_t next = 0; next < notes.written; next += lane_bytes) {
                const index_t at = std::min(next, notes.written - lane_bytes);
                add_lane(run_of + first + at, place_of + first + at, notes.read, run.dst + at);
            }
        }
    }

    // Moves as many cells at once as there are pointers.
    template <class V, std::size_t Cells>
    OPSLIB_NOINLINE void move(const std::byte* const (&sources)[Cells],
                              std::byte* const (&destinations)[Cells], index_t ahead) const {
        constexpr std::size_t lanes = V::width / lane_bytes;
        const std::byte* src[Cells];
        OPSLIB_UNROLL
        for (std::size_t i = 0; i < Cells; ++i) src[i] = sources[i];
        const index_t* from = from_;
        const std::byte* positions = positions_[0];
        for (const made_lane& made : std::span(lanes_, lane_count_)) {
            typename V::vector bytes[Cells / lanes] = {};
            prefetch(address_of(src[Cells - 1], *from + ahead));
            OPSLIB_NO_UNROLL
            for (const index_t* const end = from_ + made.end; from != end;
                 ++from, positions += lane_bytes) {
                const auto wanted = V::broadcast(positions);
                OPSLIB_UNROLL
                for (std::size_t k = 0; k < Cells / lanes; ++k) {
                    lane read[lanes];
                    OPSLIB_UNROLL
                    for (std::size_t i = 0; i < lanes; ++i)
                        read[i] = V::narrow::load(src[k * lanes + i] + *from);
                    bytes[k] |= V::lookup(V::join(read), wanted);
                }
            }
            const index_t to = made.to;
            OPSLIB_UNROLL
            for (std::size_t i = 0; i < Cells; ++i)
                V::narrow::store(destinations[i] + to,
                                 lane_of(bytes[i / lanes], as_index(i % lanes)));
        }
    }

private:
    struct made_lane {
        index_t to;
        index_t end;  // of its lookups
    };

    OPSLIB_NOINLINE void add_lane(const index_t* run_of, const std::int16_t* place_of,
                                  index_t run_bytes, index_t to) {
        for (std::uint32_t wanted = (1U << lane_bytes) - 1; wanted != 0; ++lookup_count_) {
            const index_t run = run_of[std::countr_zero(wanted)];
            std::uint32_t same_run = 0;
            index_t start = run_bytes - lane_bytes;
            for (std::uint32_t left = wanted; left != 0; left &= left - 1) {
                const int i = std::countr_zero(left);
                if (run_of[i] != run) continue;
                same_run |= 1U << i;
                start = std::min<index_t>(start, place_of[i]);
            }
            from_[lookup_count_] = run + start;
            std::memset(positions_[lookup_count_], 0x80, lane_bytes);
            for (; same_run != 0; same_run &= same_run - 1) {
                const int i = std::countr_zero(same_run);
                if (place_of[i] - start >= lane_bytes) continue;
                positions_[lookup_count_][i] = static_cast<std::byte>(place_of[i] - start);
                wanted &= ~(1U << i);
            }
        }
        lanes_[lane_count_++] = {to, lookup_count_};
    }

    std::size_t lane_count_ = 0;
    index_t lookup_count_ = 0;
    made_lane lanes_[2 * cell_notes::max_bytes / lane_bytes];
    index_t from_[cell_notes::max_lookups];
    alignas(lane_bytes) std::byte positions_[cell_notes::max_lookups][lane_bytes];
};

template <class V>
OPSLIB_PLANNING void run_cells(const job& task, const std::byte* src, std::byte* dst, index_t first,
                               index_t last) {
    constexpr std::size_t at_once = 4;
    const auto& notes = task.notes<cell_notes>();
    const cell_table table(task);
    const std::byte* from[at_once];
    std::byte* to[at_once];
    std::size_t waiting = 0;
    odometer at(std::span(task.work.loops).subspan(notes.cell_loops), first);
    for (index_t unit = first; unit < last; ++unit, at.advance()) {
        unsigned ends = 0;
        for (std::size_t i = 0; i < notes.ragged_count; ++i)
            ends |= at.is_last(notes.ragged[i].position) ? 1U << i : 0;
        // The cell itself, and one for each combination of the ragged loops that end here.
        for (unsigned shifts = 0; shifts <= ends; ++shifts) {
            if ((shifts & ~ends) != 0) continue;
            from[waiting] = src + at.src + (shifts & 1U ? notes.ragged[0].src : 0) +
                            (shifts & 2U ? notes.ragged[1].src : 0);
            to[waiting] = dst + at.dst + (shifts & 1U ? notes.ragged[0].dst : 0) +
                          (shifts & 2U ? notes.ragged[1].dst : 0);
            waiting = (waiting + 1) % at_once;
            if (waiting == 0) table.move<V>(from, to, notes.ahead);
        }
    }
    if (waiting == 0) return;
    for (; waiting < at_once; ++waiting) from[waiting] = from[0], to[waiting] = to[0];
    table.move<V>(from, to, 0);
}

template <class V, index_t Granule>
struct cells_kernel {
    static constexpr std::string_view name = "cells";
    // Larger elements move as fast one by one.
    static constexpr bool exists = V::has_lookup && Granule < 8;

    // The largest cell that fits the table, and whose table is quickly made beside the work.
    OPSLIB_PLANNING static cell choose(const nest& work) {
        const index_t most_lookups =
            std::min(divide_up(lane_bytes - 1, work.element) + 1, lane_bytes) *
            (work.element > 1 ? 2 : 1);
        const index_t affordable = std::min(work.bytes() / 64, cell_notes::max_bytes);
        constexpr index_t runs[][2] = {{256, 64}, {128, 64}, {64, 64},
                                       {64, 32},  {48, 16},  {32, 16}};
        for (const auto& [written, read] : runs) {
            const cell larger(work, written, read, lane_bytes);
            if (larger.valid && larger.bytes() <= affordable && fits(larger, most_lookups))
                return larger;
        }
        cell least(work, lane_bytes, lane_bytes, lane_bytes);
        least.valid =
            least.valid && least.bytes() <= cell_notes::max_bytes && fits(least, most_lookups);
        return least;
    }

    OPSLIB_PLANNING static bool fits(const cell& box, index_t lookups_per_lane) {
        const index_t lanes = box.bytes() / box.written * divide_up(box.written, lane_bytes);
        return lanes * std::min(lookups_per_lane, lane_bytes) <= cell_notes::max_lookups &&
               box.read < 0x7fff;
    }

    OPSLIB_PLANNING static fit rate(const job& task) {
        const nest& work = task.work;
        if (!exists || !only_moves(work) || work.element >= 8 || !choose(work).valid)
            return fit::cannot;
        return work.count() >= 4096 ? fit::good : fit::poor;
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        if constexpr (exists) {
            const cell box = choose(task.work);
            auto& notes = task.start_notes<cell_notes>();
            notes = {0, 0, box.written, box.read, 0, 0, {}};
            loop_list inner;
            loop_list outer;
            for (std::size_t i = 0; i < task.work.loops.size(); ++i) {
                const auto [extent, src, dst] = task.work.loops[i];
                const index_t taken = box.taken(i);
                if (taken > 1 && box.within_read(i))
                    notes.read_loops |= std::uint64_t{1} << inner.size();
                if (taken > 1) inner.push_back({taken, src, dst});
                if (taken < extent) outer.push_back({extent / taken, taken * src, taken * dst});
                // Until the loops are sorted, a ragged one is known by its stride.
                if (const index_t rest = extent % taken; rest != 0)
                    notes.ragged[notes.ragged_count++] = {as_size(taken * dst), rest * src,
                                                          rest * dst};
            }
            sort_by_locality(outer.begin(), outer.end());
            for (auto& ragged : std::span(notes.ragged, notes.ragged_count)) {
                const index_t stride = as_index(ragged.position);
                for (ragged.position = 0; outer[ragged.position].dst != stride;) ++ragged.position;
            }
            if (!outer.empty()) notes.ahead = 4 * outer[0].src;
            notes.cell_loops = inner.size();
            task.read_run = box.read;
            task.write_run = box.written;
            task.units = count_of(outer);
            task.run = &run_cells<V>;
            task.work.loops = inner;
            for (const loop& level : outer) task.work.loops.push_back(level);
        }
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
