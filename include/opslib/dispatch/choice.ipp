// Picks among the copies of kernels.ipp. Compiled for the oldest processor.
#include <opslib/dispatch/kernel_set.hpp>

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name
#define OPSLIB_DECLARE_KERNELS(arch) \
    namespace compiled::arch {       \
    extern const kernel_set kernels; \
    }

namespace opslib::detail {

#if defined(__x86_64__)

OPSLIB_DECLARE_KERNELS(sse2)
OPSLIB_DECLARE_KERNELS(sse4_2)
OPSLIB_DECLARE_KERNELS(avx2)
OPSLIB_DECLARE_KERNELS(avx512bw)

namespace {

// Asks for every feature that cmake/dispatch.cmake turns on. Unlike xsimd 8's own test, the
// builtin also checks that the operating system saves the wide registers.
const kernel_set& best_kernels() {
    __builtin_cpu_init();  // a static constructor may get here before the runtime's has run
    if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt"))
        return compiled::sse2::kernels;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2"))
        return compiled::sse4_2::kernels;
    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512cd") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl"))
        return compiled::avx2::kernels;
    return compiled::avx512bw::kernels;
}

}  // namespace

const kernel_set& dispatched_kernels() {
    static const kernel_set& best = best_kernels();
    return best;
}

#else

OPSLIB_DECLARE_KERNELS(default_arch)

const kernel_set& dispatched_kernels() { return compiled::default_arch::kernels; }

#endif

}  // namespace opslib::detail
