#include "support/kernels.hpp"

#include "support/architecture.hpp"

template class opslib::host_engine<opslib::cpu_t>;
template class opslib::host_engine<opslib::reference_t>;

const opslib::test::architecture& opslib::test::architecture_under_test() {
    static constexpr architecture compiled = architecture_of<xsimd::default_arch>();
    return compiled;
}
