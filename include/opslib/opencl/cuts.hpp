// Choosing where to cut a chain into stages on a device. Needs no OpenCL header.
//
// Times count launches. One takes a GPU about 3 microseconds, in which it moves some 9 MB.
#pragma once

#include <limits>
#include <new>
#include <vector>

#include <opslib/lower/cut_points.hpp>
#include <opslib/lower/stage.hpp>
#include <opslib/lower/steps.hpp>
#include <opslib/lower/tasks.hpp>
#include <opslib/opencl/constants.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// So many launches are always made, whatever else would be faster.
inline constexpr index_t few_nests = 16;

// What the reference kernel does of a short chain in the time of a launch.
constexpr index_t reference_elements_per_launch(const device_limits& limits) {
    return limits.compute_units * (limits.is_cpu ? 128 : 256);
}

// The source and the destination are the operands 0 and 1, and the buffers between stages follow.
inline constexpr std::size_t first_buffer = 2;
inline constexpr std::size_t buffer_count = 2;

// Each stage makes all that is needed of a tensor on the way: pieces would multiply the launches.
// Members throw std::bad_alloc.
class cut_planner {
public:
    explicit cut_planner(const device_limits& limits) : limits_(limits) {}

    // None if one pass within the budget is better. With `must_cut`, only if there is no cut.
    OPSLIB_PLANNING std::vector<pipeline> stages_of(const pipeline& given, task_budget budget,
                                                    bool must_cut, bool runs_once) {
        if (!can_have_stages(given) || given.steps.size() > most_steps) return {};
        // A direct call has to repay the search and its buffers.
        const double toll = runs_once ? 100 + 20 * static_cast<double>(given.steps.size()) : 0;
        double limit = never;
        if (!must_cut) {
            const double by_reference = time_by_reference(given);
            if (by_reference <= toll) return {};
            const index_t nests = launches_of(given, budget.nests);
            if (nests != 0 && nests <= few_nests) return {};
            limit = ((nests == 0 ? by_reference : time_of(given, nests)) - toll) / margin;
        }
        prepare(given);
        return cheapest_below(limit);
    }

private:
    static constexpr double never = std::numeric_limits<double>::max();
    static constexpr double margin = 1.5;  // that stages have to gain, for their memory
    static constexpr double bytes_per_launch_and_unit = 64 << 10;
    static constexpr index_t most_nests = 32;  // of a stage
    static constexpr std::size_t most_steps = 64;

    // 0 if the tuned kernels cannot do it in `most`.
    static index_t launches_of(const pipeline& part, index_t most) {
        if (!tables_fit(part)) return 0;
        index_t count = 0;
        bool tuned = true;
        for_each_task(part, &lower_steps, {most, true}, [&](const task& next) {
            tuned &= next.kind != action::per_element;
            ++count;
        });
        return tuned ? count : 0;
    }

    double time_of(const pipeline& part, index_t launches) const {
        const double bytes =
            static_cast<double>(std::min(part.src.count, part.count)) *
                static_cast<double>(part.element_size) +
            static_cast<double>(part.count) * static_cast<double>(part.output_size);
        return static_cast<double>(launches) +
               bytes / bytes_per_launch_and_unit / static_cast<double>(limits_.compute_units);
    }

    // That kernel takes each element through every axis of every step.
    double time_by_reference(const pipeline& whole) const {
        double axes = 0;
        for (const step& next : whole.steps) axes += static_cast<double>(next.out.size());
        return 1 + static_cast<double>(whole.count) * std::max(axes / 4, 1.0) /
                       static_cast<double>(reference_elements_per_launch(limits_));
    }

    void prepare(const pipeline& given) {
        whole_ = given;
        whole_.steps.truncate(0);
        std::size_t room = most_steps - given.steps.size();
        for (const step& next : given.steps) add_by_axes(next, room);
        if (whole_.failed()) throw std::bad_alloc();
        at_.assign(last_point(whole_) + 1, {});
        at_.back() = whole_result(whole_);
        walk_regions_back(whole_, at_.data());
        // The first stage takes the source at its own address, which keeps its alignment.
        for (index_range& axis : at_[0].axes) axis.first = 0;
    }

    // The nests of a pad that repeats elements multiply with each axis. As a step for each, it can
    // be cut.
    void add_by_axes(step rest, std::size_t& room) {
        const bool repeats = rest.kind == step_kind::pad && repeats_elements(rest.mode);
        for (std::size_t axis = 0; repeats && axis < rest.in.size() && room != 0; ++axis) {
            step one = rest;
            one.out = rest.in;
            one.out[axis] = rest.out[axis];
            if (one.out == rest.in || one.out == rest.out) continue;
            for (index_t& before : one.before) before = 0;
            std::swap(one.before[axis], rest.before[axis]);
            one.after.cover(one.out);
            rest.in = one.out;
            whole_.steps.push_back(one);
            --room;
        }
        whole_.steps.push_back(rest);
    }

    // A stage at either end may only copy, because a layout can be a transposition too.
    bool may_cut(std::size_t point) const {
        const bool at_an_end = point == 1 || (point + 2 == at_.size() && !whole_.accumulates());
        return at_[point].is_needed && is_worth_making(whole_, at_[point]) &&
               (at_an_end || divides_work(whole_, at_.data(), point));
    }

    const pipeline& stage_between(std::size_t first, std::size_t last) {
        part_.cut(whole_, first, last);
        pipeline& own = part_.own;
        if (own.failed()) throw std::bad_alloc();
        part_.aim(at_.data());
        if (last + 1 == at_.size()) {
            own.dst = whole_.dst;
            own.to = whole_.to;
            own.clears_padding = whole_.clears_padding;
        }
        return own;
    }

    // The shortest path from the first point to the last.
    std::vector<pipeline> cheapest_below(double limit) {
        struct stop {
            std::size_t point;
            double time;
            std::size_t previous = 0;
        };
        std::vector<stop> stops{{0, 0}};
        for (std::size_t point = 1; point < at_.size(); ++point)
            if (point + 1 == at_.size() || may_cut(point)) stops.push_back({point, limit});
        for (std::size_t from = 0; from < stops.size(); ++from) {
            const std::size_t end = stops.size() - (from == 0);
            for (std::size_t to = from + 1; to < end && stops[from].time < limit; ++to) {
                if (stops[from].time + 1 >= stops[to].time) continue;
                const pipeline& part = stage_between(stops[from].point, stops[to].point);
                const index_t launches = launches_of(part, most_nests);
                if (launches == 0) break;  // a longer stage seldom has fewer
                const double time = stops[from].time + time_of(part, launches);
                if (time < stops[to].time) stops[to] = {stops[to].point, time, from};
            }
        }
        std::vector<pipeline> stages;
        for (const stop* end = &stops.back(); end->point != 0 && end->time < limit;
             end = &stops[end->previous])
            stages.insert(stages.begin(), stage_between(stops[end->previous].point, end->point));
        for (std::size_t i = 0; i < stages.size(); ++i) {
            if (stages[i].failed()) throw std::bad_alloc();
            stages[i].source = i == 0 ? 0 : stages[i - 1].destination;
            stages[i].destination = i + 1 == stages.size() ? 1 : first_buffer + i % buffer_count;
        }
        return stages;
    }

    device_limits limits_;
    pipeline whole_;
    std::vector<region> at_;  // for each point
    stage part_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
