// A pipeline as a product of lists of runs, one for each group of the destination's axes that its
// terms tie together. Where nests number the product of the lists' lengths, this takes their sum.
#pragma once

#include <opslib/core/list_view.hpp>
#include <opslib/lower/linear_stretch.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The offsets of an element are the sums of those of its runs.
struct index_run : loop {
    index_t src_offset;
    index_t dst_offset;
    std::size_t first_step;  // as in a `table_nest`. The greatest among an element's runs counts.
};

class separable_map {
public:
    // Enough runs of a group to estimate by.
    static constexpr index_t sample = 16;

    // The pipeline must not be empty, and its tables are ignored. Each group lists only about its
    // first `most_runs`.
    OPSLIB_PLANNING separable_map(const index_map& map, index_t element_size, index_t most_runs)
        : map_(map), terms_(map.terms.size()), whole_(map), most_runs_(most_runs) {
        runs.reserve(32);
        for (std::size_t t = 0; t < terms_; ++t)
            if (map.needs(t)) resolve_or_tie(t);
        src_offset = whole_.origin[terms_];
        dst_offset = whole_.origin[terms_ + 1];
        if (!whole_.loops.failed()) list_groups(element_size);
    }

    bool failed() const { return whole_.loops.failed() || runs.failed(); }

    index_t row_length = 1;  // in elements, even if only some are listed
    bool is_whole = true;
    // Estimates, unless it is whole.
    double sum_of_runs = 0;
    double product_of_runs = 1;

    // The first is the row, which has the destination's finest loops.
    std::size_t groups() const { return ends_.size(); }
    list_view<const index_run> group(std::size_t i) const {
        const std::size_t first = i == 0 ? 0 : ends_[i - 1];
        return {runs.data() + first, ends_[i] - first};
    }

    index_t src_offset = 0;
    index_t dst_offset = 0;
    heap_list<index_run> runs;

private:
    using loop_set = std::uint64_t;

    static loop_set only(std::size_t i) { return loop_set{1} << i; }

    // Takes all that is linear out of a term, and ties together the loops that it still depends on.
    void resolve_or_tie(std::size_t t) {
        const term& rule = map_.terms[t];
        const linear_stretch here(rule, whole_.origin[t]);
        for (std::size_t i = 0; i < whole_.loops.size() && !whole_.loops.failed(); ++i) {
            const index_t extent = whole_.loops[i].extent;
            const index_t period = here.period(whole_.loops[i].stride[t]);
            if ((tied_ & only(i)) == 0 && period > 1 && period < extent && extent % period == 0)
                whole_.factor(i, period);
        }
        if (ties_[t] == 0 && (rule.kind != term_kind::guard || here.value == 0) &&
            is_linear_on(whole_, t, here))
            return substitute(map_, t, here, whole_);

        for (std::size_t i = 0; i < whole_.loops.size(); ++i) {
            const list_view<index_t> stride = whole_.loops[i].stride;
            if (here.drift(stride[t]) != 0) {
                ties_[t] |= only(i);
                continue;
            }
            const index_t slope = here.slope(stride[t]);
            for (std::size_t c = t + 1; slope != 0 && c < whole_.columns; ++c)
                stride[c] = add_product(stride[c], map_.weight(t, c), slope);
            stride[t] = 0;
        }
        left_.push_back(t);
        tied_ |= ties_[t];
        for (std::size_t c = t + 1; c < terms_; ++c)
            if (map_.weight(t, c) != 0) ties_[c] |= ties_[t];
    }

    // With every loop that is tied to one of them.
    loop_set closure(loop_set loops) const {
        for (loop_set before = 0; before != loops;) {
            before = loops;
            for (const std::size_t t : left_)
                if ((ties_[t] & loops) != 0) loops |= ties_[t];
        }
        return loops;
    }

    // The loops that make a row: the finest, and more of them while it is short.
    loop_set choose_row(index_t element_size) {
        constexpr index_t short_bytes = 128, most_elements = 256, widened_bytes = 256;
        loop_set row = 0;
        for (const std::size_t i : order_) {
            const loop_set more = closure(row | only(i));
            const index_t bytes = count_in(row) * element_size;
            if (row != 0 && bytes >= short_bytes) break;
            if (row != 0 && count_in(more) > most_elements) {
                const bool may_split = (tied_ & only(i)) == 0 && bytes < short_bytes / 2;
                return may_split && shorten(i, widened_bytes / bytes) ? more : row;
            }
            row = more;
        }
        return row;
    }

    void list_groups(index_t element_size) {
        for (std::size_t i = 0; i < whole_.loops.size(); ++i) order_.push_back(i);
        sort_by_destination();
        loop_set done = choose_row(element_size);
        row_length = count_in(done);
        list_runs(done);
        for (const std::size_t i : order_) {
            if ((done & only(i)) != 0) continue;
            list_runs(closure(only(i)));
            done |= closure(only(i));
        }
    }

    // Splits a longer loop so that its inner part has 2 to `most` steps, if such a number divides
    // it.
    bool shorten(std::size_t i, index_t most) {
        while (whole_.loops[i].extent % most != 0) --most;
        if (most == 1) return false;
        whole_.factor(i, most);
        if (whole_.loops.failed()) return false;
        order_.push_back(whole_.loops.size() - 1);
        sort_by_destination();
        return true;
    }

    void sort_by_destination() {
        sort_loops(order_.begin(), order_.end(),
                   [&](std::size_t i) { return magnitude(whole_.loops[i].stride[terms_ + 1]); });
    }

