/// One binary for many processors. Link the CMake target `opslib::dispatch`.
#pragma once

#include <opslib/dispatch/engine.hpp>
#include <opslib/run.hpp>

namespace opslib {
inline namespace OPSLIB_ISA {

/// The tuned kernels for the best instruction set that the processor and the operating system
/// support, whatever this file is compiled for. Custom ops fall back to their `cpu_t` overloads.
struct dispatch_t : cpu_t {
    /// xsimd's name for what was picked: "sse2", "sse4.2", "avx2", "avx512bw" or "arm64+neon".
    static std::string_view instruction_set() { return detail::dispatched_kernels().name; }

    /// The same on an executor's threads. The executor must outlive the result and its plans.
    template <executor Executor>
    parallel<dispatch_t> on(Executor& threads) const {
        return {*this, threads};
    }
};
inline constexpr dispatch_t dispatch{};

}  // namespace OPSLIB_ISA

namespace detail::inline OPSLIB_ISA {

dispatched_engine engine_of(const dispatch_t&, engine_tag);

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
