// Stands in for libFuzzer with any compiler. A target aborts where a property does not hold.
#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "fuzz/input.hpp"

namespace opslib::fuzz {
namespace {

void give_random_inputs(void (*check)(input&), int runs, std::size_t longest) {
    std::minstd_rand random;
    for (int run = 0; run < runs; ++run) {
        std::vector<std::uint8_t> bytes(random() % longest);
        for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random() >> 8);
        input in(bytes.data(), bytes.size());
        check(in);
    }
}

TEST(SeededInputs, SliceText) { give_random_inputs(&slice_text::check, 5000, 16); }
TEST(SeededInputs, FormatTag) { give_random_inputs(&format_tag::check, 20000, 9); }
TEST(SeededInputs, PatternText) { give_random_inputs(&pattern_text::check, 3000, 16); }
TEST(SeededInputs, Chains) { give_random_inputs(&chains::check, 2000, 256); }
TEST(SeededInputs, Picks) { give_random_inputs(&picks::check, OPSLIB_SEEDED_PICKS, 256); }

}  // namespace
}  // namespace opslib::fuzz
