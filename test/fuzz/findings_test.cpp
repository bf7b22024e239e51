// The right answers to what fuzzing has found wrong.
#include <gtest/gtest.h>

#include "support/kernels.hpp"

namespace opslib::test {
namespace {

TEST(FuzzFindings, ARunTimePatternTakesAValidLength) {
    const result<shape> out = infer_shape(any_op::rearrange("(a p) -> p a", {{"p", 2}}), {6});
    ASSERT_TRUE(out) << out.error().message();
    EXPECT_EQ(*out, (shape{2, 3}));
}

TEST(FuzzFindings, ConcatAndSplitNameAWrongTypeBeforeALaterWrongShape) {
    float in[4] = {}, out[4] = {};
    const any_const_view src(in, dtype::f32, {4});
    const any_view dst(out, dtype::f32, {4});
    const any_op chain = any_op::dequantize(dtype::f32, quantization(1)) | flip_op(5);
    const std::string first = "step 1, dequantize: takes integers to floats, not f32 to f32";
    EXPECT_EQ(run(cpu, chain, src, dst).message(), first);
    EXPECT_EQ(concat(cpu, {src}, dst, 0, chain).message(), first);
    EXPECT_EQ(split(cpu, src, {dst}, 0, chain).message(), first);
}

TEST(FuzzFindings, AStepRefusesAnUnknownExtentThatItsResultHides) {
    float in[1] = {}, out[4] = {};
    const auto chain = broadcast_op({unknown}) | reshape_op({2, 2});
    const status refusal = run(cpu, chain, view(in, {1}), view(out, {2, 2}));
    EXPECT_EQ(refusal.code(), errc::not_known);
    EXPECT_EQ(refusal.message(), "step 2, reshape: an extent of its input is not known");
}

// A plan takes each row of a narrow border as one element, and may list a kernel that needs that.
TEST(FuzzFindings, EachKernelListedForANarrowBorderCanBeForced) {
    const any_op chain = any_op(pad_op::constant({0, 0, 0, 0, 0}, {3, 3, 0, 0, 0}, 114)) |
                         into_op({all, range{2, 10, 2}});
    const any_const_view src(nullptr, dtype::u16, {1, 1, 2, 2, 12});
    const any_view dst(nullptr, dtype::u16, {4, 11, 2, 2, 12}, strides{1386, 126, 63, 25, 1});
    const auto listed = *kernels_for(cpu, chain, src, dst);
    for (const std::string_view kernel : listed)
        EXPECT_TRUE(make_plan(cpu, chain, src, dst, {kernel}).has_value()) << kernel;
}

}  // namespace
}  // namespace opslib::test
