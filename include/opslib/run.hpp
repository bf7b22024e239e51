/// Running ops and planning them, on any backend.
#pragma once

#include <vector>

#include <opslib/core.hpp>
#include <opslib/core/custom_call.hpp>
#include <opslib/host/custom.hpp>
#include <opslib/host/plan.hpp>
#include <opslib/schedule/blocked_plan.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

// The class through which a linear call reaches its kernels.
template <class Backend, class Op, class Src, class Dst>
using mover_for = plan<Backend, element_for<Op, Src, Dst, Src>, element_for<Op, Src, Dst, Dst>>;

template <class Side>
using first_source_t =
    std::remove_cvref_t<decltype(std::get<0>(as_tuple(std::declval<const Side&>())))>;

template <class Side>
concept has_scales =
    std::tuple_size_v<std::remove_cvref_t<decltype(as_tuple(std::declval<const Side&>()))>> != 1;

template <class Backend, class Op, class Sources, class Dst, class Src = first_source_t<Sources>>
using plan_for = std::conditional_t<
    has_scales<Sources> && !(on_host<Backend> && at_run_time<Op, Src, Dst>),
    blocked_plan<Backend, element_for<Op, Src, Dst, Src>, element_for<Op, Src, Dst, Dst>>,
    std::conditional_t<at_run_time<Op, Src, Dst>, typename device_for<Backend>::any_plan,
                       mover_for<Backend, Op, Src, Dst>>>;

// An op that expands can still have `run` overloads, and they come first.
template <class Backend, class Op, class Src, class Dst>
concept runs_itself = traits_of<Backend, Op, Src, Dst>::has_overload;

template <class Op, class Src, class Dst>
OPSLIB_INLINE status describe_linear(const Op& operation, const Src& src, const Dst& dst,
                                     transfer& call) {
    if constexpr (at_run_time<Op, Src, Dst>)
        return detail::describe_at_run_time(operation, src, dst, call);
    else
        return detail::describe(operation, src, dst, call);
}

template <class Backend, class Op, class Src, class Dst>
result<shared_schedule<Backend>> schedule_linear(const Backend& backend, const Op& operation,
                                                 const Src& src, const Dst& dst,
                                                 const plan_options& options) {
    transfer call;
    if (const status valid = detail::describe_linear(operation, src, dst, call); !valid)
        return valid;
    return plan_access::make<mover_for<Backend, Op, Src, Dst>>(backend, call, options.kernel);
}

template <class Backend, class Op, class Src, class Dst>
status run_linear(const Backend& backend, const Op& operation, const Src& src, const Dst& dst) {
    transfer call;
    if (const status valid = detail::describe_linear(operation, src, dst, call); !valid)
        return valid;
    return plan_access::move<mover_for<Backend, Op, Src, Dst>>(backend, call, src, dst);
}

// These three take a source and then any scales.
template <class Backend, class Op, class... Src, class Dst>
result<shared_schedule<Backend>> schedule_fused(const Backend& backend, const Op& operation,
                                                const std::tuple<Src...>& sources, const Dst& dst,
                                                const plan_options& options) {
    if constexpr (is_linear<Op>()) {
        return detail::schedule_linear(backend, operation, std::get<0>(sources), dst, options);
    } else {
        if constexpr (std::same_as<Op, any_op> && sizeof...(Src) == 1)
            if (detail::facts_of_op(operation).is_linear)
                return detail::schedule_linear(backend, operation, std::get<0>(sources), dst,
                                               options);
        return std::apply(
            [&](const auto&... each) {
                return detail::schedule_chain(backend, operation, options, false, dst, each...);
            },
            sources);
    }
}

template <class Backend, class Op, class... Src, class Dst>
status run_fused(const Backend& backend, const Op& operation, const std::tuple<Src...>& sources,
                 const Dst& dst) {
    if constexpr (is_linear<Op>()) {
        return detail::run_linear(backend, operation, std::get<0>(sources), dst);
    } else {
        if constexpr (std::same_as<Op, any_op> && sizeof...(Src) == 1)
            if (detail::facts_of_op(operation).is_linear)
                return detail::run_linear(backend, operation, std::get<0>(sources), dst);
        const auto run_chain = [&](const auto&... each) {
            const auto made = detail::schedule_chain(backend, operation, {}, true, dst, each...);
            return made ? detail::run_on(**made, each.data()..., dst.data()) : made.error();
        };
        return std::apply(run_chain, sources);
    }
}

template <class Op, class... Src, class Dst>
status check_fused(const Op& operation, const std::tuple<Src...>& sources, const Dst& dst) {
    if constexpr (is_linear<Op>()) {
        transfer call;
        return detail::describe_linear(operation, std::get<0>(sources), dst, call);
    } else {
        return std::apply(
            [&](const auto&... each) { return detail::check_steps(operation, dst, each...); },
            sources);
    }
}

