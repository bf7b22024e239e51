// Cutting a pipeline's result into pieces, so that what lies between its stages fits a cache.
#pragma once

#include <opslib/core/callback.hpp>
#include <opslib/lower/periods.hpp>
#include <opslib/lower/simplify.hpp>
#include <opslib/lower/stage.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Stages write to two buffers in turn.
struct buffer_bytes {
    index_t each[2] = {};

    index_t sum() const { return each[0] + each[1]; }

    friend bool operator==(const buffer_bytes&, const buffer_bytes&) = default;
};

struct piece_limits {
    // A piece needs up to a quarter, or all where smaller ones would have short runs, or more if it
    // cannot be cut.
    index_t bytes;
    index_t elements;   // of the result, so that threads have pieces to share
    index_t least_run;  // in bytes: shorter runs of the destination are slow to write
};

class piece_cutter {
public:
    // Takes the regions of a piece's points and the buffers that it needs. False stops the cutting.
    using sink = callback<bool(const region*, const buffer_bytes&)>;

    // `cuts` are the points between the stages.
    piece_cutter(const pipeline& whole, list_view<const std::size_t> cuts, piece_limits limits)
        : whole_(whole), cuts_(cuts), limits_(limits), last_(last_point(whole)) {
        at_.append(last_ + 1);
        for (std::size_t axis = 0; axis < whole.to.axes.size(); ++axis) order_.push_back(axis);
        sort_loops(order_.begin(), order_.end(), [&](std::size_t axis) {
            return -magnitude(stride_of(whole.dst, whole.to.axes[axis]));
        });
    }

    // False if `emit` stopped it, or memory ran out.
    OPSLIB_PLANNING bool run(sink emit) {
        if (at_.failed()) return false;
        const region all = whole_result(whole_);
        heap_list<uncut> waiting;
        waiting.push_back({all, measure_of(all)});
        if (waiting.failed()) return false;
        least_work_ = waiting.back().found.work;
        while (!waiting.empty()) {
            const uncut next = waiting.back();
            waiting.truncate(waiting.size() - 1);
            if (!cut_in_two(next, waiting)) {
                work_ += next.found.work;
                at_[last_] = next.part;
                walk_regions_back(whole_, at_.data());
                if (!emit(at_.data(), next.found.buffers)) return false;
            }
        }
        return !waiting.failed();
    }

    // How many times the work of the uncut stages the pieces take.
    double waste() const { return work_ / least_work_; }

private:
    struct measure {
        buffer_bytes buffers;
        double work = 0;  // bytes, and what their runs cost in bytes

        friend bool operator==(const measure&, const measure&) = default;
    };

    struct uncut {
        region part;
        measure found;
    };

    struct halving {
        std::size_t axis = no_axis;
        index_t first_count = 0;
        measure halves[2];
        double added_work = 0;
        double freed = 0;  // bytes of the buffers, in the mean of the halves
    };

    struct choice {
        index_t count = 0;  // of the part
        measure found;
        std::size_t axis = no_axis;
        double freed = 0;
    };

    static double as_real(index_t count) { return static_cast<double>(count); }

    // The elements of a region that lie in a row, if its tensor has these strides.
    static index_t run_in(const geometry& tensor, const region& part) {
        index_t run = 1;
        for (const block& inner : tensor.blocks)
            if (part.axes[inner.axis].count >= inner.size) run *= inner.size;
        for (index_t before = 0; before != run;) {
            before = run;
            for (std::size_t axis = 0; axis < part.axes.size(); ++axis)
                if (magnitude(tensor.axes[axis].stride) == run)
                    run *= divide_up(part.axes[axis].count, tensor.block_extent(axis));
        }
        return run;
    }

    OPSLIB_PLANNING measure measure_of(const region& part) {
        constexpr double bytes_for_a_run = 192, bytes_for_a_row = 16;
        at_[last_] = part;
        walk_regions_back(whole_, at_.data());
        measure found;
        const auto add_tensor = [&](index_t count, index_t size, index_t run) {
            found.work += as_real(count) * (as_real(size) + bytes_for_a_run / as_real(run));
        };
        add_tensor(at_[0].count(), whole_.element_size, run_in(whole_.src, at_[0]));
        region first_copy = part;
        for (std::size_t axis = 0; axis < part.axes.size(); ++axis)
            if (is_copies(whole_.to, axis)) first_copy.axes[axis].count = 1;
        const index_t size = whole_.output_size,
                      run = run_in(whole_.dst, stage::written(whole_, first_copy));
        add_tensor(part.count(), run * size < limits_.least_run ? 3 * size : size, run);
        for (std::size_t i = 0; i < cuts_.size(); ++i) {
            const region& held = at_[cuts_[i]];
            const index_t each = element_size_at(whole_, cuts_[i]);
            index_t& bytes = found.buffers.each[i % 2];
            bytes = std::max(bytes, round_up(held.count() * each, 64));
            const index_t row = held.axes.empty() ? 1 : held.axes.back().count;
            found.work += as_real(held.count()) * (as_real(each) + bytes_for_a_row / as_real(row));
        }
        return found;
    }

