#include <cstdio>

namespace opslib::test {
// In kernels_test.cpp, which keeps this file, compiled once per instruction set, small.
int run_sweeps(int argc, char** argv);
}  // namespace opslib::test

int main(int argc, char** argv) {
#ifdef OPSLIB_NEEDED_FEATURE
    if (!__builtin_cpu_supports(OPSLIB_NEEDED_FEATURE)) {
        std::puts("Skipped: this processor lacks " OPSLIB_NEEDED_FEATURE);
        return 77;
    }
#endif
    return opslib::test::run_sweeps(argc, argv);
}
