// The instructions that stitch one row, run by run or by lookups.
#pragma once

#include <opslib/cpu/chain_factors.hpp>
#include <opslib/cpu/row_lookups.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct stitched_row {
    cost time = 0;
    cost items = 0;  // that runs move one by one
    bool looks_up = false;

    OPSLIB_PLANNING stitched_row(const pipeline& whole, const separable_map& map) {
        const list_view<const index_run> row = map.group(0);
        namespace factor = chain_factors;
        const index_t size = whole.output_size;
        for (const index_run& run : row) {
            const bool joins = run.dst == size && (run.src == size || run.first_step != 0);
            const index_t item = joins ? run.extent * size : size;
            const cost count = joins ? 1 : as_cost(run.extent);
            time += count *
                    ((item > 2 * cache_line ? factor::long_stitched_item : factor::stitched_item) +
                     factor::stitched_byte * as_cost(item));
            items += count;
        }
        constexpr index_t most_bytes = 4096, least_rows = 16;  // for tables to be worth making
        if (!registers_for<xsimd::default_arch>::has_lookup || map.row_length * size > most_bytes ||
            whole.count < least_rows * map.row_length)
            return;
        const row_lookups lookups(whole, row);
        const cost lanes = as_cost(round_up(divide_up(lookups.bytes, lane_bytes), 2));
        if (!lookups.is_possible() || lanes * (factor::looked_up_lane + factor::lane_load) > time)
            return;
        cell_table sample;
        if (!lookups.make(0, std::min(lookups.bytes, 8 * lane_bytes), sample)) return;
        const cost loads = as_cost(sample.load_count) / as_cost(2 * sample.pair_count);
        const cost looking_up =
            factor::looked_up_row + lanes * (factor::looked_up_lane + factor::lane_load * loads);
        looks_up = looking_up < time;
        time = std::min(time, looking_up);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
