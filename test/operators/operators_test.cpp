// Known answers, inference, refusals and views of the ops that rearrange.
#include <opslib/opslib.hpp>

#include "api/checks.hpp"

namespace opslib::test {
namespace {

constexpr errc invalid = errc::invalid_argument;
constexpr index_t huge = index_t{1} << 40;

template <class Op>
constexpr bool infers(const Op& operation, const shape& in, const shape& out) {
    return *infer_shape(operation, in) == out;
}

template <class Op>
void expect_uninferable(const Op& operation, const shape& in, errc code, const std::string& text) {
    EXPECT_TRUE(refused(infer_shape(operation, in).error(), code, text));
}

static_assert(infers(flip_op(-1), {unknown, unknown}, {unknown, unknown}));

TEST(Flip, ReversesTheListedAxes) {
    EXPECT_EQ(applied(flip_op(0), {2, 3}, {2, 3}), (numbers{3, 4, 5, 0, 1, 2}));
    EXPECT_EQ(applied(flip_op({-1}), {2, 3}, {2, 3}), (numbers{2, 1, 0, 5, 4, 3}));
    EXPECT_EQ(applied(flip_op(numbers{1, 0}), {2, 3}, {2, 3}), (numbers{5, 4, 3, 2, 1, 0}));
    EXPECT_EQ(applied(flip_op({}), {3}, {3}), counting(3));
    EXPECT_EQ(applied(flip_op({0, 1}), {0, 3}, {0, 3}), numbers{});
}

TEST(Flip, Refusals) {
    expect_refusal(flip_op(2), {2, 3}, invalid, "flip: axis 2 is out of range for rank 2");
    expect_refusal(flip_op({1, -1}), {2, 3}, invalid, "flip: axis 1 is listed twice");
    expect_refusal(flip_op(counting(33)), {2}, invalid,
                   "flip: 33 axes are listed, but the tensor has 1");
}

static_assert(infers(broadcast_op({2, 3, unknown, unknown}), {unknown, 1, 5}, {2, 3, unknown, 5}));
static_assert(infers(broadcast_op::from_onnx({1, 3, 1}), {7, unknown, unknown, 5},
                     {7, unknown, 3, 5}));

TEST(Broadcast, RepeatsAxesOfExtentOne) {
    EXPECT_EQ(applied(broadcast_op({2, 3}), {3}, {2, 3}), (numbers{0, 1, 2, 0, 1, 2}));
    EXPECT_EQ(applied(broadcast_op({2, 3}), {2, 1}, {2, 3}), (numbers{0, 0, 0, 1, 1, 1}));
    EXPECT_EQ(applied(broadcast_op({2}), {}, {2}), (numbers{0, 0}));
    EXPECT_EQ(applied(broadcast_op({0, 3}), {1, 3}, {0, 3}), numbers{});
    EXPECT_EQ(applied(broadcast_op::from_onnx({2}), {2, 1}, {2, 2}), (numbers{0, 0, 1, 1}));
    EXPECT_EQ(applied(broadcast_op::from_onnx({2, 1}), {2}, {2, 2}), (numbers{0, 1, 0, 1}));
    EXPECT_EQ(applied(broadcast_op({huge, huge, 2}) | slice_op({-1, 5}), {2}, {2}), counting(2));
}

TEST(Broadcast, Refusals) {
    expect_refusal(broadcast_op({3}), {1, 3}, invalid,
                   "broadcast: the target has 1 axes, but the tensor has 2");
    expect_refusal(broadcast_op({5, 1, 3}), {2, 3}, invalid,
                   "broadcast: axis 0 has extent 2, which is neither 1 nor the target's 1");
    expect_refusal(broadcast_op::from_onnx({4}), {2, 3}, invalid,
                   "broadcast: axis 1 has extent 3, which is neither 1 nor the target's 4");
    expect_refusal(broadcast_op({-1, 3}), {2, 3}, invalid,
                   "broadcast: axis 0 of the target has the negative extent -1");
    const view<float> three(nullptr, {3});
    EXPECT_TRUE(refused(can_run(cpu, broadcast_op({unknown}), view<float>(nullptr, {1}), three),
                        errc::not_known,
                        "broadcast: the extent of axis 0 of the result is not known"));
}

static_assert(infers(tile_op({2, 3, 0, 2}), {unknown, unknown, 5}, {2, unknown, 0, 10}));

TEST(Tile, FollowsNumPy) {
    EXPECT_EQ(applied(tile_op({2}), {3}, {6}), (numbers{0, 1, 2, 0, 1, 2}));
    EXPECT_EQ(applied(tile_op({2}), {2, 2}, {2, 4}), (numbers{0, 1, 0, 1, 2, 3, 2, 3}));
    EXPECT_EQ(applied(tile_op({2, 1}), {2, 2}, {4, 2}), (numbers{0, 1, 2, 3, 0, 1, 2, 3}));
    EXPECT_EQ(applied(tile_op({2, 1, 2}), {2}, {2, 1, 4}), (numbers{0, 1, 0, 1, 0, 1, 0, 1}));
    EXPECT_EQ(applied(tile_op({3}), {}, {3}), (numbers{0, 0, 0}));
    EXPECT_EQ(applied(tile_op({}), {2}, {2}), counting(2));
    EXPECT_EQ(applied(tile_op({0, 2}), {2, 2}, {0, 4}), numbers{});
    EXPECT_EQ(applied(tile_op({3, 2}), {0, 2}, {0, 4}), numbers{});
}

TEST(Tile, Refusals) {
    expect_refusal(tile_op({-1}), {2, 3}, invalid, "tile: axis 1 cannot be repeated -1 times");
    expect_refusal(tile_op({INT64_MAX}), {2}, errc::overflow,
                   "tile: axis 0 of extent 2 is too large to repeat 9223372036854775807 times");
    expect_refusal(tile_op(numbers(33, 1)), {2}, invalid,
                   "tile: there are repeats for 33 axes, but the most is 32");
}

static_assert(infers(roll_op({1, 2}, {0, 1}), {unknown, 3}, {unknown, 3}));

TEST(Roll, FollowsNumPy) {
    EXPECT_EQ(applied(roll_op(2, 0), {5}, {5}), (numbers{3, 4, 0, 1, 2}));
    EXPECT_EQ(applied(roll_op(-7, -1), {5}, {5}), (numbers{2, 3, 4, 0, 1}));
    EXPECT_EQ(applied(roll_op(INT64_MIN, 0), {5}, {5}), (numbers{3, 4, 0, 1, 2}));
    EXPECT_EQ(applied(roll_op({1, -1}, {0, 1}), {2, 3}, {2, 3}), (numbers{4, 5, 3, 1, 2, 0}));
    EXPECT_EQ(applied(roll_op({1}, {0, 1}), {2, 3}, {2, 3}), (numbers{5, 3, 4, 2, 0, 1}));
    EXPECT_EQ(applied(roll_op({4, 3}, {0, -1}), {5}, {5}), (numbers{3, 4, 0, 1, 2}));
    EXPECT_EQ(applied(roll_op(1, 0), {0, 2}, {0, 2}), numbers{});
}

TEST(Roll, WorksInPlace) {
    numbers ring = counting(5);
    EXPECT_TRUE(succeeds(run(cpu, roll_op(1, 0), view(ring, {5}), view(ring, {5}))));
    EXPECT_EQ(ring, (numbers{4, 0, 1, 2, 3}));
}

TEST(Roll, Refusals) {
    expect_refusal(roll_op(1, -3), {2, 3}, invalid, "roll: axis -3 is out of range for rank 2");
    expect_refusal(roll_op({1, 2}, {0}), {2, 3}, invalid, "roll: there are 2 shifts for 1 axes");
    expect_refusal(roll_op({1}, numbers(33, 0)), {2}, invalid,
                   "roll: 33 axes are listed, but the most is 32");
}

static_assert(infers(depth_to_space_op(2), {unknown, 12, unknown, 5}, {unknown, 3, unknown, 10}));
static_assert(infers(space_to_depth_op(3), {2, unknown, 6, unknown}, {2, unknown, 2, unknown}));

TEST(DepthAndSpace, HaveBothChannelOrders) {
    const shape deep{1, 8, 1, 2}, wide{1, 2, 2, 4};
    const numbers by_block{0, 4, 1, 5, 8, 12, 9, 13, 2, 6, 3, 7, 10, 14, 11, 15};
    const numbers by_channel{0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15};
    EXPECT_EQ(applied(depth_to_space_op(2), deep, wide), by_block);
    EXPECT_EQ(applied(depth_to_space_op(2, depth_order::crd), deep, wide), by_channel);
    for (const depth_order order : {depth_order::dcr, depth_order::crd})
        EXPECT_EQ(applied(depth_to_space_op(3, order) | space_to_depth_op(3, order), {2, 18, 2, 3},
                          {2, 18, 2, 3}),
                  counting(216));
    EXPECT_EQ(applied(space_to_depth_op(2), {1, 0, 2, 2}, {1, 0, 1, 1}), numbers{});
}

TEST(DepthAndSpace, Refusals) {
    expect_refusal(depth_to_space_op(2), {4, 2, 2}, invalid,
                   "depth_to_space: the tensor must have the axes N, C, H and W, but has 3");
    expect_refusal(depth_to_space_op(2), {1, 6, 2, 2}, invalid,
                   "depth_to_space: axis 1 has extent 6, which is not a multiple of 4");
    expect_refusal(depth_to_space_op(huge), {1, 0, 1, 1}, invalid,
                   "depth_to_space: the block size 1099511627776 is too large");
    expect_refusal(space_to_depth_op(0), {1, 1, 2, 2}, invalid,
                   "space_to_depth: the block size 0 is not positive");
    expect_refusal(space_to_depth_op(2), {1, 1, 2, 3}, invalid,
                   "space_to_depth: axis 3 has extent 3, which is not a multiple of 2");
    expect_refusal(space_to_depth_op(1, depth_order{2}), {1, 1, 2, 3}, invalid,
                   "space_to_depth: 2 is not a depth_order");
    expect_uninferable(space_to_depth_op(2), {0, INT64_MAX, 2, 2}, errc::overflow,
                       "space_to_depth: the extent of axis 1 overflows a 64-bit index");
}

using fold_rows = rearrange_op<"(h p) w -> (p w) h">;

static_assert(infers(rearrange_op<"n c (h p) w -> n (c p) h w">({{"p", 2}}), {unknown, 3, 8, 5},
                     {unknown, 6, 4, 5}));
static_assert(infers(fold_rows({{"p", 2}}), {unknown, 3}, {6, unknown}));
static_assert(infers(fold_rows({{"p", unknown}}), {4, 3}, {unknown, unknown}));
static_assert(infers(fold_rows({{"p", 2}, {"h", 5}, {"w", 3}}), {unknown, unknown}, {6, 5}));
static_assert(infers(rearrange_op<"a b -> b a">({{"a", 2}}), {unknown, 3}, {3, 2}));
static_assert(infers(rearrange_op<"\t( h  p )w->(p\xc2\xa0w)h\n">({{"p", 2}}), {4, 3}, {6, 2}));
static_assert(infers(rearrange_op<"höhe… x_1->x_1…höhe">(), {2, 3, 4, 5}, {5, 3, 4, 2}));
static_assert(infers(rearrange_op<"a ... -> (...) a">(), {2}, {1, 2}));
static_assert(infers(rearrange_op<"->">(), {}, {}));

TEST(Rearrange, FollowsEinops) {
    const numbers transposed{0, 3, 1, 4, 2, 5};
    EXPECT_EQ(applied(rearrange_op<"h w -> w h">(), {2, 3}, {3, 2}), transposed);
    EXPECT_EQ(applied(rearrange_op<"1 h () w -> w (1) (h 1) ()">(), {1, 2, 1, 3}, {3, 1, 2, 1}),
              transposed);
    EXPECT_EQ(applied(rearrange_op<"a ... 1 -> () (... a)">(), {2, 3, 1, 1}, {1, 6}), transposed);
    EXPECT_EQ(applied(rearrange_op<"... (a b) -> b ... a">({{"b", 3}}), {1, 6}, {3, 1, 2}),
              transposed);
    const numbers folded{0, 4, 1, 5, 2, 6, 3, 7};
    EXPECT_EQ(applied(fold_rows({{"p", 2}}), {4, 2}, {4, 2}), folded);
    EXPECT_EQ(applied(fold_rows({{"h", std::size_t{2}}, {"w", 2}}), {4, 2}, {4, 2}), folded);
    EXPECT_EQ(applied(fold_rows({{"p", 2}}), {0, 2}, {4, 0}), numbers{});
}

TEST(Rearrange, RefusalsNameTheAxis) {
    const auto expect_invalid = [](const fold_rows& operation, const std::string& text) {
        expect_refusal(operation, {6, 2}, invalid, "rearrange: " + text);
    };
    expect_invalid(fold_rows({{"p", 4}}),
                   "axis 0 has extent 6, which (h p) cannot split: it is not a multiple of 4");
    expect_invalid(fold_rows(), "2 names in (h p) have no length, but only one can be worked out");
    expect_invalid(fold_rows({{"q", 2}, {"p", 2}}),
                   "a length is given for 'q', which names no axis");
    expect_invalid(fold_rows({{"p", 2}, {"p", 2}}), "the length of 'p' is given twice");
    expect_invalid(fold_rows({{"p", -1}}), "'p' has the negative length -1");
    expect_invalid(fold_rows({{"p", 0}}),
                   "the missing length in (h p) could be anything beside a length of 0");
    expect_invalid(fold_rows({{"p", 2}, {"h", 2}}), "axis 0 has extent 6, but (h p) has length 4");
    expect_invalid(fold_rows({{"p", 2}, {"w", 3}}), "axis 1 has extent 2, but w has length 3");
    expect_refusal(fold_rows({{"p", huge}, {"h", huge}}), {6, 2}, errc::overflow,
                   "rearrange: the lengths in (h p) overflow a 64-bit index");
    expect_refusal(fold_rows({{"p", 2}}), {6}, invalid,
                   "rearrange: the pattern takes 2 axes, but the tensor has 1");
    using squeeze = rearrange_op<"1 a ... -> 1 1 a ...">;
    expect_uninferable(squeeze(), {1}, invalid,
                       "rearrange: the pattern takes 2 axes or more, but the tensor has 1");
    expect_uninferable(squeeze(), {2, 2}, invalid,
                       "rearrange: axis 0 has extent 2, but () has length 1");
    expect_uninferable(squeeze(), numbers(32, 1), invalid,
                       "rearrange: the result has 33 axes, but the most is 32");
}

static_assert(infers(pad_op({1, -1}, {2, 0}), {unknown, 3}, {unknown, 2}));

TEST(Pad, FollowsNumPyBeyondTheExtent) {
    const auto padded = [](pad_mode mode) { return applied(pad_op({5}, {4}, mode), {3}, {12}); };
    EXPECT_EQ(padded(pad_mode::edge), (numbers{0, 0, 0, 0, 0, 0, 1, 2, 2, 2, 2, 2}));
    EXPECT_EQ(padded(pad_mode::reflect), (numbers{1, 0, 1, 2, 1, 0, 1, 2, 1, 0, 1, 2}));
    EXPECT_EQ(padded(pad_mode::wrap), (numbers{1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0}));
    EXPECT_EQ(applied(pad_op({0, 2}, {0, 1}, pad_mode::reflect), {2, 1}, {2, 4}),
              (numbers{0, 0, 0, 0, 1, 1, 1, 1}));
    EXPECT_EQ(applied(pad_op::constant({1, 0}, {0, 1}, 9), {2, 2}, {3, 3}),
              (numbers{9, 9, 9, 0, 1, 9, 2, 3, 9}));
}

TEST(Pad, CropsFirst) {
    EXPECT_EQ(applied(pad_op({-1}, {-2}), {5}, {2}), (numbers{1, 2}));
    EXPECT_EQ(applied(pad_op({-2}, {4}, pad_mode::wrap), {5}, {7}), (numbers{2, 3, 4, 2, 3, 4, 2}));
    EXPECT_EQ(applied(pad_op::constant({-3}, {2}, 7), {3}, {2}), (numbers{7, 7}));
}

TEST(Pad, EmptyTensorsAndScalars) {
    EXPECT_EQ(applied(pad_op::constant({1, 0}, {1, 0}, 7), {0, 2}, {2, 2}), numbers(4, 7));
    EXPECT_EQ(applied(pad_op({0, 1}, {0, 1}, pad_mode::edge), {0, 2}, {0, 4}), numbers{});
    EXPECT_EQ(applied(pad_op({}, {}), {}, {}), numbers{0});
}

TEST(Pad, Refusals) {
    expect_refusal(pad_op({1}, {1, 1}), {2, 3}, invalid,
                   "pad: there are 1 amounts before and 2 after, but the tensor has 2 axes");
    expect_refusal(pad_op({-2}, {-2}), {3}, invalid,
                   "pad: axis 0 has extent 3, but 4 elements are to be cropped");
    expect_refusal(pad_op({1}, {0}, pad_mode::wrap), {0}, invalid,
                   "pad: axis 0 is empty, so only a constant can pad it");
    expect_refusal(pad_op({INT64_MIN}, {0}), {3}, errc::overflow,
                   "pad: axis 0 is too large to pad by -9223372036854775808 and 0");
}

static_assert(infers(reshape_op({-1, 4}), {unknown, 2}, {unknown, 4}));
static_assert(infers(reshape_op::from_onnx({0, -1}), {unknown, 2, 3}, {unknown, 6}));

TEST(Reshape, KeepsTheLogicalOrder) {
    EXPECT_EQ(applied(permute_op({1, 0}) | reshape_op({2, -1}) | slice_op({all, range{1}}), {2, 3},
                      {2, 2}),
              (numbers{3, 1, 2, 5}));
    EXPECT_EQ(applied(reshape_op({}), {1, 1}, {}), numbers{0});
    EXPECT_EQ(applied(reshape_op({-1, 5}), {3, 0}, {0, 5}), numbers{});
}

TEST(Reshape, Refusals) {
    expect_refusal(reshape_op({4}), {2, 3}, invalid,
                   "reshape: 6 elements cannot take a shape that holds 4");
    expect_refusal(reshape_op({-1, -1}), {6}, invalid,
                   "reshape: axes 0 and 1 are both -1, but only one can be");
    expect_refusal(reshape_op({-1, 4}), {6}, invalid,
                   "reshape: the -1 on axis 0 has no value: 6 elements are not a multiple of 4");
    expect_refusal(reshape_op({-1, 0}), {0}, invalid,
                   "reshape: the -1 on axis 0 could be anything beside an extent of 0");
}

TEST(Planner, TakesTheUsualRearrangementsInOnePiece) {
    const auto nests = [](const auto& operation, const auto& src) {
        const auto made = make_plan(cpu, operation, src,
                                    view<float>(nullptr, *infer_shape(operation, src.shape())));
        const std::string text = to_string(*made);
        return std::count(text.begin(), text.end(), '\n') / 3;
    };
    const view<float, nhwc> image(nullptr, {3, 36, 300, 510});
    for (const depth_order order : {depth_order::dcr, depth_order::crd}) {
        EXPECT_EQ(nests(depth_to_space_op(3, order), image), 1);
        EXPECT_EQ(nests(space_to_depth_op(3, order), image), 1);
    }
    EXPECT_EQ(
        nests(rearrange_op<"n c (h p) (w q) -> n (h w) (p q c)">({{"p", 10}, {"q", 17}}), image),
        1);
    EXPECT_EQ(nests(tile_op({2, 3, 2, 5}), image), 1);
    EXPECT_EQ(nests(roll_op({7, -100}, {2, 3}), image), 4);
}

const numbers elements = counting(24);
const view<const index_t, strided> matrix(elements, {4, 6}, {6, 1});

template <class Op>
void expect_view(const Op& operation, index_t offset, const shape& extents, const strides& steps) {
    const auto part = view_of(operation, matrix);
    ASSERT_TRUE(succeeds(part.error()));
    EXPECT_EQ(part->data() - elements.data(), offset);
    EXPECT_EQ(part->shape(), extents);
    EXPECT_EQ(part->strides(), steps);
}

TEST(ViewOf, OpsThatLeaveAView) {
    expect_view(flip_op(0), 18, {4, 6}, {-6, 1});
    expect_view(broadcast_op({2, 4, 6}), 0, {2, 4, 6}, {0, 6, 1});
    expect_view(flip_op({0, 1}) | reshape_op({3, 8}), 23, {3, 8}, {-8, -1});
    expect_view(fold_rows({{"p", 2}}), 0, {12, 2}, {1, 12});
    expect_view(pad_op({-1, -2}, {0, -1}), 8, {3, 3}, {6, 1});
    expect_view(roll_op(1, 1) | slice_op({all, range{1}}), 0, {4, 5}, {6, 1});
    expect_view(slice_op({range{1, 2}}) | tile_op({3, 1}), 6, {3, 6}, {0, 1});
    expect_view(tile_op({2, 0}), 0, {8, 0}, {0, 0});
}

TEST(ViewOf, SaysWhyThereIsNone) {
    const auto expect_none = [](const auto& operation, const std::string& op,
                                const std::string& why) {
        EXPECT_TRUE(refused(view_of(operation, matrix).error(), errc::unsupported,
                            op + ": strides cannot describe the result: " + why));
    };
    expect_none(flip_op(0) | reshape_op({3, 8}), "step 2, reshape",
                "axis 1 would join runs with the strides -6 and 1, of which the second is 6 long");
    expect_none(pad_op({0, 1}, {0, 0}), "pad", "axis 1 has a border");
    expect_none(pad_op({-4, 0}, {1, 0}), "pad", "it is all border");
    expect_none(roll_op(1, 0), "roll", "axis 0 wraps around");
    EXPECT_TRUE(refused(view_of(broadcast_op({unknown, 4, 6}), matrix).error(), errc::not_known,
                        "broadcast: the extent of axis 0 of the result is not known"));
}

struct mirrored_pair {
    static constexpr std::string_view name = "mirrored_pair";
    static auto expand(const shape&) { return flip_op(-1) | tile_op({2}); }
};

TEST(CustomOps, ExpandToOpsThatAreNotLinear) {
    EXPECT_EQ(applied(mirrored_pair{} | roll_op(1, 0), {3}, {6}), (numbers{0, 2, 1, 0, 2, 1}));
}

TEST(Print, OpsShowTheirParameters) {
    EXPECT_EQ(to_string(flip_op({0, -1}) | tile_op({2}) | roll_op({1, 2}, {0, 1})),
              "flip(0, -1) | tile(2) | roll((1, 2) on axes (0, 1))");
    EXPECT_EQ(to_string(broadcast_op({2, unknown}) | broadcast_op::from_onnx({1})),
              "broadcast(2, ?) | broadcast::from_onnx(1)");
    EXPECT_EQ(to_string(reshape_op({2, -1}) | reshape_op::from_onnx({0})),
              "reshape(2, -1) | reshape::from_onnx(0)");
    EXPECT_EQ(to_string(depth_to_space_op(2) | space_to_depth_op(3, depth_order::crd)),
              "depth_to_space(2, dcr) | space_to_depth(3, crd)");
    EXPECT_EQ(to_string(fold_rows({{"p", 2}})), "rearrange(\"(h p) w -> (p w) h\", p = 2)");
    EXPECT_EQ(to_string(pad_op({1}, {2}, pad_mode::reflect) | pad_op::constant({0}, {-1}, 114)),
              "pad((1), (2), reflect) | pad((0), (-1), constant 114)");
    EXPECT_EQ(
        to_string(cast_op<half>{} | affine_op(0.5, std::complex(1.0, -2.0)) | accumulate_op(2, -1)),
        "cast<f16> | affine(0.5, 1-2i) | accumulate(2, -1)");
    EXPECT_EQ(to_string(quantize_op<std::int8_t>(quantization(0.25, 3)) |
                        dequantize_op<float>(quantization::along(-1, {1, 2}, {3, 4}))),
              "quantize<i8>(0.25, 3) | dequantize<f32>(axis -1, (1, 2), (3, 4))");
    EXPECT_EQ(to_string(affine_op::along(0, counting(10))),
              "affine(axis 0, (0, 1, 2, 3, 4, 5, 6, 7, and 2 more))");
    EXPECT_EQ(to_string(concat_op(1)) + to_string(gather_op(-1)), "concat(axis 1)gather(axis -1)");
    EXPECT_EQ(to_string(split_op(0, {2, unknown})), "split(axis 0, sizes (2, ?))");
}

TEST(Print, PlansShowEveryTensor) {
    const std::vector<view<float>> parts{{nullptr, {1, 3}}, {nullptr, {2, 3}}};
    const view<float> whole(nullptr, {3, 3});
    EXPECT_EQ(to_string(*make_concat_plan(reference, parts, whole, 0)),
              "concat from (1, 3), (2, 3) to (3, 3), kernel reference");
    EXPECT_EQ(to_string(*make_split_plan(reference, whole, parts, 0)),
              "split from (3, 3) to (1, 3), (2, 3), kernel reference");
    EXPECT_EQ(to_string(*make_fill_plan(reference, whole, 1)), "fill to (3, 3), kernel reference");
}

}  // namespace
}  // namespace opslib::test
