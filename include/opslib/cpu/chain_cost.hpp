// Rough estimates, in cycles, of one pass over a pipeline: by nests, and by `stitch`. They ask no
// kernel, as a chain may be estimated in many ways before it is planned in one.
#pragma once

#include <opslib/cpu/chain_factors.hpp>
#include <opslib/cpu/convert/pass.hpp>
#include <opslib/cpu/weave_lookups.hpp>
#include <opslib/lower/separable.hpp>
#include <opslib/lower/steps.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct pass_prices {
    // The cycles for a byte of each tensor.
    cost src;
    cost dst;
    cost slowness;  // of instructions
    bool streams;   // the destination, where a kernel can
    bool is_whole;  // and not in pieces, whose bytes stay in the cache from one nest to the next

    cost overlapped(cost instructions, cost traffic) const {
        instructions *= slowness;
        return std::max(instructions, traffic) +
               chain_factors::unhidden * std::min(instructions, traffic);
    }
};

// For each element, of the conversions from a step on.
inline cost converting_cost(const pipeline& whole, std::size_t first_step) {
    namespace factor = chain_factors;
    cost sum = 0;
    for (std::size_t i = first_step; i < whole.steps.size(); ++i) {
        if (whole.steps[i].kind != step_kind::convert) continue;
        const conversion& rule = whole.steps[i].rule;
        const cost own = rule.kind == formula::cast       ? factor::cast
                         : rule.kind == formula::quantize ? factor::quantizing
                                                          : factor::formula;
        sum += own * (works_in_double(rule) ? factor::times_in_doubles : 1) *
               (is_complex(rule.from) ? 2 : 1);
        for (const dtype end : {rule.from, rule.to})
            if (is_integer(end) && size_of(end) == 8) sum += factor::long_integer;
    }
    return sum;
}

// How the elements of a nest lie.
struct nest_runs {
    index_t common = 1;  // elements in a row on both sides
    index_t written = 1;
    index_t read = 1;      // in a row in any order
    index_t reached = 1;   // with gaps of less than a line
    index_t reach;         // the bytes that those span
    index_t distinct = 1;  // elements that differ in their source or in a table
    index_t rereads = 1;   // how often it goes through a source that outgrows the core's caches
    cost src_bytes;        // in whole cache lines
    cost dst_bytes;

