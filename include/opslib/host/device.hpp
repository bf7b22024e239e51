// Host memory as a device, in the sense of schedule/device.hpp.
#pragma once

#include <opslib/host/jobs.hpp>
#include <opslib/host/schedule.hpp>
#include <opslib/host/submission.hpp>

namespace opslib {
class any_plan;
}

namespace opslib::detail::inline OPSLIB_ISA {

struct host_device : host_kernels {
    template <class T>
    using pointer = T*;
    using address = host_schedule::address;
    using schedule_base = host_schedule;
    using held = host_schedule;
    using any_plan = opslib::any_plan;
    using jobs = host_jobs<host_kernels>;
    using submission = host_submission;

    explicit host_device(const host_kernels& usable) : host_kernels(usable) {}

    OPSLIB_PLANNING std::string_view force(std::string_view name) {
        for (std::size_t f = 0; f < families; ++f) {
            for (const kernel& candidate : lists[f]) {
                if (candidate.name != name) continue;
                forced = &candidate;
                forced_family = static_cast<family>(f);
            }
        }
        for (kernel_list& list : lists)
            if (forces(family::reference) && &list != &(*this)[family::reference]) list = {};
        return forced ? forced->name : std::string_view();
    }

    task_budget budget_for(const pipeline& next) const {
        constexpr index_t most_nests = 4096;
        const bool able = is_tuned() && !forces(family::indexing) &&
                          (!next.pairs || !(*this)[family::converting].empty());
        return {able ? most_nests : 0, is_tuned()};
    }

    OPSLIB_PLANNING void kernels_for(const task& given, const checked_call& call,
                                     callback<void(std::string_view)> emit) const {
        const kernel_choice choice = movers(true);
        job trial;
        start_job(residence_of(call.bytes_written()), choice, given.work, trial);
        trial.start_notes<staging_request>() = {&given.origin, granule};
        for (const kernel& staging : (*this)[family::staging])
            if (given.kind == action::per_element && staging.rate(trial) < cannot)
                emit(staging.name);
        trial.start_notes<request>() = {&given, nullptr, &choice, passes,
                                        (*this)[family::converting]};
        for (const family next : families_for(given.kind)) {
            const kernel_list list = (*this)[next];
            cost costs[max_kernels];
            std::size_t order[max_kernels];
            std::size_t able = 0;
            for (std::size_t i = 0; i < list.size(); ++i)
                if ((costs[i] = rate_with_help(list[i], trial)) < cannot) order[able++] = i;
            sort_loops(order, order + able, [&](std::size_t i) { return costs[i]; });
            for (const std::size_t i : list_view(order, able)) emit(list[i].name);
        }
    }

    template <class Body>
    static status guard(const Body& body) {
        return body();
    }

    template <class Body>
    status submit(const std::string_view& op, callback<address(std::size_t)> addresses,
                  const Body& body) const {
        submission work(*this, addresses);
        const status outcome = body(work);
        return outcome ? outcome : blame(outcome, op);
    }
};

template <>
struct device_in<host_memory> : std::type_identity<host_device> {};

}  // namespace opslib::detail::inline OPSLIB_ISA
