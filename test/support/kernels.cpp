#include "support/kernels.hpp"

#include "support/architecture.hpp"

template class opslib::host_engine<opslib::cpu_t>;
template class opslib::host_engine<opslib::reference_t>;

const opslib::test::architecture& opslib::test::architecture_under_test() {
    static constexpr architecture compiled = architecture_of<xsimd::default_arch>();
    return compiled;
}

#ifdef __SANITIZE_ADDRESS__
// Undefined behaviour may be compiled to an illegal instruction. This prints the stack for it.
extern "C" [[gnu::no_sanitize_address]] const char* __asan_default_options() {
    return "handle_sigill=1";
}
#endif
