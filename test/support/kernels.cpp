#include "support/kernels.hpp"

#include "support/architecture.hpp"

OPSLIB_TEST_PLANS();

const opslib::test::architecture& opslib::test::architecture_under_test() {
    static constexpr architecture compiled = architecture_of<xsimd::default_arch>();
    return compiled;
}
