// A chain that runs as stages of tuned launches, through buffers that its plan owns.
#pragma once

#include <opslib/opencl/cuts.hpp>
#include <opslib/opencl/jobs.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

static_assert(buffer_count <= lent_buffers::most);

// The jobs of a call: of its one pass, or of the stages in its place. Members throw what OpenCL
// reports.
class staged_jobs : public jobs {
public:
    struct options {
        // `plan_stages` or null, so that a file with only linear ops does not compile it.
        bool (staged_jobs::*plan)(const pipeline&, task_budget&) = nullptr;
        bool forced = false;
    };

    // The device is a launcher with `staging`, and must outlive this.
    staged_jobs(const auto& device, const checked_call& call)
        : jobs(device, call), tools_(device), options_(device.staging) {}

    bool choose_way(const pipeline& only, task_budget& budget) {
        return !options_.plan || (this->*options_.plan)(only, budget);
    }

    // Unless stages are forced, a want of buffers only makes it slower.
    bool plan_stages(const pipeline& whole, task_budget& budget) {
        const std::vector<pipeline> stages =
            cut_planner(tools_.choice.limits)
                .stages_of(whole, budget, options_.forced, tools_.runs_once);
        if (stages.empty()) return true;
        lent_buffers::sizes bytes = {};
        for (const pipeline& each : list_view(stages).first(stages.size() - 1)) {
            index_t& size = bytes[each.destination - first_buffer];
            size = std::max(size, each.count * each.output_size);
        }
        if (!buffers_.allocate(tools_.kernels->context(), bytes)) return !options_.forced;
        stages_ = stages.size();
        for (const pipeline& each : stages)
            for_each_task(each, &lower_steps, {max_index, true},
                          [&](const task& next) { jobs::add(next); });
        if (tools_.runs_once) budget.nests = 0;  // the one pass serves only `kernels_for`
        return true;
    }

    void add(const task& given) {
        if (stages_ == 0) jobs::add(given);
    }

    // Only the first stage reads the source, and only the last writes the destination.
    bool reads_before_writing() const { return stages_ != 0; }

    std::string_view kernel_of(std::size_t task_number) const {
        return stages_ == 0 ? jobs::kernel_of(task_number) : stages_name;
    }

    std::string text() const {
        if (stages_ == 0) return jobs::text();
        return spliced({"\n  ", std::to_string(stages_), " stages through ",
                        std::to_string(buffers_.bytes()), " bytes:", jobs::text()});
    }

    void enqueue(sequence& order, callback<location(std::size_t)> location_of) const {
        if (stages_ == 0) return jobs::enqueue(order, location_of);
        buffers_.lend(order, [&](const lent_buffers::set& between) {
            jobs::enqueue(order, [&](std::size_t number) {
                return number < first_buffer ? location_of(number)
                                             : location{between[number - first_buffer].get()};
            });
        });
    }

private:
    const launcher& tools_;
    options options_;
    std::size_t stages_ = 0;
    mutable lent_buffers buffers_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
