// Stitches each row of the destination together from runs, for pipelines whose pads and rolls would
// make very many nests. A run is moved for a batch of rows at once, so that short ones cost no more
// than their loads and stores.
#pragma once

#include <opslib/cpu/job_store.hpp>
#include <opslib/cpu/kernels/indexed.hpp>
#include <opslib/cpu/moves.hpp>
#include <opslib/cpu/stitch_cost.hpp>
#include <opslib/lower/conversions.hpp>
#include <opslib/lower/separable.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Rows, by their offsets.
struct row_batch {
    static constexpr index_t most = 64;

    const std::byte* src;
    std::byte* dst;
    lookahead ahead;
    index_t longest_unaligned;
    index_t count = 0;
    offsets rows[most];
};

// A run of a row, whose elements are as long as possible.
struct stitch : index_run {
    index_t size;               // of an element
    const std::byte* constant;  // as many copies as that takes, if the run has a `first_step`
    void (*move)(const stitch&, const row_batch&);
    // For a cell that reads the source. Its `constant` has the pads, and zeros where the source
    // goes.
    const cell_table* lookups = nullptr;
};

template <class V, class Mover, bool Constant>
void move_stitch(const stitch& given, const row_batch& batch) {
    const stitch run = given;
    const list_view<const offsets> rows(batch.rows, as_size(batch.count));
    const std::byte* const src = Constant ? run.constant : batch.src;
    std::byte* const dst = batch.dst;
    const auto source = [&](const offsets& row, index_t i) {
        return Constant ? src : src + (run.src_offset + i * run.src + row.src);
    };
    if constexpr (Mover::most == max_index) {
        const lookahead ahead{Constant ? 0 : batch.ahead.src, batch.ahead.dst};
        const bool aligns = run.size > batch.longest_unaligned;
        for (const offsets& row : rows)
            for (index_t i = 0; i < run.extent; ++i)
                copy_row_ahead<V>(dst + (run.dst_offset + i * run.dst + row.dst), source(row, i),
                                  run.size, ahead, aligns);
    } else if (run.extent > batch.count || run.extent > 16) {
        for (const offsets& row : rows) {
            std::byte* const to = dst + (run.dst_offset + row.dst);
            const std::byte* const from = source(row, 0);
            OPSLIB_NO_UNROLL
            for (index_t i = 0; i < run.extent; ++i)
                Mover::move(pinned(to + i * run.dst), from + i * run.src, run.size);
        }
    } else {
        for (index_t i = 0; i < run.extent; ++i) {
            const std::byte* const from = pinned(src, Constant ? 0 : run.src_offset + i * run.src);
            const std::byte* const to = pinned(dst, run.dst_offset + i * run.dst);
            const auto move = [&](const offsets& row) {
                Mover::move(const_cast<std::byte*>(to) + row.dst, Constant ? from : from + row.src,
                            run.size);
            };
            const offsets* row = rows.begin();
            const offsets* const fours_end = row + (batch.count & -4);
            const offsets* const end = rows.end();
            OPSLIB_NO_UNROLL
            for (; row != fours_end; row = pinned(row + 4))
                move(row[0]), move(row[1]), move(row[2]), move(row[3]);
            OPSLIB_NO_UNROLL
            for (; row != end; ++row) move(*row);
        }
    }
}

template <class V>
void look_up_stitch(const stitch& given, const row_batch& batch) {
    const stitch run = given;
    const std::byte* const src = pinned(batch.src, run.src_offset);
    std::byte* const dst = batch.dst + run.dst_offset;
    const index_t last = batch.count - 1;
    for (index_t first = 0; first <= last; first += cells_at_once) {
        const std::byte* from[cells_at_once];
        std::byte* to[cells_at_once];
        OPSLIB_UNROLL
        for (index_t i = 0; i < cells_at_once; ++i) {
            const offsets& row = batch.rows[std::min(first + i, last)];
            from[i] = pinned(src, row.src);
            to[i] = pinned(dst + row.dst);
        }
        move_cells<V>(*run.lookups, from, to, run.constant);
    }
}

