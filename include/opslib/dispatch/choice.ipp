// Picks among the copies of kernels.ipp. Compiled for the oldest processor.
#include <opslib/dispatch/compiled.hpp>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace opslib::detail {

#if defined(__x86_64__)

namespace {

// Clang's builtin knows this one only since version 19.
bool has_f16c() {
    unsigned features = 0, unused = 0;
    return __get_cpuid(1, &unused, &unused, &features, &unused) && (features & bit_F16C) != 0;
}

// Asks for every feature that cmake/dispatch.cmake turns on. Unlike xsimd 8's own test, the
// builtin also checks that the operating system saves the wide registers.
const kernel_set& best_kernels() {
    __builtin_cpu_init();  // a static constructor may get here before the runtime's has run
    if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt"))
        return compiled::sse2::kernels;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2") || !has_f16c())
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

const kernel_set& dispatched_kernels() { return compiled::default_arch::kernels; }

#endif

}  // namespace opslib::detail
