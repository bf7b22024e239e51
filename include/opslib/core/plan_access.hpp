// How the calls in <opslib/run.hpp> reach a backend: through private members of its `plan`.
#pragma once

#include <opslib/core/backend.hpp>
#include <opslib/core/transfer.hpp>

namespace opslib {
inline namespace OPSLIB_ISA {

template <class Backend, class In, class Out = In>
class plan;

}  // namespace OPSLIB_ISA

namespace detail::inline OPSLIB_ISA {

struct plan_access {
    template <class Plan, class Backend>
    static result<Plan> make(const Backend& backend, const transfer& call,
                             const plan_options& options) {
        return Plan::make(backend, call, options);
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

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