struct stitch_notes {
    list_view<const stitch> row;
    list_view<const list_view<const index_run>> outer;  // the first turns fastest
    list_view<const stitch> fills;  // the row again for each constant, with that in every run
    const std::size_t* fill_at;     // the position there, for each `first_step`
    index_t parts;                  // of the row: a unit is one of them
    index_t batch;
};

class stitcher {
public:
    static void run(const job& task, const std::byte* src, std::byte* dst, index_t first,
                    index_t last) {
        const auto& plan = task.notes<stitch_notes>();
        stitcher state(plan, first / plan.parts);
        for (row_batch* const batch : {&state.moved_, &state.filled_}) {
            batch->src = src;
            batch->dst = dst;
            batch->ahead = {task.policy.short_rows.src, task.policy.short_rows.src};
            batch->longest_unaligned = task.policy.joining->longest_unaligned;
        }
        while (first < last) {
            const index_t part = first % plan.parts;
            const index_t rows = plan.parts == 1 ? last - first : 1;
            const index_t end = std::min(plan.parts, part + last - first);
            state.first_ = as_size(as_index(plan.row.size()) * part / plan.parts);
            state.end_ = as_size(as_index(plan.row.size()) * end / plan.parts);
            state.write(rows);
            first += rows * (end - part);
        }
    }

private:
    // A position in a group, with the sums of those outside it.
    struct cursor : offsets {
        const index_run* run;
        index_t index;
        std::size_t first_step;
    };

    stitcher(const stitch_notes& plan, index_t row) : plan_(plan) {
        for (std::size_t g = 0; g < plan.outer.size(); ++g) {
            index_t count = 0;
            for (const index_run& each : plan.outer[g]) count += each.extent;
            cursor& at = cursors_[g];
            at.run = plan.outer[g].data();
            for (at.index = row % count; at.index >= at.run->extent; ++at.run)
                at.index -= at.run->extent;
            row /= count;
        }
        cursors_[plan.outer.size()] = {};
        add_up(plan.outer.size());
    }

    OPSLIB_INLINE void add_up(std::size_t groups) {
        while (groups-- > 0) {
            cursor& at = cursors_[groups];
            const cursor& outside = cursors_[groups + 1];
            at.src = outside.src + at.run->src_offset + at.index * at.run->src;
            at.dst = outside.dst + at.run->dst_offset + at.index * at.run->dst;
            at.first_step = std::max(outside.first_step, at.run->first_step);
        }
    }

    // No further than the end of the run.
    OPSLIB_INLINE void advance(index_t rows) {
        std::size_t g = 0;
        for (; g < plan_.outer.size(); rows = 1) {
            cursor& at = cursors_[g];
            const list_view<const index_run> runs = plan_.outer[g++];
            if ((at.index += rows) < at.run->extent) break;
            at.index = 0;
            if (++at.run != runs.end()) break;
            at.run = runs.data();
        }
        add_up(g);
    }

    void write(index_t rows) {
        while (rows > 0) {
            const cursor& at = cursors_[0];
            if (at.first_step != 0 && at.first_step != filled_step_) {
                flush(filled_);
                filled_step_ = at.first_step;
            }
            row_batch& batch = at.first_step == 0 ? moved_ : filled_;
            const loop down = *at.run;
            const index_t taken =
                std::min({rows, down.extent - at.index, plan_.batch - batch.count});
            offsets next = at;
            OPSLIB_NO_UNROLL
            for (offsets& row : list_view(batch.rows + batch.count, as_size(taken))) {
                row = next;
                next.step(down, 1);
            }
            batch.count += taken;
            if (batch.count == plan_.batch) flush(batch);
            advance(taken);
            rows -= taken;
        }
        flush(moved_);
        flush(filled_);
    }

    void flush(row_batch& batch) const {
        if (batch.count == 0) return;
        const stitch* const row =
            &batch == &moved_ ? plan_.row.data() : plan_.fills.data() + plan_.fill_at[filled_step_];
        for (std::size_t i = first_; i < end_; ++i) row[i].move(row[i], batch);
        batch.count = 0;
    }

