#include "support/kernels.hpp"

#include "support/architecture.hpp"

template class opslib::host_engine<opslib::cpu_t>;
template class opslib::host_engine<opslib::reference_t>;

const opslib::test::architecture& opslib::test::architecture_under_test() {
    static constexpr architecture compiled = architecture_of<xsimd::default_arch>();
    return compiled;
}

#ifdef __SANITIZE_ADDRESS__
// Undefined behaviour may be compiled to an illegal instruction, for which this prints the stack.
// A smaller quarantine keeps the heap in the caches.
extern "C" [[gnu::no_sanitize_address]] const char* __asan_default_options() {
    return "handle_sigill=1:quarantine_size_mb=16";
}
#endif