    static region part_of(region part, std::size_t axis, index_t first, index_t count) {
        part.axes[axis].first += first;
        part.axes[axis].count = count;
        return part;
    }

    // Long axes are halved at a multiple of 64, which suits vectors and cache lines, and
    // makes most pieces alike. A block of the destination is cut only if it is all that is left.
    halving halve(const region& part, const measure& found, std::size_t axis) {
        const index_t count = part.axes[axis].count;
        const index_t in_block = whole_.dst.block_extent(whole_.to.axes[axis].source);
        index_t unit = count >= 128 ? 64 : count >= 32 ? 16 : 1;
        if (count > in_block) unit = round_up(unit, in_block);
        halving made{axis, round_up(count / 2, unit), {}};
        made.halves[0] = measure_of(part_of(part, axis, 0, made.first_count));
        made.halves[1] =
            measure_of(part_of(part, axis, made.first_count, count - made.first_count));
        made.added_work = made.halves[0].work + made.halves[1].work - found.work;
        made.freed = as_real(found.buffers.sum()) -
                     as_real(made.halves[0].buffers.sum() + made.halves[1].buffers.sum()) / 2;
        return made;
    }

    OPSLIB_PLANNING halving best_halving(const region& part, const measure& found) {
        const double bytes = as_real(found.buffers.sum());
        const auto price = [&](const halving& way) {
            return (way.added_work + found.work / 32) / way.freed;
        };
        halving best;
        for (const std::size_t axis : order_) {
            if (part.axes[axis].count == 1) continue;
            const halving tried = halve(part, found, axis);
            if (tried.freed < bytes / 8) continue;
            if (best.axis == no_axis || price(tried) < price(best)) best = tried;
            if (best.freed > 0.4 * bytes && best.added_work < found.work / 32) break;
        }
        if (found.buffers.sum() <= limits_.bytes ||
            (best.axis != no_axis && best.added_work < found.work))
            return best;
        // Where an axis wraps, only a stretch between two seams needs less.
        for (const std::size_t axis : order_) {
            const index_t count = part.axes[axis].count;
            const index_t sample = divide_up(count, 16);
            for (const index_t first : {index_t{0}, count * 3 / 5})
                if (2 * measure_of(part_of(part, axis, first, sample)).buffers.sum() <
                    found.buffers.sum())
                    return halve(part, found, axis);
        }
        return best;
    }

    // It has no axis if the piece is to stay whole.
    halving wanted_halving(const region& part, const measure& found) {
        const index_t bytes = found.buffers.sum();
        if (bytes > limits_.bytes / 4) {
            const halving way = best_halving(part, found);
            if (bytes > limits_.bytes || (way.axis != no_axis && way.added_work <= found.work / 16))
                return way;
        }
        for (const std::size_t axis : order_)
            if (part.count() > limits_.elements && part.axes[axis].count > 1)
                return halve(part, found, axis);
        return {};
    }

    // Most parts measure the same as an earlier one, and are halved as it was if that frees as
    // much.
    halving halving_of(const region& part, const measure& found) {
        const index_t count = part.count();
        for (const choice& earlier : choices_) {
            if (earlier.count != count || earlier.found != found) continue;
            if (earlier.axis == no_axis) return {};
            if (part.axes[earlier.axis].count == 1) continue;
            const halving way = halve(part, found, earlier.axis);
            if (way.freed == earlier.freed) return way;
        }
        const halving way = wanted_halving(part, found);
        choices_[chosen_++ % std::size(choices_)] = {count, found, way.axis, way.freed};
        return way;
    }

    // Gives false, or adds the second half and then the first.
    OPSLIB_PLANNING bool cut_in_two(const uncut& next, heap_list<uncut>& waiting) {
        const auto& [part, found] = next;
        const halving way = halving_of(part, found);
        if (way.axis == no_axis) return false;
        const index_t rest = part.axes[way.axis].count - way.first_count;
        waiting.push_back({part_of(part, way.axis, way.first_count, rest), way.halves[1]});
        waiting.push_back({part_of(part, way.axis, 0, way.first_count), way.halves[0]});
        return true;
    }

    const pipeline& whole_;
    list_view<const std::size_t> cuts_;
    piece_limits limits_;
    std::size_t last_;
    inline_list<std::size_t, max_rank> order_;  // the result's axes, the destination's widest first
    heap_list<region> at_;
    choice choices_[32];
    std::size_t chosen_ = 0;
    double least_work_ = 1;
    double work_ = 0;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
