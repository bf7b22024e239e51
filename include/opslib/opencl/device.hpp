// An OpenCL queue as a device, in the sense of schedule/device.hpp.
#pragma once

#include <opslib/opencl/submission.hpp>
#include <opslib/schedule/plans.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

namespace ocl {

struct device : launcher {
    template <class T>
    using pointer = device_ptr<T>;
    using address = ocl::address;
    using schedule_base = counted;
    using held = schedule<device>;
    using any_plan = plan<opencl, void, void>;
    using jobs = staged_jobs;
    using submission = ocl::submission;
    using event = compute::event;
    using wait_list = compute::wait_list;

    opencl backend;
    bool by_reference = false;
    staged_jobs::options staging = {};

    std::string_view force(std::string_view name) {
        staging.forced = name == stages_name;
        if (staging.forced) return stages_name;
        staging.plan = nullptr;
        by_reference = name == reference_kernel;
        choice.forced = kernel_named(name);
        return by_reference ? reference_kernel : choice.forced ? choice.forced->name : "";
    }

    // Past some number of nests, their launches take longer than the reference kernel does for all
    // the elements.
    task_budget budget_for(const pipeline& next) const {
        const device_limits& limits = choice.limits;
        if (by_reference || !tables_fit(next) || !indices_fit(next, limits)) return {0, true};
        return {std::max(next.count / reference_elements_per_launch(limits), few_nests), true};
    }

    void kernels_for(const task& given, const checked_call&,
                     callback<void(std::string_view)> emit) const {
        if (given.kind == action::per_element) return emit(reference_kernel);
        const device_limits& limits = choice.limits;
        const std::optional<piece> work = main_piece(given, limits);
        for (const bool well : {true, false})
            for (const kernel& candidate : work ? kernels_of(*work) : list_view<const kernel>())
                if (candidate.rate(*work, limits) != fit::cannot &&
                    suits(candidate, *work, limits) == well)
                    emit(candidate.name);
    }

    template <class Body>
    static status guard(const Body& body) {
        return guarded(body);
    }

    template <class Body>
    result<compute::event> enqueue(const std::string_view& op, address_list<device> addresses,
                                   const Body& body, const compute::wait_list* waits) const {
        return ocl::submit(backend, op, waits, [&](sequence& order) {
            submission work(*this, order, addresses);
            return body(work);
        });
    }
    template <class Body>
    status submit(const std::string_view& op, address_list<device> addresses,
                  const Body& body) const {
        return enqueue(op, addresses, body, nullptr).error();
    }
};

}  // namespace ocl

// One device serves every op: it builds the programs that it needs.
inline result<ocl::device> device_of(const opencl& backend, bool runs_once = false) {
    auto tools = ocl::guarded([&] { return ocl::launcher::of(backend); });
    if (!tools) return tools.error();
    tools->runs_once = runs_once;
    return ocl::device{*tools, backend};
}

template <>
struct device_in<device_memory> : std::type_identity<ocl::device> {};

}  // namespace opslib::detail::inline OPSLIB_ISA
