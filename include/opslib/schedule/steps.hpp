// Schedules for the ops that are not linear.
#pragma once

#include <opslib/call/view_lists.hpp>
#include <opslib/lower/steps.hpp>
#include <opslib/schedule/plans.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// For a call whose pipelines apply `Op` to elements of type `In`.
template <class Op, class In, class Backend>
result<shared_schedule<Backend>> schedule_call(const Backend& backend, checked_call&& call,
                                               const plan_options& options) {
    return schedule<device_for<Backend>>::make(
        device_of(backend, step_needs<In, output_t<Op, In>, converted_types<Op, In>()>{}),
        std::move(call), &lower_steps, options.kernel);
}

template <class Op, class Src, class Dst>
status check_steps(const Op& operation, const Src& src, const Dst& dst) {
    pipeline only;
    return detail::describe_pipeline(name_of<Op>, operation, src, dst, only);
}

// Not inlined, like its kin: their large frames must be gone when the kernels run.
template <class Backend, class Op, class Src, class Dst>
OPSLIB_NOINLINE result<shared_schedule<Backend>> schedule_steps(const Backend& backend,
                                                                const Op& operation, const Src& src,
                                                                const Dst& dst,
                                                                const plan_options& options) {
    pipeline only;
    if (const status valid = detail::describe_pipeline(name_of<Op>, operation, src, dst, only);
        !valid)
        return valid;
    checked_call call(name_of<Op>, 1, 1);
    call.add_with_operands(only);
    return detail::schedule_call<Op, typename Src::value_type>(backend, std::move(call), options);
}

// Runs a concat or a split once. Each side is a range or a tuple of views.
template <class Device, class Sources, class Destinations>
status run_on_views(const result<shared<schedule<Device>>>& made, const Sources& sources,
                    const Destinations& destinations) {
    if (!made) return made.error();
    const checked_call& call = (*made)->call();
    heap_list<typename Device::address> all;
    const auto add = [&](const auto& tensor) { return all.push_back(tensor.data()), status(); };
    (void)detail::check_each(sources, add);
    (void)detail::check_each(destinations, add);
    if (all.failed()) return blame(no_memory, call.op);
    return (*made)->run(call.sources, call.destinations,
                        [&](std::size_t number) { return all[number]; });
}

}  // namespace opslib::detail::inline OPSLIB_ISA
