// Stands in for libFuzzer with any compiler: gives a target OPSLIB_FUZZ_RUNS seeded random inputs.
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main() {
    std::minstd_rand random;
    for (int run = 0; run < OPSLIB_FUZZ_RUNS; ++run) {
        std::vector<std::uint8_t> input(random() % OPSLIB_FUZZ_BYTES);
        for (std::uint8_t& byte : input) byte = static_cast<std::uint8_t>(random() >> 8);
        LLVMFuzzerTestOneInput(input.data(), input.size());
    }
}
