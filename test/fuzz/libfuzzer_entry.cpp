// Gives libFuzzer's inputs to the target that OPSLIB_FUZZ_TARGET names.
#include "fuzz/input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    opslib::fuzz::input in(data, size);
    opslib::fuzz::OPSLIB_FUZZ_TARGET::check(in);
    return 0;
}