    OPSLIB_PLANNING nest_runs(const table_nest& work, index_t in_size) : reach(in_size) {
        loop by_source[max_loops];
        std::size_t strided = 0;
        index_t dst_reach = work.element, dst_runs = 1;
        for (const table_loop& level : work.loops) {
            if (level.dst == written * work.element) {
                if (common == written && level.src == common * in_size) common *= level.extent;
                written *= level.extent;
            }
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

// Of the instructions that move one element of `size` bytes.
inline cost moving_cost(const table_nest& work, const nest_runs& runs, index_t in_size,
                        index_t size) {
    namespace factor = chain_factors;
    const index_t item = runs.common * size;
    if (item >= lane_bytes)
        return (factor::long_item + factor::long_item_byte * as_cost(item)) / as_cost(runs.common);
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

// The same if it is woven by lookups with the nests beside it, which takes many short rows.
inline cost looking_up_cost(const table_nest& work, const nest_runs& runs) {
    const index_t own = runs.written * work.element;
    const table_loop* down = work.loops.begin();
    while (down != work.loops.end() && down->dst < own) ++down;
    if (down == work.loops.end() || down->dst > weave_lookups::max_bytes ||
        down->extent * down->dst < 512)
        return cannot;
    const index_t step = magnitude(down->src);
    if (work.first_step == 0 && (step == 0 || step > own + cache_line)) return cannot;
    const bool has_planes = runs.common == 1 && magnitude(work.loops[0].src) >= cache_line;
    const index_t loaded =
        step == 0 ? 0 : (has_planes ? runs.written : 1) * std::max(step, down->dst / 2);
    return (chain_factors::looked_up_byte * as_cost(own) +
            chain_factors::loaded_byte * as_cost(loaded)) /
           as_cost(runs.written);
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

inline cost instructions_for(const pipeline& whole, const table_nest& work, const nest_runs& runs) {
    namespace factor = chain_factors;
    const index_t in_size = whole.element_size, out_size = whole.output_size;
    const cost count = as_cost(work.count());
    if (!converts(whole, work))
        return factor::moving_nest + count * std::min(moving_cost(work, runs, in_size, out_size),
                                                      looking_up_cost(work, runs));
    cost each = converting_cost(whole, work.first_step);
    for (std::size_t k = 0; k < max_tables; ++k) each += listing_cost(work, k);
    const cost sum = factor::converting_nest + as_cost(runs.distinct) * each;
    if (runs.common >= max_round)
        return sum +
               count * (factor::converted_element + factor::converted_row / as_cost(runs.common));
    const bool writes_rows = runs.written >= max_round, reads_rows = runs.read >= max_round;
    const index_t moved = writes_rows && reads_rows ? std::min(in_size, out_size)
                          : writes_rows             ? in_size
                                                    : out_size;
    return sum + count * moving_cost(work, runs, in_size, moved);
}

// `cannot` if there are more than `most`. Counts the nests in `found`.
OPSLIB_PLANNING inline cost cost_by_nests(const pipeline& whole, const index_map& map,
                                          pass_prices prices, index_t most, index_t& found) {
    namespace factor = chain_factors;
    cost instructions = 0, src_bytes = 0, dst_bytes = 0, src_used = 0, reread = 0;
    cost turned = 0, repeated = 0;  // parts of the elements
    bool is_woven = !whole.pairs;
    const auto add = [&](const table_nest& work) {
        const nest_runs runs(work, whole.element_size);
        instructions += instructions_for(whole, work, runs);
        if (work.first_step == 0) src_bytes += runs.src_bytes;
        if (!whole.pairs) reread += runs.src_bytes * as_cost(runs.rereads - 1);
        src_used = std::max(src_used, runs.src_bytes);
        dst_bytes += runs.dst_bytes;
        const bool turns =
            runs.common * work.element < cache_line && !reads_rows_in_order(plain_nest(work));
        const cost part = as_cost(work.count()) / as_cost(whole.count);
        if (turns) turned += part;
        if (runs.distinct != work.count() && (turns || converts(whole, work))) repeated += part;
        is_woven &= !turns && (runs.common > 1 || runs.written <= row_form::max_elements ||
                               work.first_step != 0);
        return ++found <= most;
    };
    found = 0;
    if (!box_cutter(whole, map, 2 * most, add).run()) return cannot;
    const cost read = std::max(
        src_used,
        std::min(src_bytes, as_cost(std::min(whole.count, whole.src.count) * whole.element_size)));
    const cost written = std::min(dst_bytes, as_cost(whole.count * whole.output_size));
    // Lines that an earlier nest has touched.
    const cost again = std::max<cost>(src_bytes - read, 0) + dst_bytes - written;
    cost traffic = prices.src * read * (1 + factor::turned_read * turned) + prices.dst * written;
    traffic += again * (is_woven || !prices.is_whole ? factor::woven_again
                                                     : factor::touched_again * prices.dst);
    if (prices.is_whole) traffic += prices.src * reread;
    if (prices.is_whole && prices.streams)
        traffic += prices.dst * written * factor::repeated_write * repeated;
    return prices.overlapped(instructions, traffic);
}

OPSLIB_PLANNING inline cost cost_by_stitching(const pipeline& whole, const separable_map& map,
                                              pass_prices prices) {
    namespace factor = chain_factors;
    const index_t size = whole.output_size;
    cost row = factor::stitched_row, all_items = 0, far_lines = 0;
    index_t last_src = map.group(0)[0].src_offset;
    index_t length = 0;
    for (const index_run& run : map.group(0)) {
        length += run.extent;
        const bool joins = run.dst == size && (run.src == size || run.first_step != 0);
        const index_t item = joins ? run.extent * size : size;
        const cost items = joins ? 1 : as_cost(run.extent);
        row +=
            items * ((item > 2 * cache_line ? factor::long_stitched_item : factor::stitched_item) +
                     factor::stitched_byte * as_cost(item));
        all_items += items;
        if (run.first_step != 0) continue;
        if (!joins && magnitude(run.src) >= cache_line / 2) far_lines += items - 1;
        if (item < cache_line && magnitude(run.src_offset - last_src) >= 4096) far_lines += 1;
        last_src = run.src_offset;
    }
    // Lines of the source that the next rows do not share are each fetched for one element.
    bool shares_lines = false;
    if (map.groups() > 1) {
        const index_run* longest = map.group(1).data();
        for (const index_run& run : map.group(1))
            if (run.extent > longest->extent) longest = &run;
        shares_lines = magnitude(longest->src) < cache_line / 2 && longest->extent >= 4;
        row += factor::run_of_rows / as_cost(longest->extent);
    }
    const cost rows = as_cost(whole.count) / as_cost(length);
    const cost waiting = shares_lines || whole.src.count * size < 256 << 10
                             ? 0
                             : rows * far_lines * cache_line * prices.src;
    const cost byte = (prices.src + prices.dst) *
                      (factor::stitched +
                       factor::scattered_stitch * std::min<cost>(far_lines / all_items * 4, 1));
    return 2 * factor::moving_nest + factor::run_of_rows * map.sum_of_runs +
           prices.overlapped(rows * row, byte * as_cost(whole.count * size) + waiting);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
