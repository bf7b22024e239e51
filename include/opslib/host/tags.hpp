// The tags of the tuned CPU backends.
#pragma once

#include <opslib/core/backend.hpp>
#include <opslib/cpu/kernel_list.hpp>
#include <opslib/cpu/workers.hpp>

namespace opslib {
inline namespace OPSLIB_ISA {

/// A CPU backend on the caller's threads: what `on(executor)` gives.
template <class Backend>
class parallel : public Backend {
public:
    template <executor Executor>
    parallel(const Backend& backend, Executor& threads)
        : Backend(backend), workers_(detail::workers_of(threads)) {}

    /// The executor's members, for the `run` overloads of custom ops. No task is skipped.
    std::size_t concurrency() const { return workers_.concurrency(workers_.executor); }
    template <class F>
    void parallel_for(std::size_t count, const F& body) const {
        detail::run_each(workers_, count, [&](std::size_t i) { body(i); });
    }

private:
    friend detail::internals;

    const detail::workers& inner() const { return workers_; }

    detail::workers workers_;
};

/// The tuned kernels for one xsimd architecture, which the file must be compiled for.
template <class Arch>
struct simd : reference_t {
    static_assert(Arch::supported(),
                  "This file is not compiled for that architecture: add its -march or -m flags.");

    /// The same on an executor's threads. The executor must outlive the result and its plans.
    template <executor Executor>
    parallel<simd> on(Executor& threads) const {
        return {*this, threads};
    }
};

/// The tuned kernels for the best architecture that the file is compiled for, on one thread.
struct cpu_t : simd<xsimd::default_arch> {
    /// The same on an executor's threads. The executor must outlive the result and its plans.
    template <executor Executor>
    parallel<cpu_t> on(Executor& threads) const {
        return {*this, threads};
    }
};
inline constexpr cpu_t cpu{};

}  // namespace OPSLIB_ISA

namespace detail::inline OPSLIB_ISA {

template <class Arch>
Arch architecture_of(simd<Arch>);

template <class Backend>
concept tuned = requires(const Backend& backend) { architecture_of(backend); };

template <tuned Backend>
using architecture_t = decltype(architecture_of(std::declval<const Backend&>()));

template <class Backend>
workers threads_of(const Backend& backend) {
    if constexpr (requires { internals::of(backend); })
        return internals::of(backend);
    else
        return {};
}

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
