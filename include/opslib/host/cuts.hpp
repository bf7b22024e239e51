// Choosing where to cut a chain into stages, and how each stage runs.
#pragma once

#include <opslib/cpu/chain_cost.hpp>
#include <opslib/cpu/processor.hpp>
#include <opslib/lower/cut_points.hpp>
#include <opslib/lower/periods.hpp>
#include <opslib/lower/stage.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

enum class pass_way { nests, stitched, indexed };

// One pass between two points of a pipeline.
struct pass_estimate {
    std::size_t first = 0;
    std::size_t last = 0;
    cost time = 0;
    pass_way way = pass_way::nests;
};

class cut_search {
public:
    // The search recurses, so the length of a chain is limited.
    static bool can_take(const pipeline& whole) {
        return can_have_stages(whole) && whole.steps.size() <= most_steps;
    }

    // It cuts only where the elements are multiples of `granule` bytes.
    OPSLIB_PLANNING cut_search(const pipeline& whole, index_t granule, pass_list passes)
        : given_(whole), whole_(whole), granule_(granule), passes_(passes) {
        const index_t bytes = std::min(whole.count, whole.src.count) * whole.element_size +
                              whole.count * whole.output_size;
        tensor_price_ = policy_for(residence_of(bytes / 2)).costs->copied_byte;
        buffer_price_ = policy_for(residence::core).costs->copied_byte;
        streams_ = policy_for(residence_of(whole.count * whole.output_size)).streams_runs;
        copying_ = tensor_price_ * as_cost(bytes);
        if (!whole_.failed() && !is_one_move(whole)) {
            if (streams_ || !whole.dst.blocks.empty()) add_last_copy();
            fold_periods(whole_);
        }
        last_ = last_point(whole_);
        failed_ = whole_.failed();
        if (failed_ || !at_.append(last_ + 1)) return;
        at_[last_] = whole_result(whole_);
        walk_regions_back(whole_, at_.data());
        one_pass = estimate(0, last_);
    }

    bool failed() const { return at_.failed() || known_.failed() || stages.failed() || failed_; }

    // Sets `stages`, and gives their time. With `must_cut` they are two or more, if that can be.
    OPSLIB_PLANNING cost choose_stages(bool must_cut, bool runs_once) {
        toll_ = runs_once ? effort_of_stage : 0;
        best_ = one_pass.time;
        return choose(one_pass, must_cut);
    }

    bool has_cuts() const {
        for (std::size_t point = 1; !failed() && point < last_; ++point)
            if (is_cut(point)) return true;
        return false;
    }

    // What the stages are parts of.
    const pipeline& for_stages() const { return whole_; }

    pass_estimate one_pass;
    heap_list<pass_estimate> stages;

private:
    static constexpr std::size_t most_steps = 32;
    static constexpr cost effort_of_nest = 1200;
    static constexpr cost effort_of_stage = 100e3;  // of finding one more, and planning its pieces

    // One step that takes the source in order, such as a lone `tile_op` or `pad_op`.
    static bool is_one_move(const pipeline& whole) {
        return whole.steps.size() == 1 && !whole.pairs && keeps_order(whole.from) &&
               is_whole(whole.steps[0].after, whole.steps[0].out);
    }

    // A step that changes nothing, so that a last stage may do no more than write the result.
    void add_last_copy() {
        if (whole_.accumulates() || whole_.steps.size() == most_steps) return;
        step same;
        same.in = same.out = whole_.to.extents();
        same.after.cover(same.out);
        whole_.steps.push_back(same);
    }

    bool is_cut(std::size_t point) const {
        return is_worth_making(whole_, at_[point]) &&
               element_size_at(whole_, point) % granule_ == 0 &&
               divides_work(whole_, at_.data(), point);
    }

    cost bytes_at(std::size_t point) const {
        // Nothing is read that is not written, however far apart it lies.
        const region& part = at_[point == 0 ? 1 : point];
        const index_t count =
            point == 0 ? std::min({part.count(), at_[0].count(), whole_.count}) : part.count();
        return as_cost(count) * as_cost(element_size_at(whole_, point));
    }
    cost price_at(std::size_t point) const {
        return point == 0 || point == last_ ? tensor_price_ : buffer_price_;
    }

    // No pass between two points takes less.
    cost least_for(std::size_t first, std::size_t last) const {
        return price_at(first) * bytes_at(first) + price_at(last) * bytes_at(last);
    }

