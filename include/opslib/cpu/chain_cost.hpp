// Rough estimates, in cycles, of one pass over a pipeline: by nests, and by `stitch`. They ask no
// kernel, as a chain may be estimated in many ways before it is planned in one.
#pragma once

#include <opslib/cpu/convert/pass.hpp>
#include <opslib/cpu/cost.hpp>
#include <opslib/lower/abutting.hpp>
#include <opslib/lower/separable.hpp>
#include <opslib/lower/steps.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The cycles for a byte of each of a pass's two tensors.
struct byte_prices {
    cost src;
    cost dst;
    cost again;  // for one that an earlier nest has touched
};

// The processor overlaps the two, but not wholly.
constexpr cost overlapped(cost instructions, cost traffic) {
    instructions *= 1.5;  // a core is often shared
    return std::max(instructions, traffic) + 0.5 * std::min(instructions, traffic);
}

// For each element, of the conversions from a step on.
inline cost converting_cost(const pipeline& whole, std::size_t first_step = 0) {
    cost sum = 0;
    for (std::size_t i = first_step; i < whole.steps.size(); ++i) {
        if (whole.steps[i].kind != step_kind::convert) continue;
        const conversion& rule = whole.steps[i].rule;
        const cost formula = rule.kind == formula::quantize ? 0.7 : 0.3;
        sum += formula * (works_in_double(rule) ? 2.5 : 1) * (is_complex(rule.from) ? 2 : 1);
    }
    return sum;
}

// How the elements of a nest lie.
struct nest_runs {
    index_t common = 1;  // elements in a row on both sides
    index_t written = 1;
    index_t read = 1;      // in a row in any order
    index_t distinct = 1;  // elements that differ in their source or in a table
    cost src_bytes;        // in whole cache lines
    cost dst_bytes;

    OPSLIB_PLANNING nest_runs(const table_nest& work, index_t in_size) {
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
            if (!only_repeats(level)) distinct *= level.extent;
            if (level.src != 0) by_source[strided++] = {level.extent, magnitude(level.src), 0};
        }
        dst_bytes = as_cost(dst_runs) * as_cost(dst_reach + cache_line - 16);
        sort_loops(by_source, by_source + strided, [](const loop& level) { return level.src; });
        index_t src_reach = in_size, src_runs = 1;
        for (const loop& level : list_view(by_source, strided)) {
            if (level.src == read * in_size) read *= level.extent;
            if (level.src < src_reach + cache_line)
                src_reach += level.src * (level.extent - 1);
            else
                src_runs *= level.extent;
        }
        src_bytes = as_cost(src_runs) * as_cost(src_reach + cache_line - 16);
    }
};

// Of the instructions that move one element of `size` bytes.
inline cost moving_cost(const table_nest& work, const nest_runs& runs, index_t in_size,
                        index_t size) {
    const index_t item = runs.common * size;
    if (item >= 16) return (3 + as_cost(item) / 24) / as_cost(runs.common);
    const cost singly = 1.4 * moving_cost(item) / as_cost(runs.common);
    if (work.loops.empty() || runs.written * size < 16) return singly;
    const table_loop& finest =
        work.loops[runs.common == 1 ? 0 : std::min<std::size_t>(1, work.loops.size() - 1)];
    const bool is_near = magnitude(finest.src) <= 4 * runs.common * in_size;
    if (!is_near && runs.read * size < 16) return singly;
    const cost short_runs =
        32 / as_cost(runs.written * size) +
        16 / as_cost((is_near ? finest.extent * runs.common : runs.read) * size);
    return std::min(singly, as_cost(size) * (is_near ? 0.11 : 0.2) * (1 + short_runs));
}

