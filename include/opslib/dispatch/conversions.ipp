// The kernel that converts, and the choice among the copies of passes.ipp. Compiled for the oldest
// processor.
#include <opslib/cpu/kernels/convert.hpp>
#include <opslib/dispatch/compiled.hpp>
#include <opslib/dispatch/engine.hpp>

namespace opslib::detail {

kernel_list dispatched_engine::converting() { return converting_kernels<>; }

pass_list dispatched_engine::passes(type_set) {
#if defined(__x86_64__)
    const kernel_set* const chosen = &dispatched_kernels();
    if (chosen == &compiled::sse2::kernels) return compiled::sse2::passes;
    return chosen == &compiled::sse4_2::kernels ? compiled::sse4_2::passes : compiled::avx2::passes;
#else
    return compiled::default_arch::passes;
#endif
}

}  // namespace opslib::detail
