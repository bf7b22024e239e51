/// Every operator on an OpenCL 1.2 device, through Boost.Compute. Link `opslib::opencl`.
#pragma once

#include <opslib/opencl/any_device_view.hpp>
#include <opslib/opencl/custom.hpp>
#include <opslib/opencl/plan.hpp>
#include <opslib/opslib.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// The views are the operands in order.
template <class... Views>
result<compute::event> enqueue_once(const result<shared_schedule<opencl>>& made,
                                    const compute::wait_list& after, const Views&... tensors) {
    if (!made) return made.error();
    return detail::enqueue_on(**made, after, tensors.data()...);
}

template <class Op, class Src, class Dst>
result<compute::event> enqueue_linear(const opencl& backend, const Op& operation, const Src& src,
                                      const Dst& dst, const compute::wait_list& after) {
    transfer call;
    if (const status valid = detail::describe_linear(operation, src, dst, call); !valid)
        return valid;
    return ocl::move_once(backend, call, src.data(), dst.data(), &after);
}

// For a source and then any scales.
template <class Op, class... Src, class Dst>
result<compute::event> enqueue_fused(const opencl& backend, const Op& operation,
                                     const std::tuple<Src...>& sources, const Dst& dst,
                                     const compute::wait_list& after) {
    if constexpr (is_linear<Op>()) {
        return ocl::enqueue_linear(backend, operation, std::get<0>(sources), dst, after);
    } else {
        if constexpr (std::same_as<Op, any_op> && sizeof...(Src) == 1)
            if (detail::facts_of_op(operation).is_linear)
                return ocl::enqueue_linear(backend, operation, std::get<0>(sources), dst, after);
        const auto enqueue_chain = [&](const auto&... each) {
            const auto made = detail::schedule_chain(backend, operation, {}, true, dst, each...);
            return ocl::enqueue_once(made, after, each..., dst);
        };
        return std::apply(enqueue_chain, sources);
    }
}

// Not a class derived from one, which may have a `run` of its own.
template <class Op>
concept op_of_several =
    std::same_as<Op, concat_op> || std::same_as<Op, split_op> || std::same_as<Op, gather_op> ||
    std::same_as<Op, gather_elements_op> || std::same_as<Op, gather_nd_op>;

template <op_of_several Op, class Sources, class Destinations>
result<compute::event> enqueue_several(const opencl& backend, const Op& operation,
                                       const Sources& sources, const Destinations& destinations,
                                       const compute::wait_list& after) {
    if (const status valid = detail::check_custom_call(operation, sources, destinations); !valid)
        return valid;
    const auto schedule_for = [&](const auto&... tensors) {
        const auto all = std::tie(tensors...);
        if constexpr (std::same_as<Op, concat_op>)
            return detail::schedule_concat(backend, detail::views_between<0, 1>(tensors...),
                                           std::get<sizeof...(tensors) - 1>(all), operation.axis(),
                                           copy_op{}, {}, true);
        else if constexpr (std::same_as<Op, split_op>)
            return detail::schedule_split(backend, std::get<0>(all),
                                          detail::views_between<1, 0>(tensors...), operation.axis(),
                                          copy_op{}, {}, true);
        else
            return detail::schedule_picking(backend, internals::of(operation), copy_op{},
                                            tensors..., {}, true);
    };
    return std::apply(
        [&](const auto&... tensors) {
            return ocl::enqueue_once(schedule_for(tensors...), after, tensors...);
        },
        std::tuple_cat(sources, destinations));
}

// The op's own commands are unknown, so they go between a barrier and a marker for all.
template <class Op, class Src, class Dst>
result<compute::event> enqueue_custom(const opencl& backend, const Op& operation, const Src& src,
                                      const Dst& dst, const compute::wait_list& after) {
    return ocl::submit(backend, name_of<Op>, &after, [&](sequence& order) {
        if (!after.empty()) order.add(clEnqueueBarrierWithWaitList);
        const status outcome = opslib::run(backend, operation, src, dst);
        if (outcome) order.follow_whole_queue();
        return outcome;
    });
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl

namespace opslib::detail::inline OPSLIB_ISA {

// For `can_run`, once the call has passed its checks. It builds nothing. A backend without a queue
// has no device to ask, and a custom op has kernels of its own.
template <class Op, class Src, class Dst>
status ask_device(device_memory, const opencl& backend, const Op& operation, const Src& src,
                  const Dst& dst) {
    constexpr bool is_fused = !runs_itself<opencl, Op, Src, Dst>;
    if (!ocl::queue_of(backend).get() || !(is_fused || ocl::op_of_several<Op>)) return {};
    const result<ocl::device> device = device_of(backend);
    status able = device.error();
    if constexpr (is_fused) {
        if constexpr (!is_linear<Op>()) {
            pipeline only;
            const auto describe = [&](const auto&... each) {
                const any_arrangement all[] = {each...};
                return describe_chain(detail::refer_to(operation), all[0],
                                      list_view<const any_arrangement>(all).from(1),
                                      std::get<0>(detail::as_tuple(dst)), only);
            };
            if (able) able = std::apply(describe, detail::as_tuple(src));
            if (able && only.count != 0) able = device->guard([&] { return device->check(only); });
        }
    }
    return able ? able : blame(able, name_of<Op>);
}

}  // namespace opslib::detail::inline OPSLIB_ISA

namespace opslib::inline OPSLIB_ISA {

/// As `run`, once the events of `after` have completed. Gives the event of the work's end.
template <class Op, class Src, class Dst>
result<boost::compute::event> enqueue(const opencl& backend, const Op& operation, const Src& src,
                                      const Dst& dst, const boost::compute::wait_list& after = {}) {
    if constexpr (!detail::explain_op<Op>())
        return status();
    else if constexpr (!detail::explain_call<opencl, Op, Src, Dst>())
        return status();
    else if constexpr (detail::ocl::op_of_several<Op>)
        return detail::ocl::enqueue_several(backend, operation, detail::as_tuple(src),
                                            detail::as_tuple(dst), after);
    else if constexpr (detail::runs_itself<opencl, Op, Src, Dst>)
        return detail::ocl::enqueue_custom(backend, operation, src, dst, after);
    else
        return detail::ocl::enqueue_fused(backend, operation, detail::as_tuple(src),
                                          std::get<0>(detail::as_tuple(dst)), after);
}

/// As `fill`, once the events of `after` have completed. Gives the event of the work's end.
template <detail::tensor_view Dst>
result<boost::compute::event> enqueue_fill(
    const opencl& backend, const Dst& dst,
    const detail::fill_value<typename Dst::value_type>& value,
    const boost::compute::wait_list& after = {}) {
    return detail::ocl::enqueue_once(detail::schedule_fill(backend, dst, value, {}, true), after,
                                     dst);
}

}  // namespace opslib::inline OPSLIB_ISA