    OPSLIB_PLANNING pass_estimate estimate(std::size_t first, std::size_t last) {
        for (const pass_estimate& known : known_)
            if (known.first == first && known.last == last) return known;
        const bool is_all = first == 0 && last == last_;
        if (!is_all) {
            part_.cut(whole_, first, last);
            failed_ |= part_.own.failed();
            if (failed_) return {first, last, cannot};
            part_.aim(at_.data());
        }
        const pipeline& own = is_all ? given_ : part_.own;
        const pass_prices prices{price_at(first),
                                 price_at(last),
                                 current_tuning().slowness,
                                 streams_ && last == last_,
                                 is_all,
                                 first == 0 && !is_all && tensor_price_ > buffer_price_};
        pass_estimate found{first, last, as_cost(own.count) * (own.pairs ? 150 : 50),
                            pass_way::indexed};
        const index_map map(own);
        const cost mapping = 1500 + 600 * as_cost(as_index(map.terms.size()));
        effort_ += mapping;
        if (map.is_complete() && fits_tables(own)) {
            // Each piece has to plan its nests anew, unless it is like another.
            const index_t most =
                is_all ? std::clamp<index_t>(static_cast<index_t>(copying_ / 8000), 32, 1024) : 27;
            bool asks_nests = true;
            // A conversion is never stitched. It samples runs only to foresee too many nests.
            if (map.needed_terms() > (own.pairs ? 4 : 0)) {
                const separable_map runs(map, own.output_size, separable_map::sample);
                effort_ += mapping;
                if (has_few_runs(own, runs)) {
                    if (!own.pairs)
                        found = {first, last, cost_by_stitching(own, runs, prices),
                                 pass_way::stitched};
                    // Each whole block beside a partial one is a run, but all are one nest. So are
                    // the sliding windows that reach no border.
                    asks_nests = runs.product_of_runs <= as_cost(4 * most) ||
                                 found.time > 16 * effort_of_nest * as_cost(most) ||
                                 !own.src.blocks.empty() || !own.dst.blocks.empty() ||
                                 slides_over_steps(own);
                }
            }
            index_t nests = 0;
            const cost time =
                asks_nests ? cost_by_nests(own, map, passes_, prices, most, nests) : cannot;
            effort_ += effort_of_nest * as_cost(nests);
            if (time < found.time) found = {first, last, time, pass_way::nests};
        }
        known_.push_back(found);
        return found;
    }

    // Searching may take a fraction of the time that is at stake.
    bool may_go_on() const { return effort_ < std::max(best_ / 4, 40e3); }

    // Takes the best single cut, and then cuts each side again.
    OPSLIB_PLANNING cost choose(pass_estimate all, bool must_cut) {
        // Between equals, one pass needs no buffer.
        constexpr cost margin = 1.03;
        inline_list<std::size_t, 2 * most_steps> points;
        for (std::size_t point = all.first + 1; point < all.last; ++point)
            if (is_cut(point)) points.push_back(point);
        sort_loops(points.begin(), points.end(),
                   [&](std::size_t point) { return bytes_at(point); });

        pass_estimate best[2];
        // It may take several cuts until no stage is indexed.
        cost least = must_cut || all.way == pass_way::indexed ? cannot : all.time * margin - toll_;
        for (const std::size_t point : points) {
            const cost second_at_least = least_for(point, all.last);
            const cost at_least = least_for(all.first, point) + second_at_least;
            if (!must_cut && (1.3 * at_least + toll_ > all.time || !may_go_on())) break;
            const pass_estimate first = estimate(all.first, point);
            if (first.time + second_at_least >= least) continue;
            const pass_estimate second = estimate(point, all.last);
            if (first.time + second.time >= least) continue;
            least = first.time + second.time;
            best[0] = first;
            best[1] = second;
            if (all.first == 0 && all.last == last_) best_ = std::min(best_, least);
        }
        const std::size_t before = stages.size();
        if (best[1].last != 0) {
            cost time = choose(best[0], false);
            time += choose(best[1], false);
            if (must_cut || time * margin + toll_ < all.time) return time;
        }
        stages.truncate(before);
        stages.push_back(all);
        return all.time;
    }

    const pipeline& given_;  // for one pass
    pipeline whole_;         // for stages
    index_t granule_;
    pass_list passes_;
    std::size_t last_ = 0;
    cost tensor_price_ = 0;
    cost buffer_price_ = 0;
    cost copying_ = 0;
    bool streams_ = false;
    heap_list<region> at_;
    stage part_;
    heap_list<pass_estimate> known_;
    cost effort_ = 0;  // the cycles spent so far
    cost best_ = 0;
    cost toll_ = 0;  // that each cut has to gain
    bool failed_ = false;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
