/// An executor on OpenMP's threads. Compile and link with OpenMP (`OpenMP::OpenMP_CXX` in CMake).
#pragma once

#if !defined(_OPENMP)
#error "<opslib/openmp.hpp> needs OpenMP: add -fopenmp, or link OpenMP::OpenMP_CXX."
#endif

#include <omp.h>

#include <cstddef>

#include <opslib/core/config.hpp>

namespace opslib {

/// Runs tasks in an OpenMP parallel region: `cpu.on(executor)`.
class openmp_executor {
public:
    /// Uses at most `threads` threads. Less than 1 follows `omp_get_max_threads()` at each call.
    OPSLIB_INLINE constexpr explicit openmp_executor(int threads = 0) : threads_(threads) {}

    /// 1 inside a parallel region that may not nest another.
    OPSLIB_INLINE std::size_t concurrency() const {
        if (omp_get_active_level() >= omp_get_max_active_levels()) return 1;
        return static_cast<std::size_t>(threads_ > 0 ? threads_ : omp_get_max_threads());
    }

    /// Calls `body(i)` for each `i` in `[0, count)`. As OpenMP demands, `body` must not throw.
    template <class F>
    void parallel_for(std::size_t count, const F& body) const {
        // Always the whole team: the runtime ends and restarts threads when its size changes.
        const int team = static_cast<int>(concurrency());
#pragma omp parallel for schedule(static) num_threads(team)
        for (std::size_t i = 0; i < count; ++i) body(i);
    }

private:
    int threads_;
};

}  // namespace opslib
