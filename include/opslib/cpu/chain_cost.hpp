// Rough estimates, in cycles, of one pass over a pipeline: by nests, and by `stitch`. They ask no
// kernel, as a chain may be estimated in many ways before it is planned in one.
#pragma once

#include <opslib/cpu/nest_cost.hpp>
#include <opslib/cpu/stitch_cost.hpp>
#include <opslib/lower/abutting.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct pass_prices {
    // The cycles for a byte of each tensor.
    cost src;
    cost dst;
    cost slowness;  // of instructions
    bool streams;   // the destination, where a kernel can
    bool is_whole;  // and not in pieces, whose bytes stay in the cache from one nest to the next
    bool reads_pieces;  // of a source that is not in the cache

    cost overlapped(cost instructions, cost traffic) const {
        instructions *= slowness;
        return (is_whole ? 1 : chain_factors::times_in_pieces) *
               (std::max(instructions, traffic) +
                chain_factors::unhidden * std::min(instructions, traffic));
    }
};

// `cannot` if there are more than `most`. Counts the nests in `found`.
OPSLIB_PLANNING inline cost cost_by_nests(const pipeline& whole, const index_map& map,
                                          pass_list all_passes, pass_prices prices, index_t most,
                                          index_t& found) {
    namespace factor = chain_factors;
    cost instructions = 0, src_bytes = 0, dst_bytes = 0, src_used = 0, reread = 0;
    cost turned = 0;  // part of the elements
    cost unstreamed = 0, borders = 0;
    const bool has_borders = prices.is_whole && slides_over_steps(whole);
    bool is_woven = !whole.pairs;
    const pass_summary passes(all_passes, whole);
    const auto add = [&](const table_nest& work) {
        const nest_runs runs(work, whole.element_size);
        instructions += instructions_for(whole, passes, work, runs);
        if (work.first_step == 0) src_bytes += runs.src_bytes;
        if (!whole.pairs) reread += runs.src_bytes * as_cost(runs.rereads - 1);
        src_used = std::max(src_used, runs.src_bytes);
        dst_bytes += runs.dst_bytes;
        const bool turns =
            runs.common * work.element < cache_line && !reads_rows_in_order(plain_nest(work));
        const cost part = as_cost(work.count()) / as_cost(whole.count);
        if (turns) turned += part;
        if (has_borders && part < 0.25 && runs.written * work.element < cache_line)
            borders += factor::window_border * as_cost(work.count() / runs.written);
        if (prices.streams) unstreamed += part * unstreamed_cost(whole, passes, work, runs, turns);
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
    cost traffic = prices.src * read *
                       (1 + factor::turned_read * turned +
                        (prices.reads_pieces ? factor::read_in_pieces : 0)) +
                   prices.dst * written;
    traffic += again * (is_woven || !prices.is_whole ? factor::woven_again
                                                     : factor::touched_again * prices.dst);
    if (prices.is_whole) traffic += prices.src * reread;
    traffic += prices.dst * written * unstreamed;
    return prices.overlapped(instructions, traffic) + borders;
}

OPSLIB_PLANNING inline cost cost_by_stitching(const pipeline& whole, const separable_map& map,
                                              pass_prices prices) {
    namespace factor = chain_factors;
    const index_t size = whole.output_size;
    const stitched_row moving(whole, map);
    cost row = factor::stitched_row + moving.time, far_lines = 0;
    index_t last_src = map.group(0)[0].src_offset;
    index_t length = 0;
    for (const index_run& run : map.group(0)) {
        length += run.extent;
        const bool joins = run.dst == size && run.src == size;
        const index_t item = joins ? run.extent * size : size;
        if (run.first_step != 0) continue;
        if (!joins && magnitude(run.src) >= cache_line / 2) far_lines += as_cost(run.extent - 1);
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
                      (factor::stitched + (prices.streams ? factor::unstreamed_stitch : 0) +
                       factor::scattered_stitch * std::min<cost>(far_lines / moving.items * 4, 1));
    return 2 * factor::moving_nest + factor::run_of_rows * map.sum_of_runs +
           prices.overlapped(rows * row,
                             byte * as_cost(whole.count * size) + factor::far_line * waiting);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
