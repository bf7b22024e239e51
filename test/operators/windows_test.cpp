// Sliding windows, repeats, symmetric pads, and ONNX's ops on axes.
#include <opslib/opslib.hpp>

#include "api/checks.hpp"

namespace opslib::test {
namespace {

constexpr errc bad = errc::invalid_argument;

static_assert(*infer_shape(window_op(-2, 3, 2), {unknown, 8, 5}) == shape{unknown, 3, 5, 3});
static_assert(*infer_shape(window_op(0, 3, 2), {unknown}) == shape{unknown, 3});
static_assert(detail::is_linear<chain<window_op, chain<squeeze_op, unsqueeze_op>>>());

TEST(Window, FollowsUnfold) {
    EXPECT_EQ(applied(window_op(0, 3, 2), {8}, {3, 3}), (numbers{0, 1, 2, 2, 3, 4, 4, 5, 6}));
    EXPECT_EQ(applied(window_op(0, 2, 1), {3, 2}, {2, 2, 2}), (numbers{0, 2, 1, 3, 2, 4, 3, 5}));
    EXPECT_EQ(applied(window_op(-1, 2, 3), {6}, {2, 2}), (numbers{0, 1, 3, 4}));
    EXPECT_EQ(applied(window_op(0, 2, SIZE_MAX), {5}, {1, 2}), (numbers{0, 1}));
    EXPECT_EQ(applied(window_op(1, 2, 1), {0, 3}, {0, 2, 2}), numbers{});
    EXPECT_EQ(applied(window_op(0, 3, 2) | window_op(1, 2, 1), {5}, {2, 2, 2}),
              (numbers{0, 1, 1, 2, 2, 3, 3, 4}));
    EXPECT_EQ(applied(window_op(0, 3, 1) | slice_op({range{1}, range{.step = -2}}), {5}, {2, 2}),
              (numbers{3, 1, 4, 2}));
    EXPECT_EQ(applied(pad_op({2}, {2}, pad_mode::reflect) | window_op(0, 4, 2), {4}, {3, 4}),
              (numbers{2, 1, 0, 1, 0, 1, 2, 3, 2, 3, 2, 1}));
}

TEST(Window, SlidesAcrossBlocks) {
    constexpr index_t channels = 37;
    const numbers plain = counting(channels);
    numbers stored(48);
    const view<index_t, format<"A2a4a">> blocks(stored, {channels});
    copy(reference, view(plain, {channels}), blocks).check();
    for (const index_t step : {1, 3, 8}) {
        const auto windows = window_op(0, 11, step) | flip_op(0) | window_op(1, 3, 2);
        const shape out = *infer_shape(windows, {channels});
        numbers by_reference(detail::as_size(out.count())), by_cpu = by_reference;
        run(reference, windows, blocks, view(by_reference, out)).check();
        run(cpu, windows, blocks, view(by_cpu, out)).check();
        EXPECT_EQ(by_reference, applied(windows, {channels}, out));
        EXPECT_EQ(by_cpu, by_reference);
    }
}

TEST(Window, MayOverwriteItsSource) {
    numbers both = counting(6);
    EXPECT_TRUE(succeeds(run(cpu, window_op(0, 2, 1), view(both, {4}), view(both, {3, 2}))));
    EXPECT_EQ(both, (numbers{0, 1, 1, 2, 2, 3}));
}

TEST(Window, HasAViewThatOverlaps) {
    const numbers values = counting(20);
    const auto frames = *view_of(window_op(0, 4, 2), view(values, {10, 2}));
    EXPECT_EQ(frames.shape(), (shape{4, 2, 4}));
    EXPECT_EQ(frames.strides(), (strides{4, 1, 2}));
    // The first window ends in the border, though its first and last index are inside.
    const auto bordered = pad_op({1}, {0}) | window_op(0, 2, 1) | flip_op(1);
    EXPECT_EQ(view_of(bordered, view(values, {20})).error().code(), errc::unsupported);
}

TEST(Window, Refusals) {
    expect_refusal(window_op(1, 1, 1), {4}, bad, "window: axis 1 is out of range for rank 1");
    expect_refusal(window_op(0, 0, 1), {4}, bad,
                   "window: the size is 0 and the step is 1, but both must be positive");
    expect_refusal(window_op(0, 2, -1), {4}, bad,
                   "window: the size is 2 and the step is -1, but both must be positive");
    expect_refusal(window_op(0, 5, 1), {4}, bad,
                   "window: axis 0 has extent 4, which is less than the size 5");
    expect_refusal(window_op(0, SIZE_MAX, 1), {4}, errc::overflow,
                   "window: the size overflows a 64-bit index");
    expect_refusal(window_op(0, 1, 1), numbers(32, 1), bad,
                   "window: the result has 33 axes, but the most is 32");
}

TEST(Window, NeedsNoStagesForFramesOfPaddedAudio) {
    const auto frames = pad_op({200}, {200}, pad_mode::reflect) | window_op(0, 400, 160);
    const view<float> samples(nullptr, {480'000}), framed(nullptr, {3001, 400});
    const std::string_view kernel = make_plan(cpu, frames, samples, framed)->kernel_name();
    EXPECT_TRUE(kernel == "rows" || kernel == "gather") << kernel;
}

static_assert(*infer_shape(repeat_op({2, 3, 0, 2}), {unknown, unknown, 5}) ==
              shape{2, unknown, 0, 10});

TEST(Repeat, FollowsNumPy) {
    EXPECT_EQ(applied(repeat_op({3}), {2}, {6}), (numbers{0, 0, 0, 1, 1, 1}));
    EXPECT_EQ(applied(repeat_op({2}), {2, 2}, {2, 4}), (numbers{0, 0, 1, 1, 2, 2, 3, 3}));
    EXPECT_EQ(applied(repeat_op({2, 1}), {2, 2}, {4, 2}), (numbers{0, 1, 0, 1, 2, 3, 2, 3}));
    EXPECT_EQ(applied(repeat_op({2, 2}), {2}, {2, 4}), (numbers{0, 0, 1, 1, 0, 0, 1, 1}));
    EXPECT_EQ(applied(repeat_op({0, 2}), {2, 2}, {0, 4}), numbers{});
    numbers in(32, 1), out = in;
    in.back() = 2;
    out.back() = 4;
    EXPECT_EQ(applied(repeat_op({2}), in, out), (numbers{0, 0, 1, 1}));
}

TEST(Repeat, Refusals) {
    expect_refusal(repeat_op({-1}), {2, 3}, bad, "repeat: axis 1 cannot be repeated -1 times");
    expect_refusal(repeat_op({INT64_MAX}), {2}, errc::overflow,
                   "repeat: axis 0 of extent 2 is too large to repeat 9223372036854775807 times");
    const numbers pair = counting(2);
    EXPECT_EQ(view_of(repeat_op({3}), view(pair, {2, 1}))->strides(), (strides{1, 0}));
    EXPECT_TRUE(
        refused(view_of(repeat_op({3}), view(pair, {2})).error(), errc::unsupported,
                "repeat: strides cannot describe the result: axis 0 repeats each of 2 elements"));
}

static_assert(*infer_shape(repeat_op::from_einops<"h w -> h (w r) 3">({{"r", 2}}), {unknown, 5}) ==
              shape{unknown, 10, 3});

TEST(Repeat, FollowsEinops) {
    const numbers doubled{0, 0, 1, 1, 2, 2, 3, 3}, twice{0, 1, 2, 3, 0, 1, 2, 3};
    EXPECT_EQ(applied(repeat_op::from_einops<"h w -> h w 2">(), {2, 2}, {2, 2, 2}), doubled);
    EXPECT_EQ(applied(any_op::repeat("h w->h(w\t2)"), {2, 2}, {2, 4}), doubled);
    EXPECT_EQ(applied(any_op::repeat("h w -> (r h) w", {{"r", 2}}), {2, 2}, {4, 2}), twice);
    EXPECT_EQ(applied(any_op::repeat("... w -> (2 ...) r w", {{"r", 1}}), {2, 2}, {4, 1, 2}),
              twice);
    EXPECT_EQ(applied(any_op::repeat("w -> 2 w 2"), {2}, {2, 2, 2}),
              (numbers{0, 0, 1, 1, 0, 0, 1, 1}));
    EXPECT_EQ(applied(any_op::repeat("(a b) -> b r a", {{"a", 2}, {"r", 2}}), {4}, {2, 2, 2}),
              (numbers{0, 2, 0, 2, 1, 3, 1, 3}));
    EXPECT_EQ(applied(any_op::repeat("w -> w c", {{"c", 0}}), {2}, {2, 0}), numbers{});
}

TEST(Repeat, NamesTheMistakesOfAPattern) {
    const auto expect_mistake = [](const any_op& operation, const std::string& message) {
        expect_refusal(operation, {4}, bad, "repeat: " + message);
    };
    expect_mistake(any_op::repeat("w -> w c"), "'c' is only on the right, and has no length");
    expect_mistake(any_op::repeat("w -> 2"), "'w' is only on the left");
    expect_mistake(any_op::repeat("w -> w 2", {{"2", 2}}),
                   "a length is given for '2', which names no axis");
    expect_mistake(
        any_op::repeat("w -> w 0"),
        "character 8 of the pattern starts a length that is 0 or overflows a 64-bit index");
    expect_mistake(any_op::repeat("(w 2) -> w"),
                   "character 4 of the pattern starts a number other than 1 on the left: name the "
                   "axis instead");
    expect_mistake(any_op::repeat("w -> w ..."),
                   "character 8 of the pattern starts an ellipsis that is not on the left");
    expect_mistake(any_op::repeat("w -> c w c", {{"c", 2}}),
                   "character 10 of the pattern repeats a name, or the ellipsis, of its side");
    expect_refusal(any_op::repeat("... -> (... 2)"), numbers(32, 1), bad,
                   "repeat: the tensor with the new axes has 33 axes, but the most is 32");
}

TEST(Scales, FollowRepeatsAndWindows) {
    const auto given = quantization::along(1, {1, 2, 3});
    const auto scales_after = [&](const any_op& operation) {
        return infer_quantization(operation, {unknown, 3, unknown}, given)->scales();
    };
    EXPECT_EQ(scales_after(repeat_op({2, 2})), (std::vector<double>{1, 1, 2, 2, 3, 3}));
    EXPECT_EQ(scales_after(window_op(1, 1, 2)), (std::vector<double>{1, 3}));
    EXPECT_EQ(infer_quantization(window_op(1, 3, 1), {2, 3}, given)->axis(), 2);
    EXPECT_TRUE(refused(infer_quantization(window_op(1, 2, 1), {2, 3}, given).error(),
                        errc::unsupported,
                        "window: windows spread the quantised axis 1 over two axes"));
}

TEST(SymmetricPad, FollowsNumPy) {
    const auto mirrored = [](index_t before, index_t after, index_t extent) {
        return applied(pad_op({before}, {after}, pad_mode::symmetric), {extent},
                       {before + extent + after});
    };
    EXPECT_EQ(mirrored(1, 1, 3), (numbers{0, 0, 1, 2, 2}));
    EXPECT_EQ(mirrored(3, 2, 3), (numbers{2, 1, 0, 0, 1, 2, 2, 1}));
    EXPECT_EQ(mirrored(7, 8, 3), (numbers{0, 0, 1, 2, 2, 1, 0, 0, 1, 2, 2, 1, 0, 0, 1, 2, 2, 1}));
    EXPECT_EQ(mirrored(2, 1, 1), (numbers{0, 0, 0, 0}));
}

static_assert(*infer_shape(pad_op::from_onnx({1, 2}, {-1}), {unknown, 3}) == shape{unknown, 6});

TEST(OnnxPad, TakesAxesInAnyOrder) {
    EXPECT_EQ(
        applied(pad_op::from_onnx({1, 0, 0, 1}, {-1, 0}, pad_mode::constant, 9), {1, 2}, {2, 3}),
        (numbers{9, 0, 1, 9, 9, 9}));
    EXPECT_EQ(applied(pad_op::from_onnx({-1, 3}, {}, pad_mode::wrap), {3}, {5}),
              (numbers{1, 2, 1, 2, 1}));
    EXPECT_EQ(applied(pad_op::from_onnx(numbers(64, 0)), numbers(32, 1), numbers(32, 1)),
              numbers{0});
    expect_refusal(pad_op::from_onnx({1, 1, 1}), {2}, bad,
                   "pad: there are 3 pads, but 1 axes take 2");
    expect_refusal(pad_op::from_onnx(numbers(70, 0)), {2, 2}, bad,
                   "pad: there are 70 pads, but 2 axes take 4");
    expect_refusal(pad_op::from_onnx({1, 1, 1, 1}, {1, -1}), {2, 2}, bad,
                   "pad: axis 1 is listed twice");
    expect_refusal(pad_op::from_onnx({1, 1}, {2}), {2, 2}, bad,
                   "pad: axis 2 is out of range for rank 2");
}

static_assert(*infer_shape(squeeze_op({-1, 0}), {unknown, unknown, 1}) == shape{unknown});
static_assert(*infer_shape(squeeze_op{}, {1, 2, 1, 0}) == shape{2, 0});
static_assert(infer_shape(squeeze_op({}), {1, 1})->empty());
static_assert(*infer_shape(unsqueeze_op({-1, 0, 2}), {unknown, 3}) == shape{1, unknown, 1, 3, 1});
static_assert(*infer_shape(flatten_op(-2), {unknown, 2, 3, 4}) == shape{unknown, 12});
static_assert(*infer_shape(flatten_op(2), {2, 3}) == shape{6, 1});
static_assert(*infer_shape(flatten_op(0), {}) == shape{1, 1});
static_assert(*infer_shape(flatten_op{}, {0, 2, 3}) == shape{0, 6});

TEST(OnnxAxes, Refusals) {
    expect_refusal(squeeze_op(1), {1, 3}, bad, "squeeze: axis 1 has extent 3, not 1");
    expect_refusal(squeeze_op({0, -2}), {1, 3}, bad, "squeeze: axis 0 is listed twice");
    EXPECT_TRUE(refused(infer_shape(squeeze_op{}, {1, unknown}).error(), errc::not_known,
                        "squeeze: the extent of axis 1 is not known: list the axes to drop"));
    expect_refusal(unsqueeze_op(2), {3}, bad, "unsqueeze: axis 2 is out of range for rank 2");
    expect_refusal(unsqueeze_op({2, -1}), {3}, bad, "unsqueeze: axis 2 is listed twice");
    expect_refusal(unsqueeze_op(counting(32)), {3}, bad,
                   "unsqueeze: the result has 33 axes, but the most is 32");
    expect_refusal(flatten_op(3), {2, 3}, bad, "flatten: axis 3 is out of range for rank 2");
    EXPECT_TRUE(refused(infer_shape(flatten_op(2), {INT64_MAX, 2, 0}).error(), errc::overflow,
                        "flatten: the extent of axis 0 overflows a 64-bit index"));
}

TEST(WindowsAndAxes, ArePrinted) {
    any_op all_of_them = window_op(-1, 3, 2);
    for (const any_op& next :
         std::initializer_list<any_op>{repeat_op({2, 2}), any_op::repeat("w -> w r 3", {{"r", 2}}),
                                       squeeze_op({0}), unsqueeze_op({1, 0}), flatten_op(2),
                                       pad_op::from_onnx({1, 2}, {-1}, pad_mode::symmetric)})
        all_of_them |= next;
    EXPECT_EQ(
        to_string(all_of_them),
        "window(axis -1, size 3, step 2) | repeat(2, 2) | repeat(\"w -> w r 3\", r = 2) | "
        "squeeze(0) | unsqueeze(1, 0) | flatten(axis 2) | pad((1), (2) on axes (-1), symmetric)");
}

}  // namespace
}  // namespace opslib::test
