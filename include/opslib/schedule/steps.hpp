// Schedules for the ops that are not linear, and for concat, split and fill.
#pragma once

#include <opslib/call/concat.hpp>
#include <opslib/call/fill.hpp>
#include <opslib/call/split.hpp>
#include <opslib/call/view_lists.hpp>
#include <opslib/lower/steps.hpp>
#include <opslib/schedule/plans.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

OPSLIB_PLANNING inline status describe_one(const call_arguments& given, checked_call& call) {
    pipeline only;
    const status valid =
        describe_chain(given.operation, *given.src, given.scales, *given.dst, only);
    if (!valid) return valid;
    set_scale_operands(only, call);
    call.add_with_operands(only);
    return {};
}

// `device()` gives a result of the device. It is asked only once the call has passed its checks.
template <class Device>
result<shared<schedule<Device>>> schedule_steps(const call_arguments& given, const auto& device) {
    const auto make = [&](auto* describe, const std::string_view& name, std::size_t sources,
                          std::size_t destinations) -> result<shared<schedule<Device>>> {
        checked_call call(name, sources, destinations);
        if (const status valid = describe(given, call); !valid) return blame(valid, name);
        return schedule<Device>::make(device(), std::move(call), &lower_steps, given.kernel);
    };
    const std::size_t parts = given.parts.size;
    if (given.kind == call_kind::concat) return make(&describe_concat, concat_name, parts, 1);
    if (given.kind == call_kind::split) return make(&describe_split, split_name, 1, parts);
    if (given.kind == call_kind::fill) return make(&describe_fill, fill_name, 0, 1);
    return make(&describe_one, *given.operation.name, 1 + given.scales.size(), 1);
}

template <class View>
inline constexpr type_set types_in =
    untyped_view<View> ? all_types : set_of(dtype_of<typename View::value_type>);

template <class Op, class Src, class Dst, class... Scales>
using needs_of =
    step_needs<element_for<Op, Src, Dst, Src>, element_for<Op, Src, Dst, Dst>,
               (converted_types<Op, element_for<Op, Src, Dst, Src>>() | ... | types_in<Scales>)>;

// Not inlined, like its kin: their frames must be gone when the kernels run.
template <class Backend, class Op, class Dst, class Src, class... Scales>
OPSLIB_NOINLINE result<shared_schedule<Backend>> schedule_chain(
    const Backend& backend, const Op& operation, const plan_options& options, bool runs_once,
    const Dst& dst, const Src& src, const Scales&... scales) {
    const any_arrangement &from = src, &to = dst;
    const std::initializer_list<any_arrangement> further{scales...};
    return schedule_call(backend, needs_of<Op, Src, Dst, Scales...>{},
                         {.kind = call_kind::chain,
                          .kernel = options.kernel,
                          .runs_once = runs_once,
                          .operation = detail::refer_to(operation),
                          .src = &from,
                          .dst = &to,
                          .scales = {further.begin(), further.size()}});
}

// Runs a concat or a split once. Each side is a range or a tuple of views.
template <class Backend, class Sources, class Destinations>
status run_on_views(const std::string_view& name, const result<shared_schedule<Backend>>& made,
                    const Sources& sources, const Destinations& destinations) {
    if (!made) return made.error();
    heap_list<typename device_for<Backend>::address> all;
    const auto add = [&](const auto& tensor) { return all.push_back(tensor.data()), status(); };
    (void)detail::check_each(sources, add);
    const std::size_t read = all.size();
    (void)detail::check_each(destinations, add);
    if (all.failed()) return blame(no_memory, name);
    return (*made)->run(read, all.size() - read, [&](std::size_t number) { return all[number]; });
}

}  // namespace opslib::detail::inline OPSLIB_ISA
