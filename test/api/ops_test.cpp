// The built-in ops: inference, parameters, text, deferred bounds, chains and choosing kernels.
#include <array>
#include <complex>

#include "api/checks.hpp"
#include "support/architecture.hpp"

namespace opslib::test {
namespace {

constexpr errc invalid = errc::invalid_argument;

template <class Op>
constexpr bool infers(const Op& operation, const shape& in, const shape& out) {
    return *infer_shape(operation, in) == out;
}

static_assert(op<copy_op> && op<permute_op> && op<slice_op> && op<into_op> && !op<shape>);
static_assert(std::same_as<output_t<permute_op, const float>, float>);

static_assert(infers(copy_op{}, {2, 3}, {2, 3}));
static_assert(infers(permute_op({-1, 0, 1}), {2, 3, 4}, {4, 2, 3}));
static_assert(infers(slice_op({all, range{16, 240, 2}, 3, new_axis, ellipsis}), {2, 256, 4, 5},
                     {2, 112, 1, 5}));
static_assert(infers(*slice_op::parse("1:, ..., None"), {3, 4}, {2, 4, 1}));
static_assert(infers(slice_op::from_onnx({1}, {3}, {-1}), {5, 5}, {5, 2}));
static_assert(infers(slice_op::from_tensorflow({1}, {2}, {1}, {.shrink_axis_mask = 1}), {5, 4},
                     {4}));
static_assert(infers(slice_op({range{5}}) | permute_op({1, 0}), {8, 2}, {2, 3}));
static_assert(infer_shape(permute_op({0, 0}), {2, 2}).error().code() == invalid);

static_assert(infers(copy_op{}, {unknown, 3}, {unknown, 3}));
static_assert(infers(permute_op({1, 0}), {unknown, 3}, {3, unknown}));
static_assert(infers(slice_op({range{1, 3}, range{1, 3}}), {unknown, 9}, {unknown, 2}));
static_assert(infers(slice_op({7, new_axis}), {unknown, 9}, {1, 9}));
static_assert(infers(slice_op::from_onnx({1}, {3}, {1}), {unknown, 9}, {unknown, 2}));
static_assert(infers(slice_op::from_tensorflow({0, 1}, {2, 3}), {unknown, 9}, {unknown, 2}));
static_assert(infers(permute_op({1, 0}) | slice_op({2}) | into_op({all}), {unknown, 9}, {unknown}));
static_assert(infer_shape(slice_op({all, 9}), {unknown, 9}).error().code() == errc::out_of_range);
static_assert(infer_shape(slice_op({range{.step = 0}}), {unknown}).error().code() == invalid);
static_assert(infer_shape(copy_op{}, {-1}).error().code() == invalid);

TEST(DirectCalls, MoveAnyTriviallyCopyableType) {
    using complex = std::complex<float>;
    const std::array<complex, 6> src{{{0, 1}, {2, 3}, {4, 5}, {6, 7}, {8, 9}, {10, 11}}};
    std::array<complex, 6> dst{};
    EXPECT_TRUE(succeeds(permute(reference, view(src, {2, 3}), view(dst, {3, 2}), {1, 0})));
    EXPECT_EQ(dst, (std::array{src[0], src[3], src[1], src[4], src[2], src[5]}));
}

TEST(DirectCalls, TakeBracesRangesAndTemplateArguments) {
    const numbers src = counting(6);
    const auto transposes = [&](auto call) {
        numbers dst(6);
        EXPECT_TRUE(succeeds(call(view(src, {2, 3}), view(dst, {3, 2}))));
        EXPECT_EQ(dst, (numbers{0, 3, 1, 4, 2, 5}));
    };
    transposes([](auto from, auto to) { return permute(cpu, from, to, {-1, 0U}); });
    transposes([](auto from, auto to) { return permute(cpu, from, to, std::vector<int>{1, 0}); });
    transposes([](auto from, auto to) { return permute<1, 0>(cpu, from, to); });
    transposes([](auto from, auto to) {
        return copy(cpu, from, view<index_t, col_major>(to.data(), {2, 3}));
    });
    transposes([](auto from, auto to) {
        return slice(cpu, view(from.data(), {3, 2}, {1, 3}), to, {ellipsis});
    });
}

template <class T, index_t Rows, index_t Columns>
void check_fixed_transpose() {
    const numbers values = counting(Rows * Columns);
    const std::vector<T> src(values.begin(), values.end());
    const numbers order = applied(permute_op({1, 0}), {Rows, Columns}, {Columns, Rows});
    const std::vector<T> expected(order.begin(), order.end());
    const auto transpose = [](auto&& from, auto&& to) {
        return permute<1, 0>(cpu, view<const T, fixed<Rows, Columns>>(from),
                             view<T, fixed<Columns, Rows>>(to));
    };

    std::vector<T> dst(src.size());
    EXPECT_TRUE(succeeds(transpose(src, dst)));
    EXPECT_EQ(dst, expected);

    for (const std::ptrdiff_t shift : {0, 1}) {
        std::vector<T> both = src;
        both.emplace_back();
        EXPECT_TRUE(succeeds(transpose(both, both.data() + shift)));
        EXPECT_TRUE(std::equal(expected.begin(), expected.end(), both.begin() + shift));
    }
    EXPECT_EQ(transpose(src, std::span(dst).subspan(1)).code(), errc::buffer_too_small);
    EXPECT_EQ(transpose(std::span(src).subspan(1), dst).code(), errc::buffer_too_small);
    EXPECT_EQ(transpose(nullptr, dst).code(), invalid);
    EXPECT_EQ(transpose(src, nullptr).code(), invalid);
    EXPECT_EQ(dst, expected);
}

TEST(FixedViews, AreTransposedWithEveryCheck) {
    check_fixed_transpose<float, 4, 4>();
    check_fixed_transpose<float, 4, 12>();
    check_fixed_transpose<float, 3, 5>();
    check_fixed_transpose<double, 2, 4>();
    check_fixed_transpose<std::uint16_t, 8, 8>();
    check_fixed_transpose<std::uint8_t, 16, 16>();
}

TEST(FixedViews, ArePermutedAtOtherRanks) {
    const numbers src = counting(24);
    numbers dst(24);
    EXPECT_TRUE(succeeds(permute<-1, 0, 1>(cpu, view<const index_t, fixed<2, 3, 4>>(src),
                                           view<index_t, fixed<4, 2, 3>>(dst))));
    EXPECT_EQ(dst, applied(permute_op({2, 0, 1}), {2, 3, 4}, {4, 2, 3}));
    EXPECT_TRUE(succeeds(
        permute<>(cpu, view<const index_t, fixed<>>(&src[5]), view<index_t, fixed<>>(dst))));
    EXPECT_EQ(dst[0], 5);
}

TEST(Permute, RunsFromRankZeroToRankThirtyTwo) {
    EXPECT_EQ(applied(permute_op({}), {}, {}), numbers{0});

    shape in(numbers(32, 1));
    shape out = in;
    in[0] = out[31] = 2;
    in[31] = out[0] = 3;
    numbers backwards = counting(32);
    std::reverse(backwards.begin(), backwards.end());
    EXPECT_EQ(applied(permute_op(backwards), in, out), (numbers{0, 3, 1, 4, 2, 5}));
}

TEST(Permute, RefusesBadOrders) {
    expect_refusal(permute_op({0}), {2, 3}, invalid,
                   "permute: the order has 1 axes, but the tensor has 2");
    expect_refusal(permute_op(counting(40)), {2, 3}, invalid,
                   "permute: the order has 40 axes, but the tensor has 2");
    expect_refusal(permute_op({0, 2}), {2, 3}, invalid,
                   "permute: axis 2 in the order is out of range for rank 2");
    expect_refusal(permute_op({-3, 0}), {2, 3}, invalid,
                   "permute: axis -3 in the order is out of range for rank 2");
    expect_refusal(permute_op({1, -1}), {0, 3}, invalid,
                   "permute: axis 1 appears twice in the order");
}

TEST(Ops, KeepTheirOwnCopyOfAList) {
    auto list = std::vector<int>{1, 0};
    const auto operation = permute_op(list) | slice_op::from_onnx(list, {3, 1});
    list = std::vector<int>(100, 7);
    EXPECT_EQ(applied(operation, {2, 3}, {2, 1}), (numbers{1, 2}));
}

TEST(Slice, RefusesBadEntries) {
    expect_refusal(slice_op({all, range{.step = 0}}), {0, 3}, invalid,
                   "slice: the step on axis 1 is 0");
    expect_refusal(slice_op({all, 3}), {2, 3}, errc::out_of_range,
                   "slice: index 3 is out of range for axis 1 of extent 3");
    expect_refusal(slice_op({new_axis, -3}), {2, 3}, errc::out_of_range,
                   "slice: index -3 is out of range for axis 0 of extent 2");
    expect_refusal(slice_op({0, 0, all}), {2, 3}, invalid,
                   "slice: 3 axes are indexed, but the tensor has 2");
    expect_refusal(slice_op({ellipsis, ellipsis}), {2, 3}, invalid,
                   "slice: a slice can have one ellipsis, but this has 2");
    expect_refusal(slice_op(std::vector<slice_entry>(31, new_axis)), {2, 3}, invalid,
                   "slice: the result would have 33 axes, but the most is 32");
    expect_refusal(slice_op(numbers(70, 0)), {2, 3}, invalid,
                   "slice: the slice has 70 entries, but the most is 64");
}

TEST(Slice, RefusesBadOnnxAndTensorFlowParameters) {
    const auto refuses = [](const slice_op& part, const std::string& message) {
        expect_refusal(part, {2, 3}, invalid, "slice: " + message);
    };
    refuses(slice_op::from_onnx({0, 0}, {1}), "there are 2 starts but 1 ends");
    refuses(slice_op::from_onnx({0}, {1}, {0, 1}), "there are 1 starts but 2 axes");
    refuses(slice_op::from_onnx({0}, {1}, {}, {1, 1}), "there are 1 starts but 2 steps");
    refuses(slice_op::from_onnx({0}, {1}, {-3}), "axis -3 is out of range for rank 2");
    refuses(slice_op::from_onnx({0, 0}, {1, 1}, {1, -1}), "axis 1 is sliced twice");
    refuses(slice_op::from_onnx({0}, {1}, {1}, {0}), "the step on axis 1 is 0");
    refuses(slice_op::from_onnx(numbers(70), numbers(70)),
            "the slice has 70 entries, but the most is 64");
    refuses(slice_op::from_tensorflow({0, 0}, {1}), "there are 2 starts but 1 ends");
    refuses(slice_op::from_tensorflow({0}, {1}, {1, 1}), "there are 1 starts but 2 steps");
    refuses(slice_op::from_tensorflow({0, 0}, {1, 1}, {1, 1}, {.ellipsis_mask = 3}),
            "a slice can have one ellipsis, but ellipsis_mask is 3");
    refuses(slice_op::from_tensorflow({0}, {1}, {-1}, {.shrink_axis_mask = 1}),
            "entry 0 shrinks its axis and needs a positive step, but has -1");
}

TEST(SliceText, ReadsTheSameWithAnySpacing) {
    const numbers expected =
        applied(slice_op({range{1, -1}, ellipsis, new_axis, range{.step = -2}}), {4, 3}, {2, 1, 2});
    for (const char* text : {"1:-1,...,None,::-2", "  1 : -1 , ... , None , : : -2  ",
                             "1:-1,\t...,\r\nNone,::-2,\n", "+1:- 1:,\u00a0...,None,None:None:-2"})
        EXPECT_EQ(applied(*slice_op::parse(text), {4, 3}, {2, 1, 2}), expected) << text;
    for (const char* text :
         {"", " \t", ":", "::", "...", "-99999999999999999999:99999999999999999999"})
        EXPECT_EQ(applied(*slice_op::parse(text), {3}, {3}), counting(3)) << text;
}

TEST(SliceText, SaysWhereItIsWrong) {
    const std::pair<const char*, const char*> mistakes[] = {
        {",", "expected an integer, a range, 'None' or '...' at character 1"},
        {"1,,2", "expected an integer, a range, 'None' or '...' at character 3"},
        {"[1:2]", "expected an integer, a range, 'None' or '...' at character 1"},
        {"0, ..", "expected an integer, a range, 'None' or '...' at character 4"},
        {"1 2", "expected ',' or the end of the slice at character 3"},
        {"1.5", "expected ',' or the end of the slice at character 2"},
        {"1:2:3:4", "expected ',' or the end of the slice at character 6"},
        {"1:x", "expected ',' or the end of the slice at character 3"},
        {"1:-", "expected digits after the sign, at character 4"},
    };
    for (const auto& [text, message] : mistakes)
        EXPECT_TRUE(
            refused(slice_op::parse(text).error(), invalid, std::string("slice: ") + message))
            << text;
}

TEST(DeferredBounds, AreBoundInEachDialectFrom32Or64BitValues) {
    const slice_op dialects[] = {
        slice_op({range{1}, range{deferred, deferred}}),
        slice_op::from_onnx({deferred, 1}, {deferred, 2}, {1, 0}),
        slice_op::from_tensorflow({1, deferred}, {0, deferred}, {1, 1}, {.end_mask = 1}),
    };
    for (const slice_op& window : dialects) {
        EXPECT_TRUE(infers(window, {2, 8}, {1, unknown}));
        const std::int32_t start[] = {2};
        EXPECT_EQ(applied(window.bind(start, std::array{5}), {2, 8}, {1, 3}),
                  (numbers{10, 11, 12}));
        EXPECT_EQ(applied(window.bind(numbers{-2}, numbers{INT64_MAX}), {2, 8}, {1, 2}),
                  (numbers{14, 15}));
    }
}

TEST(DeferredBounds, AreFilledInOrderWithIndicesAndMaskedEntries) {
    const slice_op window({deferred, range{.stop = deferred}, range{deferred, deferred}});
    EXPECT_TRUE(infers(window, {2, 3, 4}, {unknown, unknown}));
    EXPECT_EQ(applied(window.bind({1, 2}, {1, 4}), {2, 3, 4}, {1, 2}), (numbers{14, 15}));

    const slice_op masked =
        slice_op::from_tensorflow({deferred, deferred}, {deferred, deferred}, {1, 1},
                                  {.begin_mask = 1, .end_mask = 1, .shrink_axis_mask = 2});
    EXPECT_TRUE(infers(masked, {2, 3}, {2}));
    EXPECT_EQ(applied(masked.bind({9, -1}, {9, 9}), {2, 3}, {2}), (numbers{2, 5}));
}

TEST(DeferredBounds, MustAllBeBoundBeforeRunning) {
    const slice_op window({all, range{deferred, deferred}});
    expect_refusal(window.bind({}, {1}), {2, 3}, invalid,
                   "slice: there are 1 deferred starts, but bind was given 0");
    expect_refusal(window.bind({1}, {1, 2}), {2, 3}, invalid,
                   "slice: there are 1 deferred stops, but bind was given 2");

    const numbers src = counting(6);
    numbers dst(6, preset);
    EXPECT_TRUE(refused(
        slice(cpu, view(src, {2, 3}), view(dst, {2, 3}), window), errc::not_known,
        "slice: a deferred bound on axis 1 of the source has no value: bind it before running"));
    EXPECT_TRUE(refused(run(cpu, into_op(window), view(src, {2, 3}), view(dst, {2, 3})),
                        errc::not_known,
                        "into: a deferred bound on axis 1 of the destination has no value: bind it "
                        "before running"));
    EXPECT_EQ(slice(cpu, view(src, {2, 3}), view(dst, {3}), {deferred}).code(), errc::not_known);
    EXPECT_EQ(run(cpu, window | slice_op({all, 0}), view(src, {2, 3}), view(dst, {2})).code(),
              errc::not_known);
    EXPECT_EQ(dst, numbers(6, preset));
}

TEST(Chains, ApplyEachOpToTheShapeAtItsPlace) {
    const slice_op crop({range{1}, range{.step = -1}});
    const permute_op turn({1, 0});
    const slice_op pick({range{0, 2}, -1});
    EXPECT_EQ(applied(crop | turn | pick, {3, 4}, {2}), (numbers{11, 10}));
    EXPECT_EQ(applied(crop | (turn | copy_op{} | pick), {3, 4}, {2}), (numbers{11, 10}));
    expect_refusal(pick | turn, {3, 4}, invalid,
                   "step 2, permute: the order has 2 axes, but the tensor has 1");
    expect_refusal(slice_op({5}) | turn, {3, 4}, errc::out_of_range,
                   "step 1, slice: index 5 is out of range for axis 0 of extent 3");
}

TEST(Into, WritesOneSliceAndLeavesTheRest) {
    constexpr index_t m = preset;
    EXPECT_EQ(applied(into_op({range{.step = -2}, 1}), {2}, {3, 2}), (numbers{m, 1, m, m, m, 0}));
    EXPECT_EQ(
        applied(permute_op({1, 0}) | into_op(slice_op::from_onnx({1}, {3}, {1})), {2, 2}, {2, 3}),
        (numbers{m, 0, 2, m, 1, 3}));
}

TEST(Into, LeavesBlockedPaddingAlone) {
    constexpr index_t m = preset;
    const numbers src = counting(6);
    numbers dst(16, m);
    EXPECT_TRUE(succeeds(run(cpu, into_op({all, range{3}}), view(src, {1, 3, 1, 2}),
                             view<index_t, nChw4c>(dst, {1, 6, 1, 2}))));
    EXPECT_EQ(dst, (numbers{m, m, m, 0, m, m, m, 1, 2, 4, m, m, 3, 5, m, m}));
}

TEST(Into, RefusesASliceOfAnotherShape) {
    const numbers src = counting(2);
    numbers dst(6, preset);
    EXPECT_TRUE(
        refused(run(cpu, into_op({0}), view(src, {2}), view(dst, {2, 3})), errc::shape_mismatch,
                "into: axis 0 of the result has extent 2, but the destination slice's has 3"));
    EXPECT_TRUE(refused(run(cpu, into_op({0}), view(src, {1, 2}), view(dst, {3, 2})),
                        errc::shape_mismatch,
                        "into: the result has 2 axes, but the destination slice has 1"));
    EXPECT_TRUE(refused(run(cpu, into_op({all, 3}), view(src, {2}), view(dst, {2, 3})),
                        errc::out_of_range,
                        "into: index 3 is out of range for axis 1 of extent 3"));
    EXPECT_EQ(dst, numbers(6, preset));
}

static_assert(runnable<cpu_t, copy_op, view<const float, nhwc>, view<float, nChw8c>>);
static_assert(runnable<reference_t, slice_op, view<float>, view<float, strided>>);
static_assert(!runnable<cpu_t, copy_op, view<float>, view<double>>);
static_assert(!runnable<cpu_t, copy_op, view<float>, view<const float>>);
static_assert(!runnable<cpu_t, copy_op, std::tuple<view<float>, view<float>>, view<float>>);
static_assert(!runnable<cpu_t, copy_op, float*, float*> &&
              !runnable<int, copy_op, view<float>, view<float>>);

class Selection : public testing::Test {
protected:
    permute_op turn_{1, 0};
    view<const float> src_{nullptr, {64, 96}};
    view<float> dst_{nullptr, {96, 64}};
};

TEST_F(Selection, CanRunSaysWhyNot) {
    EXPECT_TRUE(succeeds(can_run(cpu, turn_, src_, dst_)));
    EXPECT_TRUE(refused(can_run(cpu, copy_op{}, src_, dst_), errc::shape_mismatch,
                        "copy: axis 0 of the result has extent 64, but the destination's has 96"));
    EXPECT_TRUE(refused(can_run(cpu, turn_, src_, view<double>(nullptr, {96, 64})),
                        errc::unsupported,
                        "permute: this backend cannot run it for these element types and layouts"));
}

TEST_F(Selection, ListsTheBestKernelFirstAndTheReferenceLast) {
    const std::vector<std::string_view> names = *kernels_for(cpu, turn_, src_, dst_);
    ASSERT_GE(names.size(), 2U);
    EXPECT_EQ(names.front(), make_plan(cpu, turn_, src_, dst_)->kernel_name());
    EXPECT_EQ(names.back(), "reference");
    for (const std::string_view name : names) {
        EXPECT_EQ(std::ranges::count(names, name), 1);
        EXPECT_EQ(make_plan(cpu, turn_, src_, dst_, {.kernel = std::string(name)})->kernel_name(),
                  name);
    }
    EXPECT_EQ(*kernels_for(reference, turn_, src_, dst_), std::vector{names.back()});
    EXPECT_EQ(kernels_for(cpu, copy_op{}, src_, dst_).error().code(), errc::shape_mismatch);
}

TEST_F(Selection, RefusesAKernelThatIsNotListed) {
    EXPECT_TRUE(refused(
        make_plan(cpu, turn_, src_, dst_, {.kernel = "warp"}).error(), errc::unsupported,
        "permute: this backend has no kernel of the requested name: kernels_for lists them"));
    const std::vector<std::string_view> names = *kernels_for(cpu, turn_, src_, dst_);
    for (const detail::kernel& kernel : architecture_under_test().kernels[2]) {
        const status made = make_plan(cpu, turn_, src_, dst_, {kernel.name}).error();
        EXPECT_TRUE(
            std::ranges::count(names, kernel.name) == 1
                ? succeeds(made)
                : refused(made, errc::unsupported,
                          "permute: the kernel '" + std::string(kernel.name) +
                              "' cannot run these shapes: kernels_for lists those that can"));
    }
}

TEST(Plans, OutliveTheirOpTheirViewsAndEachOther) {
    using numbers_plan = plan<cpu_t, index_t>;
    std::optional<numbers_plan> first = *make_plan(
        cpu, permute_op({1, 0}), view<index_t>(nullptr, {2, 3}), view<index_t>(nullptr, {3, 2}));
    numbers_plan second =
        *make_plan(cpu, copy_op{}, view<index_t>(nullptr, {6}), view<index_t>(nullptr, {6}));
    second = *first;
    const numbers_plan third = second;
    first.reset();
    const numbers src = counting(6);
    for (const numbers_plan& made : {std::move(second), third}) {
        numbers dst(6);
        EXPECT_TRUE(succeeds(made.run(src.data(), dst.data())));
        EXPECT_EQ(dst, (numbers{0, 3, 1, 4, 2, 5}));
    }
}

}  // namespace
}  // namespace opslib::test