    const stitch_notes& plan_;
    cursor cursors_[max_loops + 1];
    // The stitches of the row that are written.
    std::size_t first_ = 0;
    std::size_t end_ = 0;
    row_batch moved_;
    row_batch filled_;
    std::size_t filled_step_ = 0;
};

template <class V>
class stitch_planner {
public:
    stitch_planner(const pipeline& whole, job_store& store)
        : whole_(whole), size_(whole.output_size), store_(store) {}

    OPSLIB_PLANNING void plan(const separable_map& map, job& task) {
        const std::size_t steps = whole_.steps.size() + 1;
        const std::size_t groups = std::max<std::size_t>(map.groups() - 1, 1);
        auto* const outer = store_.keep<list_view<const index_run>>(groups);
        std::size_t* const fill_at = store_.keep<std::size_t>(steps);
        patterns_ = store_.keep<const std::byte*>(steps);
        if (store_.failed()) return;
        std::fill_n(patterns_, steps, nullptr);
        std::fill_n(fill_at, steps, max_index);

        const list_view<const index_run> row = map.group(0);
        heap_list<stitch> stitches;
        stitches.reserve(2 * row.size());
        has_fills_ = std::any_of(row.end(), map.runs.end(),
                                 [](const index_run& run) { return run.first_step != 0; });
        const row_lookups lookups(whole_, row);
        const bool looks_up = V::has_lookup && stitched_row(whole_, map).looks_up &&
                              add_cells(lookups, 0, map, stitches);
        const auto add_runs = [&](std::size_t least_step) {
            for (const index_run& run : row)
                add(run, std::max(run.first_step, least_step), map, stitches);
        };
        if (!looks_up) add_runs(0);
        const std::size_t length = stitches.size();
        index_t rows = 1;
        const index_run one_row{{1, 0, 0}, 0, 0, 0};
        for (std::size_t g = 0; g < groups; ++g) {
            const auto runs = map.groups() == 1 ? list_view(&one_row, 1) : map.group(g + 1);
            outer[g] = store_.keep_copy(runs.data(), runs.size());
            index_t count = 0;
            for (const index_run& run : runs) {
                count += run.extent;
                if (run.first_step == 0 || fill_at[run.first_step] != max_index) continue;
                fill_at[run.first_step] = stitches.size() - length;
                if (looks_up)
                    add_cells(lookups, run.first_step, map, stitches);
                else
                    add_runs(run.first_step);
            }
            rows *= count;
        }
        if (stitches.failed()) store_.fail();
        const auto all = store_.keep_copy(stitches.data(), stitches.size());
        if (store_.failed()) return;

        const index_t row_bytes = whole_.count / rows * size_;
        const index_t parts = std::min(divide_up(row_bytes, 64 << 10), as_index(length));
        // Short stitches want many rows, and long ones the memory in its order.
        const index_t batch_bytes =
            looks_up || as_index(length) * cache_line > row_bytes ? 8192 : 2048;
        const index_t batch =
            round_up(std::clamp<index_t>(batch_bytes / row_bytes, 1, row_batch::most),
                     looks_up ? cells_at_once : 1);
        task.start_notes<stitch_notes>() = {all.first(length), {outer, groups}, all.from(length),
                                            fill_at,           parts,           batch};
        task.units = rows * parts;
        task.run = &stitcher::run;
    }

private:
    static constexpr index_t pattern_bytes = 512;

    // A long constant run is cut at a multiple of the pattern. So are the others where a constant
    // covers some rows, as those must have as many stitches.
    void add(const index_run& run, std::size_t first_step, const separable_map& map,
             heap_list<stitch>& stitches) {
        const std::byte* const constant = first_step == 0 ? nullptr : pattern(first_step);
        const index_t src = constant ? 0 : run.src;
        const bool adjoins = run.dst == size_;
        const bool is_cut = adjoins && (constant || has_fills_) && run.extent > in_pattern_;
        const index_t rest = is_cut ? run.extent % in_pattern_ : 0;
        const index_t body = run.extent - rest;
        const auto push = [&](index_t first, index_t count) {
            stitch* const made = stitches.append();
            if (!made) return;
            index_t joined = adjoins && src == size_ ? count : 1;
            if (adjoins && constant) joined = std::min(count, in_pattern_);
            *made = {{{count / joined, src * joined, run.dst * joined},
                      map.src_offset + run.src_offset + first * src,
                      map.dst_offset + run.dst_offset + first * run.dst,
                      first_step},
                     size_ * joined,
                     constant,
                     mover_of(size_ * joined, constant != nullptr)};
        };
        push(0, body);
        if (rest != 0) push(body, rest);
    }