template <class Backend, class Op, class... Src, class... Dst>
status run_overload(const Backend& backend, const Op& operation, const std::tuple<Src...>& sources,
                    const std::tuple<Dst...>& destinations) {
    if (const status valid = check_custom_call(operation, sources, destinations); !valid)
        return valid;
    const auto readable = std::apply(
        [](const auto&... source) { return std::make_tuple(internals::read_only(source)...); },
        sources);
    const status outcome = std::apply(
        [&](const auto&... destination) {
            return run_custom(typename Backend::memory_space{}, backend, operation, readable,
                              destination...);
        },
        destinations);
    return outcome ? outcome : blame(outcome, name_of<Op>);
}

template <class Backend, class Op, class Src, class Dst>
constexpr bool explain_plan() {
    if constexpr (explain_op<Op>()) {
        static_assert(fusable_op<Op>,
                      "Only built-in ops and ops with expand() have plans and kernels: call run.");
        return explain_call<Backend, Op, Src, Dst>();
    }
    return false;
}

}  // namespace detail::inline OPSLIB_ISA

inline namespace OPSLIB_ISA {

/// Runs an op. The destination must have the inferred shape. Several sources or destinations go as
/// `std::tie(a, b)`. A refused call has written nothing.
template <detail::backend Backend, class Op, class Src, class Dst>
status run(const Backend& backend, const Op& operation, const Src& src, const Dst& dst) {
    if constexpr (!detail::explain_op<Op>())
        return {};
    else if constexpr (!detail::explain_call<Backend, Op, Src, Dst>())
        return {};
    else if constexpr (detail::runs_itself<Backend, Op, Src, Dst>)
        return detail::run_overload(backend, operation, detail::as_tuple(src),
                                    detail::as_tuple(dst));
    else
        return detail::run_fused(backend, operation, detail::as_tuple(src),
                                 std::get<0>(detail::as_tuple(dst)));
}

/// Makes every decision for a call once. The views give shapes and layouts; their pointers may be
/// null. With an `any_op` or an `any_view`, the plan is an `any_plan`. The source of a blocked op
/// goes with its scales, as for `run`, and its plan is a `blocked_plan` or an `any_plan`.
template <detail::backend Backend, class Op, detail::views Src, detail::tensor_view Dst>
result<detail::plan_for<Backend, Op, Src, Dst>> make_plan(const Backend& backend,
                                                          const Op& operation, const Src& src,
                                                          const Dst& dst,
                                                          const plan_options& options = {}) {
    static_assert(detail::explain_plan<Backend, Op, Src, Dst>());
    return detail::plan_access::adopt<detail::plan_for<Backend, Op, Src, Dst>>(
        detail::schedule_fused(backend, operation, detail::as_tuple(src), dst, options));
}

/// Whether the backend can run the op on these very shapes and, if not, why. Pointers may be null.
/// A call that is not `runnable` gets `unsupported`.
template <detail::backend Backend, op Op, detail::views Src, detail::views Dst>
status can_run([[maybe_unused]] const Backend& backend, const Op& operation, const Src& src,
               const Dst& dst) {
    if constexpr (!runnable<Backend, Op, Src, Dst>) {
        return detail::blame(
            status(errc::unsupported,
                   "this backend cannot run it for these element types and layouts"),
            detail::name_of<Op>);
    } else {
        const auto& sources = detail::as_tuple(src);
        const auto& destinations = detail::as_tuple(dst);
        status valid;
        if constexpr (detail::runs_itself<Backend, Op, Src, Dst>)
            valid = detail::check_custom_call(operation, sources, destinations);
        else
            valid = detail::check_fused(operation, sources, std::get<0>(destinations));
        // Found by lookup, where a device may lack something.
        const typename Backend::memory_space space;
        if constexpr (requires { ask_device(space, backend, operation, src, dst); })
            if (valid) return ask_device(space, backend, operation, src, dst);
        return valid;
    }
}

/// The kernels that can run a call, best first and "reference" last. `make_plan` takes any of them.
template <detail::backend Backend, class Op, detail::views Src, detail::tensor_view Dst>
result<std::vector<std::string_view>> kernels_for(const Backend& backend, const Op& operation,
                                                  const Src& src, const Dst& dst) {
    static_assert(detail::explain_plan<Backend, Op, Src, Dst>());
    const auto made = detail::schedule_fused(backend, operation, detail::as_tuple(src), dst, {});
    if (!made) return made.error();
    return (*made)->kernels();
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
