// Links no peer, so that a first result needs a short build.
#include "cpu/host_backend.hpp"

int main(int argc, char** argv) {
    return bench::exit_code_of([&] {
        return bench::list_host_kernels(argc, argv, {"cpu", "reference"},
                                        bench::native_instruction_set(), bench::plan_native);
    });
}
