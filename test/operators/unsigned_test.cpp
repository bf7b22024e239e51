// Unsigned arguments past `index_t`: refused, unless saturating them changes nothing.
#include <opslib/opslib.hpp>

#include "api/checks.hpp"

namespace opslib::test {
namespace {

constexpr std::size_t one = 1;
constexpr std::size_t past = -one;
constexpr std::size_t most = INT64_MAX;

template <class Op>
errc inferring(const Op& operation, const shape& in) {
    return infer_shape(operation, in).error().code();
}

TEST(HugeUnsigned, ShiftsAreRefused) {
    const std::string text =
        "roll: an unsigned shift overflows a 64-bit index: negate a signed one";
    expect_refusal(roll_op(past, 0), {5}, errc::overflow, text);
    expect_refusal(roll_op({1, most + 1}, {0, 1}), {5, 3}, errc::overflow, text);
    expect_refusal(roll_op(std::vector{past}, {0}), {0}, errc::overflow, text);
    expect_refusal(roll_op(strides{past}, {0}), {5}, errc::overflow, text);
    EXPECT_EQ(applied(roll_op(most, 0), {5}, {5}), (numbers{3, 4, 0, 1, 2}));
}

TEST(HugeUnsigned, ExtentsAreRefused) {
    EXPECT_EQ(inferring(copy_op{}, {past}), errc::overflow);
    EXPECT_EQ(inferring(broadcast_op({past}), {1}), errc::overflow);
    EXPECT_EQ(inferring(reshape_op({0, past}), {0}), errc::overflow);
    EXPECT_EQ(inferring(rearrange_op<"(a b) -> a b">({{"b", past}}), {0}), errc::invalid_argument);
    EXPECT_EQ(inferring(pad_op({past}, {0}), {1}), errc::overflow);
    EXPECT_EQ(inferring(tile_op({past}), {1}), errc::overflow);
    expect_refusal(copy_op{}, {0, past}, errc::overflow,
                   "copy: an extent of the source overflows a 64-bit index");

    const shape in[] = {{unknown}};
    shape out[1];
    EXPECT_EQ(infer_shapes(split_op(0, {past}), in, out).code(), errc::overflow);
}

TEST(HugeUnsigned, TheLargestIndexIsStillAnExtent) {
    EXPECT_EQ(inferring(broadcast_op({most}), {1}), errc::ok);
    shape corrected{past};
    corrected[0] = 3;
    EXPECT_EQ(inferring(copy_op{}, corrected), errc::ok);
}

TEST(HugeUnsigned, ZeroPointsThatAQuantizationCannotHoldAreRefused) {
    for (const quantization& given : {quantization(1, past), quantization::along(0, {1}, {past})}) {
        EXPECT_EQ(infer_quantization(copy_op{}, {1}, given).error().code(), errc::invalid_argument);
        EXPECT_EQ(inferring(quantize_op<std::uint64_t>(given), {1}), errc::invalid_argument);
        EXPECT_EQ(inferring(dequantize_op<double>(given), {1}), errc::invalid_argument);
    }
}

TEST(HugeUnsigned, AxesAndIndicesAreOutOfRange) {
    EXPECT_NE(inferring(flip_op(past), {3}), errc::ok);
    EXPECT_NE(inferring(roll_op(1, past), {3}), errc::ok);
    EXPECT_NE(inferring(permute_op({past}), {3}), errc::ok);
    EXPECT_EQ(inferring(slice_op({past}), {3}), errc::out_of_range);
}

TEST(HugeUnsigned, SaturatesWhereThatIsHarmless) {
    EXPECT_EQ(applied(slice_op({range{1, past}}), {3}, {2}), (numbers{1, 2}));
    EXPECT_EQ(applied(slice_op::from_onnx({1}, {past}, {0}, {past}), {3}, {1}), numbers{1});
    EXPECT_EQ(inferring(tile_op({past}), {0}), errc::ok);
}

}  // namespace
}  // namespace opslib::test