    index_t count_in(loop_set loops) const {
        index_t count = 1;
        for (const std::size_t i : order_)
            if ((loops & only(i)) != 0) count *= whole_.loops[i].extent;
        return count;
    }

    // Goes along the finest of the loops, for each index of the others. A term without a loop goes
    // with the row.
    OPSLIB_PLANNING void list_runs(loop_set loops) {
        inline_list<std::size_t, max_loops> own, columns;
        for (const std::size_t i : order_)
            if ((loops & only(i)) != 0) own.push_back(i);
        for (const std::size_t t : left_)
            if ((ties_[t] & loops) != 0 || (ties_[t] == 0 && ends_.empty())) columns.push_back(t);
        columns.push_back(terms_);
        columns.push_back(terms_ + 1);
        index_t one = 1;
        // With one index, any strides will do.
        const box_loop along =
            own.empty() ? box_loop{one, {whole_.origin, whole_.columns}} : whole_.loops[own[0]];
        const index_t count = count_in(loops);

        const std::size_t first = runs.size();
        index_t start[max_columns], index[max_loops];
        std::copy_n(whole_.origin, terms_, start);
        start[terms_] = start[terms_ + 1] = 0;
        std::fill_n(index, own.size(), 0);
        index_t listed = 0, found = 0, listed_by_half = 0;
        while (listed < count && found < most_runs_ && !runs.failed()) {
            for (index_t done = 0; done < along.extent && found < most_runs_; ++found) {
                const index_run next = run_at(columns, start, along, done);
                done += next.extent;
                listed += next.extent;
                if (found < most_runs_ / 2) listed_by_half = listed;
                if (runs.size() == first || !lengthen(runs.back(), next)) runs.push_back(next);
            }
            for (std::size_t k = 1; k < own.size(); ++k) {
                const box_loop level = whole_.loops[own[k]];
                const index_t steps =
                    ++index[k] == level.extent ? 1 - std::exchange(index[k], 0) : 1;
                for (const std::size_t c : columns)
                    start[c] = add_product(start[c], steps, level.stride[c]);
                if (steps == 1) break;
            }
        }
        ends_.push_back(runs.size());
        auto all = static_cast<double>(found);
        is_whole &= listed == count;
        // A group may start with the long runs of a pad, so the rest goes by the later ones.
        if (listed != count && !runs.failed())
            all += all / 2 * static_cast<double>(count - listed) /
                   static_cast<double>(listed - listed_by_half);
        sum_of_runs += all;
        product_of_runs *= all;
    }

    // The longest from an index of a loop on. The columns are the terms and then the two offsets.
    OPSLIB_INLINE index_run run_at(list_view<const std::size_t> columns, const index_t* start,
                                   const box_loop& along, index_t index) const {
        const std::size_t src = terms_, dst = src + 1;
        index_t value[max_columns], slope[max_columns];
        for (const std::size_t c : columns)
            value[c] = add_product(start[c], index, slope[c] = along.stride[c]);
        index_t length = along.extent - index;
        std::size_t first_step = 0;
        for (std::size_t k = 0; columns[k] != src && first_step == 0; ++k) {
            const std::size_t t = columns[k];
            const linear_stretch here(map_.terms[t], value[t]);
            length = std::min(length, here.steps_within(slope[t]));
            if (map_.terms[t].kind == term_kind::guard) {
                if (here.value != 0) first_step = map_.terms[t].step + 1;
                continue;
            }
            const index_t rise = here.slope(slope[t]);
            for (std::size_t later = k + 1; (here.value | rise) != 0 && later < columns.size();
                 ++later) {
                const std::size_t c = columns[later];
                value[c] = add_product(value[c], map_.weight(t, c), here.value);
                slope[c] = add_product(slope[c], map_.weight(t, c), rise);
            }
        }
        if (first_step != 0) value[src] = slope[src] = 0;
        if (length == 1) slope[src] = slope[dst] = 0;
        return {{length, slope[src], slope[dst]}, value[src], value[dst], first_step};
    }

    // Whether `next` goes on where a run ends, and so has become part of it.
    OPSLIB_INLINE static bool lengthen(index_run& run, const index_run& next) {
        const index_t src = next.src_offset - run.src_offset - (run.extent - 1) * run.src;
        const index_t dst = next.dst_offset - run.dst_offset - (run.extent - 1) * run.dst;
        const auto steps_so = [&](const loop& level) {
            return level.extent == 1 || (level.src == src && level.dst == dst);
        };
        if (run.first_step != next.first_step || !steps_so(run) || !steps_so(next)) return false;
        static_cast<loop&>(run) = {run.extent + next.extent, src, dst};
        return true;
    }

    const index_map& map_;
    std::size_t terms_;
    box whole_;
    index_t most_runs_;
    loop_set ties_[max_variables] = {};  // for each term, the loops on which it is not linear
    loop_set tied_ = 0;
    inline_list<std::size_t, max_variables> left_;  // the terms that are not linear
    inline_list<std::size_t, max_loops> order_;     // the loops, the destination's finest first
    inline_list<std::size_t, max_loops> ends_;      // of each group in `runs`
};

// So many are quick to list, beside moving the elements.
inline index_t few_runs_for(const pipeline& whole) {
    return std::clamp<index_t>(whole.count / 128, 512, 32768);
}

inline bool has_few_runs(const pipeline& whole, const separable_map& map) {
    return !map.failed() && map.sum_of_runs <= static_cast<double>(few_runs_for(whole));
}

}  // namespace opslib::detail::inline OPSLIB_ISA
