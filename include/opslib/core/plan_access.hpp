// How the calls in <opslib/run.hpp> reach a backend: through private members of its `plan`.
#pragma once

#include <vector>

#include <opslib/core/backend.hpp>
#include <opslib/core/transfer.hpp>

namespace opslib {
inline namespace OPSLIB_ISA {

template <class Backend, class In, class Out = In>
class plan;

}  // namespace OPSLIB_ISA

namespace detail::inline OPSLIB_ISA {

inline constexpr status unknown_kernel{
    errc::unsupported, "this backend has no kernel of the requested name: kernels_for lists them"};

// The name must be a string literal.
constexpr status unable_kernel(std::string_view name) {
    return with_text(status(errc::unsupported,
                            "the kernel '{text}' cannot run these shapes: kernels_for "
                            "lists those that can"),
                     name.data());
}

struct plan_access {
    template <class Plan, class Backend>
    static result<Plan> make(const Backend& backend, const transfer& call,
                             const plan_options& options) {
        return Plan::make(backend, call, options);
    }

    template <class Plan, class Decisions>
    static Plan adopt(const Decisions& made) {
        return Plan(made);
    }

    template <class Plan, class Backend>
    static auto engine(const Backend& backend) {
        return Plan::engine(backend);
    }

    // Runs a transfer once.
    template <class Plan, class Backend, class Src, class Dst>
    static status move(const Backend& backend, const transfer& call, const Src& src,
                       const Dst& dst) {
        return Plan::move(backend, call, src.data(), dst.data());
    }

    template <class Plan, class Backend>
    static auto kernels(const Backend& backend, const transfer& call) {
        return Plan::kernels(backend, call);
    }
};

// How a fusable op gets to a backend. This is the road of linear ops. That of the others is in
// pipeline/program.hpp, which only their headers include.
template <class Backend, class Op, class Src, class Dst, bool Linear = is_linear<Op>()>
struct road {
    using planned = plan<Backend, typename Src::value_type, typename Dst::value_type>;

    static status check(const Op& operation, const Src& src, const Dst& dst) {
        transfer call;
        return detail::describe(operation, src, dst, call);
    }

    static status run(const Backend& backend, const Op& operation, const Src& src, const Dst& dst) {
        transfer call;
        if (const status valid = detail::describe(operation, src, dst, call); !valid) return valid;
        return plan_access::move<planned>(backend, call, src, dst);
    }

    static result<planned> make_plan(const Backend& backend, const Op& operation, const Src& src,
                                     const Dst& dst, const plan_options& options) {
        transfer call;
        if (const status valid = detail::describe(operation, src, dst, call); !valid) return valid;
        return plan_access::make<planned>(backend, call, options);
    }

    static result<std::vector<std::string_view>> kernels(const Backend& backend,
                                                         const Op& operation, const Src& src,
                                                         const Dst& dst) {
        transfer call;
        if (const status valid = detail::describe(operation, src, dst, call); !valid) return valid;
        return plan_access::kernels<planned>(backend, call);
    }
};

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
