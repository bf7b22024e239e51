// Picks among the copies of passes.ipp. Compiled for the oldest processor.
#include <opslib/dispatch/compiled.hpp>

namespace opslib::detail {

pass_list dispatched_passes() {
#if defined(__x86_64__)
    const kernel_set* const chosen = &dispatched_kernels();
    if (chosen == &compiled::sse2::kernels) return compiled::sse2::passes;
    return chosen == &compiled::sse4_2::kernels ? compiled::sse4_2::passes : compiled::avx2::passes;
#else
    return compiled::default_arch::passes;
#endif
}

}  // namespace opslib::detail
