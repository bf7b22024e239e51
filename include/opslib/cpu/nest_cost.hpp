// Rough estimates, in cycles, for one nest of a chain.
#pragma once

#include <opslib/cpu/chain_factors.hpp>
#include <opslib/cpu/convert/pass_selector.hpp>
#include <opslib/cpu/cost.hpp>
#include <opslib/cpu/primitives.hpp>
#include <opslib/lower/steps.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// For each element.
inline cost pass_cost(const pass_rule& rule) {
    namespace factor = chain_factors;
    if (works_on_bits(rule.kind)) return factor::cast;
    cost each = rule.kind == formula::cast         ? factor::cast
                : rule.kind == formula::quantize   ? factor::quantizing
                : rule.kind == formula::accumulate ? factor::accumulating
                                                   : factor::formula;
    if (is_integer(rule.to) && !is_integer(rule.work)) each += factor::to_integer;
    if (rule.to == dtype::bf16) each += factor::to_bfloat16;
    if (is_float8(rule.to)) each += factor::to_float8;
    if (needs_double(rule.work) && rule.work != dtype::i32) each *= factor::times_in_doubles;
    if (is_complex(rule.work)) each *= 2;
    for (const dtype end : {rule.from, rule.to})
        if (is_integer(end) && size_of(end) == 8 && !is_integer(rule.work))
            each += factor::long_integer;
    return each;
}

// What a pipeline takes its source through.
struct pass_summary {
    cost each = 0;
    pass only{};  // without code if there are several

    OPSLIB_PLANNING pass_summary(pass_list passes, const pipeline& whole) {
        if (!whole.pairs) return;
        const pass_selector selector(passes, whole);
        selector.select(0, whole.steps.size(), [&](const pass_rule& rule) {
            only = each == 0 ? *selector.find(rule.with_one_pair()) : pass{};
            each += pass_cost(rule);
        });
    }

    // As in fused_planner.hpp.
    bool repeats_planes(const table_nest& work) const {
        return only.planes && work.loops.size() > 1 && only_repeats(work.loops[0]) &&
               work.loops[0].dst == work.element && 8 % work.loops[0].extent == 0 &&
               work.loops[1].src != 0 && magnitude(work.loops[1].src) <= 4 &&
               work.loops[1].extent >= max_round;
    }
};

// How the elements of a nest lie.
struct nest_runs {
    index_t common = 1;  // elements in a row on both sides
    index_t written = 1;
    index_t written_once = 1;  // of those, before one is repeated
    index_t read_in_turn = 1;  // in a row, if the loops that only repeat are left out
    index_t read = 1;          // in a row in any order
    index_t reached = 1;       // with gaps of less than a line
    index_t reach;             // the bytes that those span
    index_t distinct = 1;      // elements that differ in their source or in a table
    index_t planes = 1;   // the steps of all but the two loops that follow a run of the destination
    index_t rereads = 1;  // how often it goes through a source that outgrows the core's caches
    cost src_bytes;       // in whole cache lines
    cost dst_bytes;

    OPSLIB_PLANNING nest_runs(const table_nest& work, index_t in_size) : reach(in_size) {
        loop by_source[max_loops];
        std::size_t strided = 0, outer = 0;
        index_t dst_reach = work.element, dst_runs = 1;
        for (const table_loop& level : work.loops) {
            if (level.dst != written * work.element && ++outer > 1) planes *= level.extent;
            if (level.dst == written * work.element) {
                if (common == written && level.src == common * in_size) common *= level.extent;
                if (written_once == written && !only_repeats(level)) written_once *= level.extent;
                written *= level.extent;
            }
            if (read_in_turn == distinct && level.src == distinct * in_size)
                read_in_turn *= level.extent;
            if (level.dst < dst_reach + cache_line)
                dst_reach += level.dst * (level.extent - 1);
            else
                dst_runs *= level.extent;
            if (level.src == 0 && distinct * in_size > 512 << 10) rereads *= level.extent;
            if (!only_repeats(level)) distinct *= level.extent;
            if (level.src != 0) by_source[strided++] = {level.extent, magnitude(level.src), 0};
        }
        dst_bytes = as_cost(dst_runs) * as_cost(dst_reach + cache_line - 16);
        sort_loops(by_source, by_source + strided, [](const loop& level) { return level.src; });
        index_t src_runs = 1;
        for (const loop& level : list_view(by_source, strided)) {
            if (level.src == read * in_size) read *= level.extent;
            if (level.src < reach + cache_line) {
                reach += level.src * (level.extent - 1);
                reached *= level.extent;
            } else {
                src_runs *= level.extent;
            }
        }
        src_bytes = as_cost(src_runs) * as_cost(reach + cache_line - 16);
    }
};

// As in nines.hpp.
inline bool makes_nines(const table_nest& work, const nest_runs& runs, index_t size) {
    if (work.loops.size() < 3 || work.loops[0].extent != 3 || work.loops[1].extent != 3 || size > 4)
        return false;
    const table_loop& pixels = work.loops[2];
    return runs.written * size >= 9 * lane_bytes && pixels.extent * size >= lane_bytes &&
           (pixels.src == size || (pixels.src == 2 * size && runs.common == 3));
}

