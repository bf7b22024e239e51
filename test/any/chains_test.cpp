#include <gtest/gtest.h>

#include "support/kernels.hpp"

namespace opslib::test {
namespace {

TEST(AnyOp, RunsAChainOnTypesChosenAtRunTime) {
    const std::vector<float> in{1, 2, 3, 4, 5, 6};
    std::vector<std::int8_t> out(6);
    any_op chain;
    chain |= permute_op({1, 0});
    chain |= any_op::quantize(dtype::i8, quantization(0.5, 3));
    run(cpu, chain, any_const_view(in, dtype::f32, {2, 3}), any_view(out, dtype::i8, {3, 2}))
        .check();
    EXPECT_EQ(out, (std::vector<std::int8_t>{5, 11, 7, 13, 9, 15}));
}

}  // namespace
}  // namespace opslib::test
