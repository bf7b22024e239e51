#include <gtest/gtest.h>

#include <array>

#include <opslib/opslib.hpp>

#include "support/random_cases.hpp"

namespace opslib {
namespace {

const shape weights{2, 4, 3};
const quantization per_channel = quantization::along(1, {0.5, 1.5, 2.5, 3.5}, {10, 11, 12, 13});

template <class Op>
quantization through(const Op& operation, const shape& in = weights) {
    return *infer_quantization(operation, in, per_channel);
}

void expect_refused(const result<quantization>& outcome, errc code, std::string_view message) {
    EXPECT_EQ(outcome.error().code(), code);
    EXPECT_EQ(outcome.error().message(), message);
}

struct reverse_channels {
    static constexpr std::string_view name = "reverse_channels";
    static slice_op expand(const shape&) { return {all, range{.step = -1}}; }
};

TEST(Quantization, HoldsAnyRangeOfNumbersExactly) {
    const std::vector<float> scales{0.1F, 0.2F};
    const quantization given = quantization::along(-1, scales, std::array<std::int8_t, 2>{-128, 7});
    EXPECT_EQ(given.axis(), -1);
    EXPECT_EQ(given.scales(), (std::vector<double>{0.1F, 0.2F}));
    EXPECT_EQ(given.zero_points(), (std::vector<index_t>{-128, 7}));
    EXPECT_EQ(quantization::along(0, scales).zero_points(), (std::vector<index_t>{0, 0}));
    EXPECT_FALSE(quantization(0.5).axis());
}

TEST(Quantization, PerTensorPassesThrough) {
    const quantization whole(0.25, 128);
    const auto chain = slice_op({1, range{deferred}}) | permute_op({1, 0});
    EXPECT_EQ(*infer_quantization(chain, {2, unknown, 3}, whole), whole);
}

TEST(Quantization, PerAxisMovesWithItsAxis) {
    const auto on = [](index_t axis) {
        return quantization::along(axis, per_channel.scales(), per_channel.zero_points());
    };
    EXPECT_EQ(through(permute_op({2, 0, 1})), on(2));
    EXPECT_EQ(through(slice_op({1})), on(0));
    EXPECT_EQ(through(slice_op({new_axis, new_axis})), on(3));
    EXPECT_EQ(through(into_op({0, 0})), on(1));
    EXPECT_EQ(*infer_quantization(slice_op(), weights, on(-2)), on(1));
}

TEST(Quantization, PerAxisIsSlicedWithItsAxis) {
    EXPECT_EQ(through(slice_op({all, range{1, 3}})), quantization::along(1, {1.5, 2.5}, {11, 12}));
    EXPECT_EQ(through(slice_op::from_onnx({-1}, {-9}, {1}, {-2})),
              quantization::along(1, {3.5, 1.5}, {13, 11}));
    EXPECT_EQ(through(reverse_channels{} | slice_op({0, range{1, 2}})),
              quantization::along(0, {2.5}, {12}));
    EXPECT_EQ(through(slice_op({all, range{4}})), quantization::along(1, {}));
}

TEST(Quantization, AnIndexedAxisLeavesOnePair) {
    EXPECT_EQ(through(slice_op({all, -1})), quantization(3.5, 13));
    EXPECT_EQ(through(reverse_channels{} | slice_op({0, 1, 0})), quantization(2.5, 12));
}

TEST(Quantization, TheScalesStandInForAnUnknownExtent) {
    const shape in{unknown, unknown, 3};
    EXPECT_EQ(through(slice_op({0, range{-1}}), in), quantization::along(0, {3.5}, {13}));
    expect_refused(infer_quantization(slice_op({0, 4}), in, per_channel), errc::out_of_range,
                   "slice: index 4 is out of range for axis 1 of extent 4");
}

TEST(Quantization, OnlyADeferredBoundOnItsOwnAxisIsInTheWay) {
    EXPECT_EQ(through(slice_op({range{deferred}, all, deferred})), per_channel);
    for (const slice_op& late : {slice_op({all, range{0, deferred}}), slice_op({all, deferred})})
        expect_refused(
            infer_quantization(late, weights, per_channel), errc::not_known,
            "slice: a deferred bound on the quantised axis 1 has no value: bind it first");
    EXPECT_EQ(through(slice_op({all, deferred}).bind({2})), quantization(2.5, 12));
}

TEST(Quantization, PerAxisIsRepeatedWithItsAxis) {
    const auto pairs = [](const auto& operation) { return through(operation).zero_points(); };
    using numbers = std::vector<index_t>;
    EXPECT_EQ(pairs(tile_op({2, 5})), (numbers{10, 11, 12, 13, 10, 11, 12, 13}));
    EXPECT_EQ(pairs(roll_op(1, 1) | flip_op(1)), (numbers{12, 11, 10, 13}));
    EXPECT_EQ(pairs(pad_op({0, 2, 0}, {0, -1, 1}, pad_mode::reflect)),
              (numbers{12, 11, 10, 11, 12}));
    EXPECT_EQ(through(pad_op::constant({1, 0, 1}, {0, 0, 0}, 7)), per_channel);
    EXPECT_EQ(through(slice_op({all, range{1, 2}}) | broadcast_op({2, 9, 3})),
              quantization(1.5, 11));
}

TEST(Quantization, PerAxisSurvivesAReshapeThatKeepsItWhole) {
    EXPECT_EQ(through(reshape_op({-1, 1, 4, 3}), {unknown, 4, 3}).axis(), 2);
    EXPECT_EQ(through(reshape_op::from_onnx({0, 0, 1, -1}), {2, 4, unknown}), per_channel);
    EXPECT_EQ(through(rearrange_op<"n c w -> w (c n)">()),
              quantization::along(1, {0.5, 0.5, 1.5, 1.5, 2.5, 2.5, 3.5, 3.5},
                                  {10, 10, 11, 11, 12, 12, 13, 13}));
}

TEST(Quantization, SaysWhatItCannotFollow) {
    expect_refused(infer_quantization(reshape_op({4, 6}), weights, per_channel), errc::unsupported,
                   "reshape: no one axis of the result holds the quantised axis 1");
    expect_refused(infer_quantization(reshape_op({-1, 4, 2}), {unknown, 4, unknown}, per_channel),
                   errc::not_known,
                   "reshape: unknown extents hide where the quantised axis 1 goes");
    expect_refused(infer_quantization(pad_op({0, 1, 0}, {0, 0, 0}), weights, per_channel),
                   errc::unsupported,
                   "pad: a constant pads the quantised axis 1, and has no scale");
    expect_refused(infer_quantization(affine_op(2) | copy_op{}, weights, quantization(1)),
                   errc::unsupported,
                   "step 1, affine: a conversion changes what the elements stand for");
}

TEST(Quantization, BadParametersAreNamed) {
    const auto expect_invalid = [](const quantization& given, std::string_view message) {
        expect_refused(infer_quantization(permute_op({2, 1, 0}), weights, given),
                       errc::invalid_argument, message);
    };
    expect_invalid(quantization::along(3, {1, 2}),
                   "permute: the quantised axis 3 is out of range for rank 3");
    expect_invalid(quantization::along(-4, {1, 2}),
                   "permute: the quantised axis -4 is out of range for rank 3");
    expect_invalid(quantization::along(0, {1, 2}, {0}),
                   "permute: there are 2 scales but 1 zero points");
    expect_invalid(quantization::along(2, {1, 2}),
                   "permute: the quantised axis 2 has extent 3, but there are 2 scales");
    expect_refused(infer_quantization(permute_op({0, 0, 1}), weights, quantization(1)),
                   errc::invalid_argument, "permute: axis 0 appears twice in the order");
}

// The index on `axis` of the element that is `element`th in row-major order.
std::size_t index_on(std::size_t axis, const shape& extents, std::size_t element) {
    for (std::size_t inner = axis + 1; inner < extents.rank(); ++inner)
        element /= static_cast<std::size_t>(extents[inner]);
    return element % static_cast<std::size_t>(extents[axis]);
}

TEST(Quantization, EveryElementOfARandomChainKeepsItsPair) {
    int checked = 0;
    for (std::uint64_t seed = 0; seed < 400; ++seed) {
        const test::move_case move = test::random_case(seed, 256);
        const shape& in = move.src.extents;
        if (in.empty()) continue;
        const auto chain = move.slice | permute_op(move.order) | move.second_slice;
        const std::size_t axis = seed % in.rank();
        const std::vector<index_t> numbers = test::counting(in[axis]);
        const quantization out = *infer_quantization(
            chain, in, quantization::along(static_cast<index_t>(axis), numbers, numbers));

        const std::vector<index_t> elements = test::counting(in.count());
        const auto moved = *view_of(chain, view(elements, in));
        const auto kept = test::tensor_spec::with_strides(moved.shape(), moved.strides());
        std::size_t element = 0;
        for (const index_t position : kept.positions()) {
            const auto source = static_cast<std::size_t>(moved.data()[position - kept.origin]);
            const std::size_t pair =
                out.axis() ? index_on(static_cast<std::size_t>(*out.axis()), kept.extents, element)
                           : 0;
            ASSERT_EQ(out.scales().at(pair), index_on(axis, in, source)) << "seed " << seed;
            ASSERT_EQ(out.zero_points().at(pair), index_on(axis, in, source)) << "seed " << seed;
            ++element;
            ++checked;
        }
    }
    EXPECT_GT(checked, 1000);
}

}  // namespace
}  // namespace opslib