// Of the instructions that move one element of `size` bytes.
inline cost moving_cost(const table_nest& work, const nest_runs& runs, index_t in_size,
                        index_t size) {
    namespace factor = chain_factors;
    const index_t item = runs.common * size;
    if (item >= lane_bytes)
        return (factor::long_item + factor::long_item_byte * as_cost(item)) / as_cost(runs.common);
    if (in_size == size && makes_nines(work, runs, size)) return factor::nines_byte * as_cost(size);
    const cost singly = factor::times_singly * moving_cost(item) / as_cost(runs.common);
    if (work.loops.empty() || runs.written * size < lane_bytes) return singly;
    const table_loop& finest =
        work.loops[runs.common == 1 ? 0 : std::min<std::size_t>(1, work.loops.size() - 1)];
    const bool is_near = magnitude(finest.src) <= 4 * runs.common * in_size;
    const bool has_gaps = !is_near && runs.read * size < lane_bytes;
    const index_t read = is_near    ? finest.extent * runs.common
                         : has_gaps ? runs.reached
                                    : runs.read;
    if (has_gaps && read * size < lane_bytes) return singly;
    const cost gaps = has_gaps ? as_cost(runs.reach) / as_cost(read * in_size) - 1 : 0;
    const cost byte = is_near ? factor::near_byte : factor::far_byte + factor::gap_byte * gaps;
    const cost short_runs = factor::short_write / as_cost(runs.written * size) +
                            factor::short_read / as_cost(read * size);
    return std::min(singly, as_cost(size) * byte * (1 + short_runs));
}

// For each element, of writing out a table's pairs.
inline cost listing_cost(const table_nest& work, std::size_t table) {
    index_t same = 1, before = 1;
    bool varies = false;
    for (const table_loop& level : work.loops) {
        if (before >= 2 * max_round) break;
        if (!only_repeats(level)) before *= level.extent;
        varies |= level.table[table] != 0;
        if (!varies) same = before;
    }
    if (!varies) return 0;
    const bool has_period = same == 1 || before <= 256;
    return chain_factors::listed_pair +
           (has_period ? 0 : chain_factors::run_of_pairs / as_cost(same));
}

inline bool converts(const pipeline& whole, const table_nest& work) {
    return !is_uniform(whole, work) && conversion_from(whole, work.first_step);
}

// Of the moves before and after the passes, where they cannot go along rows. As in chunking.hpp.
inline cost chunk_moving_cost(const pipeline& whole, const table_nest& work, const nest_runs& runs,
                              index_t converted) {
    namespace factor = chain_factors;
    const index_t in_size = whole.element_size, count = work.count();
    const bool has_copies = converted != count;
    const bool writes_rows = runs.written >= max_round && !has_copies;
    const bool reads_rows = runs.read >= max_round && !whole.accumulates();
    const bool turns_once = has_copies && runs.read_in_turn < max_round;
    const bool fetches =
        !reads_rows || (in_size <= whole.output_size && (writes_rows || turns_once));
    const index_t row = !fetches ? runs.read : writes_rows ? runs.written : count;
    cost sum = as_cost(converted) * factor::chunk_row / as_cost(row);
    nest_runs delivered = runs;
    if (fetches) {
        nest_runs fetched = runs;
        fetched.common = runs.read_in_turn;
        fetched.written = delivered.read = count;
        delivered.common = has_copies ? runs.written_once : runs.written;
        if (work.first_step == 0)
            sum += factor::times_fetched * as_cost(converted) *
                   moving_cost(work, fetched, in_size, in_size);
    }
    if (fetches && writes_rows) return sum;
    return sum + factor::times_delivered * (whole.accumulates() ? 2 : 1) * as_cost(count) *
                     moving_cost(work, delivered, in_size, whole.output_size);
}

inline cost instructions_for(const pipeline& whole, const pass_summary& passes,
                             const table_nest& work, const nest_runs& runs) {
    namespace factor = chain_factors;
    const index_t count = work.count();
    if (!converts(whole, work))
        return factor::moving_nest + factor::plane * as_cost(runs.planes) +
               as_cost(count) * moving_cost(work, runs, whole.element_size, whole.output_size);
    cost each = passes.each;
    for (std::size_t k = 0; k < max_tables; ++k) each += listing_cost(work, k);
    const index_t converted = work.first_step == 0 && !whole.accumulates() ? runs.distinct : count;
    const cost sum = factor::converting_nest + as_cost(converted) * each;
    if (passes.repeats_planes(work)) return sum + factor::repeated_byte * as_cost(work.bytes());
    if (runs.common < max_round) {
        const bool has_tiles = passes.only.tiles && converted == count && work.loops.size() > 1 &&
                               work.loops[0].extent >= max_round && runs.common == 1 &&
                               magnitude(work.loops[0].src) >= cache_line;
        return sum + (has_tiles ? factor::times_in_tiles : 1) *
                         chunk_moving_cost(whole, work, runs, converted);
    }
    return sum + as_cost(count) *
                     (factor::converted_element + factor::converted_row / as_cost(runs.common));
}

// What it adds to the price of a byte that the nest's kernel may be unable to stream it.
inline cost unstreamed_cost(const pipeline& whole, const pass_summary& passes,
                            const table_nest& work, const nest_runs& runs, bool turns) {
    namespace factor = chain_factors;
    const bool repeats = runs.distinct != work.count();
    cost sum = runs.written * work.element < 4 * cache_line ? factor::scattered_write : 0;
    if (passes.repeats_planes(work)) {
        sum += factor::plane_write;
    } else if (converts(whole, work)) {
        if (repeats && (turns || runs.written_once * work.element < least_streamed_run))
            sum += factor::copied_write;
        if (turns) sum += factor::turned_write;
        if (whole.accumulates()) sum += factor::accumulated_write;
    } else {
        const index_t item = runs.common * work.element;
        const bool is_short =
            item < cache_line || (item < 12 * cache_line && item % lane_bytes != 0);
        if (is_short && !turns) sum += factor::short_item_write;
        if (is_short && repeats) sum += factor::repeated_write;
    }
    return sum;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
