// `any_op` as a value, and that it is the typed chain in every way.
#include "any/tensor.hpp"
#include "api/allocations.hpp"
#include "threads/spawning_executor.hpp"

namespace opslib::test {
namespace {

static_assert(fusable_op<any_op> && std::same_as<output_t<any_op, float>, void>);
static_assert(std::convertible_to<into_op, any_op> && !std::convertible_to<concat_op, any_op>);
static_assert(std::same_as<decltype(copy_op{} | any_op() | cast_op<int>{}), any_op>);
static_assert(runnable<cpu_t, any_op, any_const_view, view<int>>);
static_assert(!runnable<cpu_t, any_op, any_view, any_const_view>);

// Everything about a call that must not depend on when its types were known.
struct outcome {
    std::string op;
    std::string plan;
    std::vector<std::string_view> kernels;
    std::vector<std::byte> planned;
    std::vector<std::byte> direct;
};

template <class Op, class Src, class Dst>
outcome outcome_of(const Op& operation, const Src& src, const Dst& dst, std::span<std::byte> to) {
    const auto made = *make_plan(cpu, operation, src, dst);
    outcome found{
        to_string(operation), to_string(made), *kernels_for(cpu, operation, src, dst), {}, {}};
    std::ranges::fill(to, std::byte{1});
    made.run(src.data(), dst.data()).check();
    found.planned.assign(to.begin(), to.end());
    std::ranges::fill(to, std::byte{1});
    run(cpu, operation, src, dst).check();
    found.direct.assign(to.begin(), to.end());
    return found;
}

template <class In, class To = row_major, class Op>
void expect_as_typed(const Op& typed, const shape& in, shape out = {}) {
    using Out = output_t<Op, In>;
    if (out.empty()) out = *infer_shape(typed, in);
    std::vector<In> source(detail::as_size(in.count()));
    for (std::size_t i = 0; i < source.size(); ++i) source[i] = static_cast<In>(i * 7 % 127);
    std::vector<Out> target(detail::as_size(view<Out, To>(nullptr, out).storage_size()));
    const view<const In> src(source, in);
    const view<Out, To> dst(target, out);
    const auto bytes = std::as_writable_bytes(std::span(target));

    const any_op chain = typed;
    const outcome wanted = outcome_of(typed, src, dst, bytes);
    const outcome found = outcome_of(chain, any_const_view(src), any_view(dst), bytes);
    SCOPED_TRACE(wanted.op);
    EXPECT_EQ(found.op, wanted.op);
    EXPECT_EQ(found.plan, wanted.plan);
    EXPECT_EQ(found.kernels, wanted.kernels);
    EXPECT_TRUE(found.planned == wanted.planned && found.direct == wanted.direct);
    EXPECT_EQ(*infer_dtype(chain, any_const_view(src).type()), any_view(dst).type());
    EXPECT_EQ(*infer_dtype(typed, any_const_view(src).type()), any_view(dst).type());
}

TEST(AnyOp, HasTheKernelsAndTheBitsOfTheTypedChain) {
    const permute_op to_planes({2, 0, 1});
    const slice_op crop({range{2, 50}, range{1, 70}, range{.step = -1}});
    expect_as_typed<float>(to_planes, {60, 80, 40});
    expect_as_typed<float>(to_planes, {2, 3, 4});
    expect_as_typed<float, nChw8c>(flip_op(1) | broadcast_op({2, 11, 9, 9}), {1, 11, 9, 9});
    expect_as_typed<double>(tile_op({2, 3}) | roll_op(5, 1) | pad_op({1, 0}, {0, 2}), {30, 7});
    expect_as_typed<std::int16_t>(depth_to_space_op(2) | space_to_depth_op(2, depth_order::crd),
                                  {2, 12, 9, 20});
    expect_as_typed<std::uint8_t>(
        crop | to_planes | cast_op<float>{} | affine_op::along(0, {0.1, 0.2, 0.3}) | conjugate_op{},
        {60, 80, 3});
    expect_as_typed<float>(reshape_op({8, 6, 32}) | quantize_op<std::int8_t>(0.7, 3) |
                               dequantize_op<float>(0.3) | accumulate_op(2, 1) | into_op({1}),
                           {8, 192}, {2, 8, 6, 32});
}

TEST(AnyOp, ConvertsToTypesChosenAtRunTime) {
    any_op chain;
    EXPECT_EQ(to_string(chain), "copy");
    EXPECT_EQ(result_of(chain, {dtype::i16, {2}, {4, -5}}).values(), (reals{4, -5}));
    chain |= permute_op({1, 0});
    chain |= any_op::quantize(dtype::i8, quantization(0.5, 3));
    const any_tensor src(dtype::bf16, {2, 3}, {1, 2, 3, 4, 5, 99});
    EXPECT_EQ(result_of(chain, src).values(), (reals{5, 11, 7, 13, 9, 127}));
    chain = chain | any_op::dequantize(dtype::f16, quantization::along(1, {1, 2}, {5, 0})) |
            any_op::cast(dtype::u64);
    EXPECT_EQ(result_of(chain, src).values(), (reals{0, 22, 2, 26, 4, 254}));
    EXPECT_EQ(to_string(chain),
              "permute(1, 0) | quantize<i8>(0.5, 3) | dequantize<f16>(axis 1, (1, 2), (5, 0)) | "
              "cast<u64>");
}

TEST(AnyOp, CastsAmongAllRealTypes) {
    reals values(100);
    std::iota(values.begin(), values.end(), 0);
    reals powers;
    for (int i = 0; i < 100; ++i) powers.push_back(1 << i % 7);
    for (const dtype from : detail::dtypes.all) {
        for (const dtype to : detail::dtypes.all) {
            const bool has_bool = from == dtype::boolean || to == dtype::boolean;
            const bool numbers_alike =
                !has_bool && detail::is_complex(from) == detail::is_complex(to);
            ASSERT_EQ(infer_dtype(any_op::cast(to), from).has_value(), numbers_alike || has_bool);
            if (!numbers_alike || detail::is_complex(from)) continue;
            const reals& exact = detail::is_float8(from) || detail::is_float8(to) ? powers : values;
            EXPECT_EQ(result_of(any_op::cast(to), {from, {100}, exact}).values(), exact);
        }
    }
}

TEST(AnyOp, KeepsAndPrintsTheModeOfACast) {
    const any_tensor src(dtype::f32, {4}, {0.6, 1.5, 2.7, -1.7});
    const cast_op<std::int64_t> typed(cast_mode::truncate);
    EXPECT_EQ(to_string(typed | byteswap_op{}), "cast<i64>(truncate) | byteswap");
    for (const any_op& cast : {any_op(typed), any_op::cast(dtype::i64, cast_mode::truncate)}) {
        EXPECT_EQ(result_of(cast, src).values(), (reals{0, 1, 2, -1}));
        EXPECT_EQ(to_string(cast), "cast<i64>(truncate)");
    }
    EXPECT_EQ(result_of(any_op::cast(dtype::i64), src).values(), (reals{1, 2, 3, -2}));
}

TEST(AnyOp, KeepsAndPrintsTheModeOfACastToEightBits) {
    const any_tensor src(dtype::f32, {3}, {1.25, 3, 1e6});
    const auto expect_cast = [&](const any_op& cast, const std::string& text, const reals& values) {
        EXPECT_EQ(to_string(cast), text);
        EXPECT_EQ(result_of(cast, src).values(), values);
    };
    expect_cast(cast_op<float8_e5m2>{}, "cast<f8_e5m2>", {1.25, 3, 57344});
    expect_cast(cast_op<float8_e5m2>({.saturate = false}), "cast<f8_e5m2>(no saturation)",
                {1.25, 3, HUGE_VAL});
    expect_cast(any_op::cast(dtype::f8_e8m0), "cast<f8_e8m0>", {2, 4, 0x1p20});
    expect_cast(any_op::cast(dtype::f8_e8m0, {.rounding = e8m0_rounding::down}),
                "cast<f8_e8m0>(round down)", {1, 2, 0x1p19});
    expect_cast(any_op::cast(dtype::f8_e8m0, cast_mode::truncate, {false, e8m0_rounding::nearest}),
                "cast<f8_e8m0>(truncate, no saturation, round to nearest)", {1, 4, 0x1p20});
    expect_cast(any_op::cast(dtype::u8, {.saturate = false}), "cast<u8>(no saturation)",
                {1, 3, 255});
}

TEST(AnyOp, PadsEightBitFloatsWithARoundedNumberOrAnElement) {
    const auto border = [](auto value) { return pad_op::constant({1}, {0}, value); };
    const float8_e5m2 infinity(HUGE_VAL, {.saturate = false});
    EXPECT_EQ(
        result_of(border(1.1) | border(HUGE_VAL) | border(infinity), {dtype::f8_e5m2, {1}, {3}})
            .values(),
        (reals{HUGE_VAL, 57344, 1, 3}));
}

TEST(AnyOp, PadsOnEitherSideOfBoolAndOfASwap) {
    const auto border = [](auto value) { return pad_op::constant({1}, {0}, value); };
    const any_op to_bool = any_op::cast(dtype::boolean);
    EXPECT_EQ(result_of(border(0.25) | to_bool | border(false) | border(true) |
                            any_op::cast(dtype::f16) | border(9),
                        {dtype::f32, {2}, {-0.0, -3}})
                  .values(),
              (reals{9, 1, 0, 1, 0, 1}));
    EXPECT_EQ(result_of(border(1) | byteswap_op{} | border(2), {dtype::u16, {1}, {3}}).values(),
              (reals{2, 256, 768}));
    // Its bytes are neither 0 nor 1.
    EXPECT_EQ(result_of(to_bool, {dtype::boolean, {1}}).bytes, std::vector{std::byte{1}});
}

TEST(AnyOp, RoundsAPadsConstantToTheRealElementType) {
    const pad_op border = pad_op::constant({1}, {0}, 300.6);
    EXPECT_EQ(result_of(border, {dtype::u8, {1}, {7}}).values(), (reals{255, 7}));
    EXPECT_EQ(result_of(border, {dtype::i32, {1}, {7}}).values(), (reals{301, 7}));
    EXPECT_EQ(result_of(border, {dtype::bf16, {1}, {7}}).values(), (reals{300, 7}));
    EXPECT_EQ(result_of(any_op::cast(dtype::f16) | border, {dtype::u8, {1}, {7}}).values(),
              (reals{300.5, 7}));
    EXPECT_EQ(result_of(border, {dtype::boolean, {0}}).bytes, std::vector{std::byte{1}});
}

TEST(AnyOp, MayBeOfAnyLength) {
    const any_tensor src(dtype::f32, {6}, {0, 1, 2, 3, 4, 5});
    any_tensor expected = src;
    any_op chain;
    for (int i = 0; i < 500; ++i) {
        any_op round = reshape_op({3, 2}) | affine_op::along(0, {1, -1, 1}, {i, 2, 3}) |
                       flip_op(0) | reshape_op({6}) | roll_op(1, 0);
        if (i % 200 == 0) round |= pad_op::constant({1}, {-1}, i);
        expected = result_of(round, expected);
        chain |= round;
    }
    EXPECT_EQ(result_of(chain, src).values(), expected.values());

    any_op flips = flip_op(0);
    for (int i = 0; i < 17; ++i) flips |= flips;
    EXPECT_EQ(result_of(flips | flip_op(0), src).values(), (reals{5, 4, 3, 2, 1, 0}));
    EXPECT_TRUE(refused(infer_shape(flips | flip_op(1), {6}).error(), errc::invalid_argument,
                        "step 131073, flip: axis 1 is out of range for rank 1"));
}

TEST(AnyOp, IsAValue) {
    any_op first = flip_op(0);
    const any_op kept = first;
    first |= flip_op(1);
    const any_op longer = kept | copy_op{};
    EXPECT_EQ(to_string(kept), "flip(0)");
    EXPECT_EQ(to_string(first), "flip(0) | flip(1)");
    EXPECT_EQ(to_string(longer | first), "flip(0) | copy | flip(0) | flip(1)");
}

struct halved_heads {
    static constexpr std::string_view name = "halved_heads";