    // In place of the runs. False, with no stitches left, if a cell has no table.
    OPSLIB_PLANNING bool add_cells(const row_lookups& row, std::size_t least_step,
                                   const separable_map& map, heap_list<stitch>& stitches) {
        const index_t cells = divide_up(row.bytes, row_lookups::most_cell_bytes);
        const index_t each = round_up(divide_up(row.bytes, cells), 2 * lane_bytes);
        for (index_t done = 0; done < row.bytes; done += each) {
            const index_t first = std::min(done, row.bytes - lane_bytes);
            const index_t count = std::min(each, row.bytes - first);
            std::byte* const fixed = store_.keep<std::byte>(as_size(count));
            cell_table* const table = least_step == 0 ? store_.keep<cell_table>() : nullptr;
            if (store_.failed() || (table && !row.make(first, count, *table))) {
                stitches.truncate(0);
                return false;
            }
            row.write_constants(first, count, least_step, fixed);
            const index_t to = map.dst_offset + map.group(0)[0].dst_offset + first;
            stitch made{{{1, 0, 0}, map.src_offset + row.lowest, to, 0},
                        count,
                        fixed,
                        mover_of(count, true),
                        table};
            if constexpr (V::has_lookup)
                if (table) made.move = &look_up_stitch<V>;
            stitches.push_back(made);
        }
        return true;
    }

    static decltype(stitch::move) mover_of(index_t size, bool is_constant) {
        return for_mover<void(const stitch&, const row_batch&), V, 1>(
            size, [&]<class Mover>(Mover) {
                return is_constant ? &move_stitch<V, Mover, true> : &move_stitch<V, Mover, false>;
            });
    }

    const std::byte* pattern(std::size_t first_step) {
        if (patterns_[first_step]) return patterns_[first_step];
        const index_t bytes = in_pattern_ * size_;
        std::byte* const copies = store_.keep<std::byte>(as_size(bytes));
        if (!copies) return nullptr;
        repeat_element(copies, bytes, constant_before(whole_, first_step), size_);
        return patterns_[first_step] = copies;
    }

    const pipeline& whole_;
    index_t size_;
    index_t in_pattern_ = std::max<index_t>(pattern_bytes / size_, 1);
    job_store& store_;
    bool has_fills_ = false;
    const std::byte** patterns_ = nullptr;  // for each `first_step`, once it is needed
};

template <class V>
struct stitch_kernel {
    static constexpr std::string_view name = "stitch";
    static constexpr cost planning = 0;

    OPSLIB_PLANNING static cost rate(const job& task) {
        const auto& given = *task.notes<request>().given;
        const pipeline& whole = given.origin;
        if (whole.pairs || whole.count == 0) return cannot;
        if (given.known_few_runs) return 0;
        const index_map map(whole);
        return map.is_complete() &&
                       has_few_runs(whole, {map, whole.output_size, separable_map::sample})
                   ? 0
                   : cannot;
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        const request asked = task.notes<request>();
        const pipeline& whole = asked.given->origin;
        const index_map map(whole);
        if (!map.is_complete()) return asked.store->fail();
        const separable_map runs(map, whole.output_size, 16 * few_runs_for(whole));
        if (runs.failed()) return asked.store->fail();
        if (runs.is_whole) return stitch_planner<V>(whole, *asked.store).plan(runs, task);
        // The sample misled.
        task.kernel_name = indexed_kernel::name;
        indexed_kernel::prepare(task);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