inline cost instructions_for(const pipeline& whole, const table_nest& work, const nest_runs& runs) {
    const index_t in_size = whole.element_size, out_size = whole.output_size;
    const cost count = as_cost(work.count());
    if (is_uniform(whole, work) || !conversion_from(whole, work.first_step))
        return 100 + count * moving_cost(work, runs, in_size, out_size);
    const cost distinct = as_cost(runs.distinct);
    cost sum = 500 + distinct * converting_cost(whole, work.first_step);
    // A table costs for each pair that is written out.
    for (std::size_t k = 0; k < max_tables; ++k) {
        index_t same = 1, before = 1;
        bool varies = false;
        for (const table_loop& level : work.loops) {
            if (before >= 64) break;
            if (!only_repeats(level)) before *= level.extent;
            varies |= level.table[k] != 0;
            if (!varies) same = before;
        }
        if (varies) sum += distinct * (same > 1 && before > 256 ? 0.2 + 5 / as_cost(same) : 0.2);
    }
    if (runs.common >= max_round) return sum + count * (0.1 + 25 / as_cost(runs.common));
    const bool writes_rows = runs.written >= max_round, reads_rows = runs.read >= max_round;
    const index_t moved = writes_rows && reads_rows ? std::min(in_size, out_size)
                          : writes_rows             ? in_size
                                                    : out_size;
    const cost each = moving_cost(work, runs, in_size, moved);
    return sum + count * (writes_rows || reads_rows ? each : 1.6 * each);
}

// `cannot` if there are more than `most`. Counts the nests in `found`.
OPSLIB_PLANNING inline cost cost_by_nests(const pipeline& whole, const index_map& map,
                                          byte_prices prices, index_t most, index_t& found) {
    cost instructions = 0, src_bytes = 0, dst_bytes = 0, src_used = 0, turned = 0;
    bool in_order = !whole.pairs;
    const auto add = [&](const table_nest& work) {
        const nest_runs runs(work, whole.element_size);
        instructions += instructions_for(whole, work, runs);
        if (work.first_step == 0) src_bytes += runs.src_bytes;
        src_used = std::max(src_used, runs.src_bytes);
        dst_bytes += runs.dst_bytes;
        const bool turns =
            runs.common * work.element < cache_line && !reads_rows_in_order(plain_nest(work));
        if (turns) turned += as_cost(work.count());
        in_order &= !turns && (runs.common > 1 || runs.written <= 16 || work.first_step != 0);
        return ++found <= most;
    };
    found = 0;
    if (!box_cutter(whole, map, 2 * most, add).run()) return cannot;
    const cost read = std::max(
        src_used,
        std::min(src_bytes, as_cost(std::min(whole.count, whole.src.count) * whole.element_size)));
    const cost written = std::min(dst_bytes, as_cost(whole.count * whole.output_size));
    // Nests that only copy rows are woven, and touch each line once.
    const cost again = std::max<cost>(src_bytes - read, 0) + dst_bytes - written;
    // A transposition reaches lines out of order.
    const cost slowness = 1 + 0.7 * turned / as_cost(whole.count);
    return overlapped(instructions, slowness * (prices.src * read + prices.dst * written) +
                                        again * (in_order ? 0.04 : prices.again));
}

OPSLIB_PLANNING inline cost cost_by_stitching(const pipeline& whole, const separable_map& map,
                                              byte_prices prices) {
    const index_t size = whole.output_size;
    cost row = 0, all_items = 0, far_lines = 0;
    index_t last_src = map.group(0)[0].src_offset;
    index_t length = 0;
    for (const index_run& run : map.group(0)) {
        length += run.extent;
        const bool joins = run.dst == size && (run.src == size || run.first_step != 0);
        const index_t item = joins ? run.extent * size : size;
        const cost items = joins ? 1 : as_cost(run.extent);
        row += items * (item > 2 * cache_line ? 16 + as_cost(item) / 24 : 2 + as_cost(item) / 16);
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
        row += 12 / as_cost(longest->extent);
    }
    const cost rows = as_cost(whole.count) / as_cost(length);
    row += 2;
    const cost bytes = as_cost(whole.count * size);
    const cost far = shares_lines || whole.src.count * size < 256 << 10
                         ? 0
                         : rows * far_lines * cache_line * prices.src;
    // It prefetches only along long runs.
    const cost slowness = 1.1 + 2 * std::min<cost>(far_lines / all_items * 4, 1);
    return 300 + 30 * map.sum_of_runs +
           overlapped(rows * row, (prices.src + prices.dst) * bytes * slowness + far);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
