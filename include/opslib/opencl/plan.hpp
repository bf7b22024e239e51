// Plans for the OpenCL backend.
#pragma once

#include <opslib/opencl/device.hpp>
#include <opslib/schedule/picks.hpp>
#include <opslib/schedule/steps.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// One type for every call, so that each of the schedules compiles once.
struct device_getter {
    const opencl& backend;
    bool runs_once;
    ocl::staged_jobs::options staging = {};

    result<ocl::device> operator()() const {
        result<ocl::device> made = device_of(backend, runs_once);
        if (made) made->staging = staging;
        return made;
    }
};

template <class In, class Out, type_set Types>
result<shared_schedule<opencl>> schedule_call(const opencl& backend, step_needs<In, Out, Types>,
                                              const call_arguments& given) {
    device_getter device{backend, given.runs_once};
    if (given.kind == call_kind::chain) device.staging.plan = &ocl::staged_jobs::plan_stages;
    return schedule_steps<dependent_t<ocl::device, In>>(given, device);
}

template <class In, class Out, type_set Types>
result<shared_schedule<opencl>> schedule_call(const opencl& backend, pick_needs<In, Out, Types>,
                                              const call_arguments& given) {
    return schedule_picks<dependent_t<ocl::device, In>>(given,
                                                        device_getter{backend, given.runs_once});
}

}  // namespace opslib::detail::inline OPSLIB_ISA

namespace opslib::inline OPSLIB_ISA {

/// Every decision for one op, pair of shapes and pair of layouts on one queue, and no buffer.
/// It runs on any buffers of the queue's context, at any offsets, from many threads at once.
/// `kernel_name()` is for offsets that are multiples of 16 bytes.
template <class In, class Out>
class plan<opencl, In, Out> : public detail::plan_base<opencl> {
public:
    /// Enqueues the work and does not wait for it.
    status run(const device_ptr<const In>& src, const device_ptr<Out>& dst) const {
        return detail::run_on(this->inner(), src, dst);
    }

    /// As `run`, once the events of `after` have completed. Gives the event of the work's end.
    result<boost::compute::event> enqueue(const device_ptr<const In>& src,
                                          const device_ptr<Out>& dst,
                                          const boost::compute::wait_list& after = {}) const {
        return detail::enqueue_on(this->inner(), after, src, dst);
    }

private:
    friend detail::plan_access;

    explicit plan(const detail::shared_schedule<opencl>& made) : detail::plan_base<opencl>(made) {}

    static result<detail::shared_schedule<opencl>> make(const opencl& backend,
                                                        const detail::transfer& call,
                                                        std::string_view kernel) {
        return detail::schedule<detail::ocl::device>::make(
            detail::device_of(backend), detail::checked_call(call), nullptr, kernel);
    }

    static status move(const opencl& backend, const detail::transfer& call,
                       const device_ptr<const In>& src, const device_ptr<Out>& dst) {
        return detail::ocl::move_once(backend, call, src, dst, nullptr).error();
    }
};

/// What `make_plan` gives on OpenCL for an `any_op` or an `any_device_view`. Its pointers count in
/// the elements that it was made for.
using any_device_plan = plan<opencl, void, void>;

}  // namespace opslib::inline OPSLIB_ISA
