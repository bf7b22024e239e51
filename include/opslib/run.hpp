/// Running ops and planning them, on any backend.
#pragma once

#include <vector>

#include <opslib/core.hpp>
#include <opslib/core/custom_call.hpp>
#include <opslib/host/custom.hpp>
#include <opslib/host/plan.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

template <class Backend, class Src, class Dst>
using plan_for = plan<Backend, typename Src::value_type, typename Dst::value_type>;

// An op that expands can still have `run` overloads, and they come first.
template <class Backend, class Op, class Src, class Dst>
concept runs_itself = traits_of<Backend, Op, Src, Dst>::has_overload;

template <class Backend, class Op, class Src, class Dst>
result<shared_schedule<Backend>> schedule_fused(const Backend& backend, const Op& operation,
                                                const Src& src, const Dst& dst,
                                                const plan_options& options) {
    if constexpr (is_linear<Op>()) {
        transfer call;
        if (const status valid = detail::describe(operation, src, dst, call); !valid) return valid;
        return plan_access::make<plan_for<Backend, Src, Dst>>(backend, call, options.kernel);
    } else {
        return detail::schedule_steps(backend, operation, src, dst, options);
    }
}

template <class Backend, class Op, class Src, class Dst>
status run_fused(const Backend& backend, const Op& operation, const Src& src, const Dst& dst) {
    if constexpr (is_linear<Op>()) {
        transfer call;
        if (const status valid = detail::describe(operation, src, dst, call); !valid) return valid;
        return plan_access::move<plan_for<Backend, Src, Dst>>(backend, call, src, dst);
    } else {
        const auto made = detail::schedule_steps(backend, operation, src, dst, {});
        return made ? detail::run_on(**made, src.data(), dst.data()) : made.error();
    }
}

template <class Op, class Src, class Dst>
status check_fused(const Op& operation, const Src& src, const Dst& dst) {
    if constexpr (is_linear<Op>()) {
        transfer call;
        return detail::describe(operation, src, dst, call);
    } else {
        return detail::check_steps(operation, src, dst);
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
        return detail::run_fused(backend, operation, std::get<0>(detail::as_tuple(src)),
                                 std::get<0>(detail::as_tuple(dst)));
}

/// Makes every decision for a call once. The views give shapes and layouts; their pointers may be
/// null.
template <detail::backend Backend, class Op, detail::tensor_view Src, detail::tensor_view Dst>
result<detail::plan_for<Backend, Src, Dst>> make_plan(const Backend& backend, const Op& operation,
                                                      const Src& src, const Dst& dst,
                                                      const plan_options& options = {}) {
    static_assert(detail::explain_plan<Backend, Op, Src, Dst>());
    return detail::plan_access::adopt<detail::plan_for<Backend, Src, Dst>>(
        detail::schedule_fused(backend, operation, src, dst, options));
}

/// Whether the backend can run the op on these very shapes and, if not, why. Pointers may be null.
/// A call that is not `runnable` gets `unsupported`.
template <detail::backend Backend, op Op, detail::views Src, detail::views Dst>
status can_run(const Backend&, const Op& operation, const Src& src, const Dst& dst) {
    if constexpr (!runnable<Backend, Op, Src, Dst>) {
        return detail::blame(
            status(errc::unsupported,
                   "this backend cannot run it for these element types and layouts"),
            detail::name_of<Op>);
    } else if constexpr (detail::runs_itself<Backend, Op, Src, Dst>) {
        return detail::check_custom_call(operation, detail::as_tuple(src), detail::as_tuple(dst));
    } else {
        return detail::check_fused(operation, std::get<0>(detail::as_tuple(src)),
                                   std::get<0>(detail::as_tuple(dst)));
    }
}

/// The kernels that can run a call, best first and "reference" last. `make_plan` takes any of them.
template <detail::backend Backend, class Op, detail::tensor_view Src, detail::tensor_view Dst>
result<std::vector<std::string_view>> kernels_for(const Backend& backend, const Op& operation,
                                                  const Src& src, const Dst& dst) {
    static_assert(detail::explain_plan<Backend, Op, Src, Dst>());
    const auto made = detail::schedule_fused(backend, operation, src, dst, {});
    if (!made) return made.error();
    return (*made)->kernels();
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
