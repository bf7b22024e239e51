// Gives the sweep the kernels that opslib::dispatch has for DISPATCHED_ARCH, which saves compiling
// them again. They are those for a granule of one byte, and so move every element.
#include <opslib/dispatch.hpp>
#include <opslib/dispatch/compiled.hpp>

#include "support/architecture.hpp"

const opslib::test::architecture& opslib::test::architecture_under_test() {
    const detail::kernel_list any = detail::compiled::DISPATCHED_ARCH::kernels.moving;
    static const architecture compiled{{any, any, any, any, any}, true, &run_words<dispatch_t>};
    return compiled;
}
