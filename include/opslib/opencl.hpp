/// Every operator on an OpenCL 1.2 device, through Boost.Compute. Link `opslib::opencl`.
#pragma once

#include <opslib/opencl/any_device_view.hpp>
#include <opslib/opencl/custom.hpp>
#include <opslib/opencl/plan.hpp>
#include <opslib/opslib.hpp>

namespace opslib::inline OPSLIB_ISA {

/// As `run`, once the events of `after` have completed. Gives the event of the work's end.
template <class Op, class Src, class Dst>
result<boost::compute::event> enqueue(const opencl& backend, const Op& operation, const Src& src,
                                      const Dst& dst, const boost::compute::wait_list& after = {}) {
    if constexpr (!detail::explain_op<Op>()) {
        return status();
    } else if constexpr (!detail::explain_call<opencl, Op, Src, Dst>()) {
        return status();
    } else if constexpr (detail::runs_itself<opencl, Op, Src, Dst>) {
        // The op's own commands are unknown, so they go between a barrier and a marker for all.
        const auto between = [&](detail::ocl::sequence& order) {
            if (!after.empty()) order.add(clEnqueueBarrierWithWaitList);
            const status outcome = opslib::run(backend, operation, src, dst);
            if (outcome) order.follow_whole_queue();
            return outcome;
        };
        return detail::ocl::submit(backend, detail::name_of<Op>, &after, between);
    } else if constexpr (!detail::is_linear<Op>()) {
        const auto& from = std::get<0>(detail::as_tuple(src));
        const auto& to = std::get<0>(detail::as_tuple(dst));
        const auto made = opslib::make_plan(backend, operation, from, to);
        if (!made) return made.error();
        return made->enqueue(from.data(), to.data(), after);
    } else {
        const auto& from = std::get<0>(detail::as_tuple(src));
        const auto& to = std::get<0>(detail::as_tuple(dst));
        detail::transfer call;
        if (const status valid = detail::describe_linear(operation, from, to, call); !valid)
            return valid;
        return detail::ocl::move_once(backend, call, from.data(), to.data(), &after);
    }
}

}  // namespace opslib::inline OPSLIB_ISA