    static auto expand(const shape& in) { return reshape_op({in[0], 2, -1}) | cast_op<half>{}; }
};

// Its steps depend on the rank.
struct reversed_axes {
    static constexpr std::string_view name = "reversed_axes";
    any_op then;

    reversed_axes(any_op last) : then(std::move(last)) {}

    any_op expand(const shape& in) const {
        any_op chain;
        for (std::size_t axis = 0; axis < in.rank(); ++axis) chain |= flip_op(axis);
        return chain | then;
    }
};

TEST(AnyOp, TakesAndMakesExpansions) {
    const any_tensor src(dtype::i32, {1, 4}, {1, 2, 3, 4});
    any_tensor heads = result_of(any_op(halved_heads{}) | permute_op({0, 2, 1}), src);
    EXPECT_TRUE(heads.type == dtype::f16 && heads.values() == (reals{1, 3, 2, 4}));
    EXPECT_EQ(to_string(copy_op{} | any_op(halved_heads{})), "copy | halved_heads");

    const reversed_axes reverse(any_op::cast(dtype::i64));
    const std::vector<float> in{1, 2, 3, 4};
    numbers out(4);
    run(cpu, reverse, view(in, {2, 2}), view(out, {2, 2})).check();
    EXPECT_EQ(out, (numbers{4, 3, 2, 1}));
    EXPECT_EQ(infer_dtype(reverse, dtype::f32).error().code(), errc::not_known);
    EXPECT_EQ(*infer_dtype(reverse, dtype::f32, {unknown, 2}), dtype::i64);
    EXPECT_EQ(infer_quantization(reverse, {2}, quantization(1)).error().code(), errc::unsupported);
    EXPECT_EQ(infer_shape(reversed_axes(into_op({all})), {2}).error().code(),
              errc::invalid_argument);
}

TEST(AnyOp, CarriesWhatIsNotKnownYet) {
    const slice_op rows({all, range{deferred, deferred}});
    const any_op chain = any_op(rows) | reshape_op::from_onnx({0, 0, 2, -1});
    EXPECT_EQ(*infer_shape(chain, {unknown, 9, 6}), (shape{unknown, unknown, 2, 3}));
    const any_view src(nullptr, dtype::u8, {1, 9, 6}), dst(nullptr, dtype::u8, {1, 4, 2, 3});
    EXPECT_EQ(can_run(cpu, chain, src, dst).code(), errc::not_known);
    EXPECT_TRUE(
        succeeds(can_run(cpu, any_op(rows.bind({1}, {5})) | reshape_op({1, 4, 2, 3}), src, dst)));
}

TEST(AnyOp, MovesAQuantisedAxis) {
    const auto given = quantization::along(0, {1, 2, 3}, {4, 5, 6});
    const any_op chain = any_op::rearrange("c n -> n c") | flip_op(1);
    EXPECT_EQ(*infer_quantization(chain, {3, unknown}, given),
              quantization::along(1, {3, 2, 1}, {6, 5, 4}));
    EXPECT_TRUE(refused(
        infer_quantization(any_op::cast(dtype::i64) | chain, {3, 2}, quantization(1)).error(),
        errc::unsupported, "step 1, cast: a conversion changes what the elements stand for"));
}

TEST(AnyPlan, IsOneTypeForEveryHostBackend) {
    const any_op chain = permute_op({1, 0});
    const numbers src = counting(400 * 300);
    numbers dst(src.size());
    const any_view from(nullptr, dtype::i64, {400, 300}), to(nullptr, dtype::i64, {300, 400});
    spawning_executor threads(2);
    const std::vector<any_plan> plans{
        *make_plan(reference, chain, from, to),
        *make_plan(cpu, chain, from, to, {.kernel = "gather"}),
        *make_plan(cpu.on(threads), copy_op{} | permute_op({1, 0}), from, to)};
    EXPECT_TRUE(plans[0].kernel_name() == "reference" && plans[1].kernel_name() == "gather");
    for (const any_plan& plan : plans) {
        dst[401] = 0;
        EXPECT_TRUE(succeeds(plan.run(src.data(), dst.data())) && dst[401] == 301);
        EXPECT_EQ(plan.run(nullptr, dst.data()).code(), errc::invalid_argument);
    }
    dst = src;
    EXPECT_TRUE(succeeds(plans[1].run(dst.data(), dst.data())) && dst[401] == 301);
}

TEST(AnyOp, AllocatesNoMoreThanATypedCall) {
    any_tensor src(dtype::f16, {4, 6}), dst(dtype::f16, {6, 4});
    const any_op turn = permute_op({1, 0});
    const any_plan plan = *make_plan(cpu, turn | affine_op(2), src.all(), dst.all());
    const allocation_watch watch;
    EXPECT_TRUE(run(cpu, turn, src.all(), dst.all()) &&
                plan.run(src.all().data(), dst.all().data()));
    EXPECT_EQ(watch.count, 0U);
}

TEST(AnyOp, ReportsEveryFailedAllocation) {
    any_tensor src(dtype::f32, {2, 3}, {1, 2, 3, 4, 5, 6});
    any_tensor dst(dtype::u8, {6});
    std::size_t allowed = 0;
    for (status done(errc::out_of_memory, ""); !done; ++allowed) {
        ASSERT_TRUE(done.code() == errc::out_of_memory && dst.is_untouched()) << done;
        const allocation_watch watch(allowed);
        const any_op first = flip_op(0) | flip_op(1);
        const any_op chain = first | any_op::rearrange("a b -> (b a)") | any_op::cast(dtype::u8);
        done = run(cpu, chain, src.all(), dst.all());
    }
    EXPECT_TRUE(allowed > 10 && dst.values() == (reals{6, 3, 5, 2, 4, 1}));
}

}  // namespace
}  // namespace opslib::test
