// The tags of the tuned CPU backends. Each has overloads of `kernels_of`.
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

// Being of this namespace, the tags also let overloads that are declared later be found.
template <family Wanted, index_t Granule = 1, std::uint32_t ConvertedTypes = 0>
struct family_tag {};

// `kernels_of(backend, tag)` gives one family of a backend's kernels. The reference has none.
template <class Tag>
constexpr kernel_list kernels_of(const reference_t&, Tag) {
    return {};
}

template <class Arch, index_t Granule>
constexpr kernel_list kernels_of(const simd<Arch>&, family_tag<family::moving, Granule>) {
    return moving_kernels<Arch, Granule>;
}

template <class Backend>
workers threads_of(const Backend& backend) {
    if constexpr (requires { internals::of(backend); })
        return internals::of(backend);
    else
        return {};
}

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
