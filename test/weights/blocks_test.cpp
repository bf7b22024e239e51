// Blocked scales against plain loops, and what their calls promise.
#include <cmath>

#include <opslib/dispatch.hpp>

#include "api/allocations.hpp"
#include "api/checks.hpp"

namespace opslib::test {
namespace {

template <class T>
std::vector<T> cycling(index_t count, int least, int period, float unit = 1) {
    std::vector<T> all;
    for (int i = 0; i < count; ++i)
        all.push_back(static_cast<T>(static_cast<float>(least + i * 7 % period) * unit));
    return all;
}

constexpr index_t height = 70, width = 100;

TEST(Blocks, DequantizeAlongEitherAxisWithAShortLastBlock) {
    const auto packed = cycling<std::uint8_t>(height * width / 2, 0, 256);
    for (const index_t axis : {0, 1}) {
        const shape blocks = axis == 0 ? shape{3, width} : shape{height, 4};
        const auto scales = cycling<half>(blocks.count(), -5, 23, 0.3F);
        const auto zero_points = cycling<std::uint8_t>(blocks.count(), 0, 16);
        std::vector<half> found(height * width);
        const auto load =
            unpack_op<uint4>{} | dequantize_op<half>::blocked(axis, 32) | permute_op({1, 0});
        const view src(packed, {height, width / 2});
        const view factors(scales, blocks);
        const view<const std::uint8_t, col_major> offsets(zero_points, blocks);
        const auto check = [&](const auto& backend) {
            std::ranges::fill(found, 99);
            ASSERT_TRUE(succeeds(
                run(backend, load, std::tie(src, factors, offsets), view(found, {width, height}))));
            for (index_t i = 0; i < height * width; ++i) {
                const index_t y = i / width, x = i % width;
                const index_t row = axis == 0 ? y / 32 : y, column = axis == 0 ? x : x / 32;
                const int code = src.data()[i / 2] >> (i % 2 * 4) & 15;
                const half expected =
                    static_cast<float>(code - offsets.data()[column * blocks[0] + row]) *
                    factors.data()[row * blocks[1] + column];
                ASSERT_EQ(found[detail::as_size(x * height + y)], expected) << y << ' ' << x;
            }
        };
        check(reference);
        check(cpu);
        check(dispatch);
    }
}

TEST(Blocks, QuantizeRoundsTiesToEvenAndTakesAScaleOfZero) {
    auto values = cycling<float>(height * width, -40, 81, 0.25);
    for (std::size_t i = 0; i < values.size(); i += 13) values[i] = i % 2 == 0 ? INFINITY : NAN;
    for (const index_t axis : {0, 1}) {
        const shape blocks = axis == 0 ? shape{3, width} : shape{height, 4};
        const auto scales = cycling<float>(blocks.count(), -1, 5, 0.5);
        const auto zero_points = cycling<std::int8_t>(blocks.count(), -3, 6);
        const auto sources = std::tuple(view(values, {height, width}), view(scales, blocks),
                                        view(zero_points, blocks));
        const auto quantize = quantize_op<std::int8_t>::blocked(axis, 32);
        const auto check = [&](const auto& backend) {
            std::vector<std::int8_t> wide(values.size());
            std::vector<std::uint8_t> packed(values.size() / 2);
            ASSERT_TRUE(succeeds(run(backend, quantize, sources, view(wide, {height, width}))));
            ASSERT_TRUE(succeeds(run(backend, quantize | pack_op<int4>{}, sources,
                                     view(packed, {height, width / 2}))));
            for (std::size_t i = 0; i < values.size(); ++i) {
                const std::size_t y = i / width, x = i % width;
                const std::size_t block = axis == 0 ? y / 32 * width + x : y * 4 + x / 32;
                const float steps =
                    scales[block] == 0 ? 0 : std::nearbyint(values[i] / scales[block]);
                const int expected =
                    std::isnan(steps)
                        ? 0
                        : static_cast<int>(std::clamp(
                              steps + static_cast<float>(zero_points[block]), -128.0F, 127.0F));
                ASSERT_EQ(wide[i], expected) << y << ' ' << x;
                ASSERT_EQ(packed[i / 2] >> (i % 2 * 4) & 15, std::clamp(expected, -8, 7) & 15);
            }
        };
        check(reference);
        check(cpu);
        check(dispatch);
    }
}

TEST(Blocks, MicroscalingGoesThereAndBack) {
    const std::vector<float> values = cycling<float>(64, -4, 9, 8);
    const float8_e8m0 scales[] = {8.0F, 16.0F};
    std::vector<std::uint8_t> packed(32);
    std::vector<float> back(64);
    const view factors(scales, {2});
    ASSERT_TRUE(succeeds(run(cpu, quantize_op<float4_e2m1>::blocked(0, 32) | pack_op<float4_e2m1>{},
                             std::tuple(view(values, {64}), factors), view(packed, {32}))));
    EXPECT_EQ(packed[0], 0x5e);  // -4 and 3
    ASSERT_TRUE(succeeds(run(cpu, unpack_op<float4_e2m1>{} | dequantize_op<float>::blocked(0, 32),
                             std::tuple(view(packed, {32}), factors), view(back, {64}))));
    EXPECT_EQ(back, values);
}

TEST(Blocks, AScaleThatIsNanGivesNan) {
    const std::vector<std::int8_t> ones(40, 1);
    const auto scale = std::bit_cast<float>(0x7fffffffU);
    std::vector<bfloat16> found(40);
    ASSERT_TRUE(succeeds(run(cpu, dequantize_op<bfloat16>::blocked(0, 64),
                             std::tuple(view(ones, {40}), view(&scale, {1})), view(found, {40}))));
    for (const float each : found) ASSERT_TRUE(std::isnan(each));
}

TEST(Blocks, ScalesMayHaveBlocksOrLieInTheDestination) {
    const std::vector<std::int8_t> src = cycling<std::int8_t>(20 * 64, -100, 201);
    const std::vector<float> scales = cycling<float>(20 * 2, 1, 31);
    const auto load = dequantize_op<float>::blocked(2, 32);
    const view quantized(src, {1, 20, 64, 1});
    std::vector<float> expected(src.size()), found(src.size()), in_blocks(32 * 2);
    run(reference, load, std::tuple(quantized, view(scales, {1, 20, 2, 1})),
        view(expected, {1, 20, 64, 1}))
        .check();

    const view<float, nChw16c> laid(in_blocks, {1, 20, 2, 1});
    copy(cpu, view(scales, {1, 20, 2, 1}), laid).check();
    ASSERT_TRUE(succeeds(run(cpu, load, std::tie(quantized, laid), view(found, {1, 20, 64, 1}))));
    EXPECT_EQ(found, expected);

    std::ranges::copy(scales, found.begin() + 10);
    ASSERT_TRUE(succeeds(run(cpu, load, std::tuple(quantized, view(&found[10], {1, 20, 2, 1})),
                             view(found, {1, 20, 64, 1}))));
    EXPECT_EQ(found, expected);
}

TEST(Blocks, AScaleOfZeroGivesTheZeroPointOfAnEightBitFloat) {
    const std::vector<float> values(2 * 64, -3);
    const float scales[] = {0, 2, 2, 0};
    const float8_e4m3fn zero_points[] = {1.0F, 1.0F, 1.0F, 0.0F};
    const float expected[] = {1, -0.5, -0.5, 0};
    const auto check = [&](const auto& backend, index_t axis) {
        const shape extents = axis == 0 ? shape{32, 4} : shape{4, 32};
        const shape blocks = axis == 0 ? shape{1, 4} : shape{4, 1};
        std::vector<float8_e4m3fn> found(values.size());
        ASSERT_TRUE(succeeds(
            run(backend, quantize_op<float8_e4m3fn>::blocked(axis, 32),
                std::tuple(view(values, extents), view(scales, blocks), view(zero_points, blocks)),
                view(found, extents))));
        for (std::size_t i = 0; i < found.size(); ++i)
            ASSERT_EQ(static_cast<float>(found[i]), expected[axis == 0 ? i % 4 : i / 32]) << i;
    };
    for (const index_t axis : {0, 1}) {
        check(reference, axis);
        check(cpu, axis);
        check(dispatch, axis);
    }
}

TEST(Blocks, PlansTakeTheScalesAtEachRunAndAllocateNothing) {
    const std::int8_t src[] = {1, 2, 3};
    const float first[] = {1, 10}, second[] = {2, 20};
    std::vector<float> found(3);
    const auto sources = std::tuple(view(src, {3}), view<const float>(nullptr, {2}));
    const blocked_plan<cpu_t, std::int8_t, float> planned =
        *make_plan(cpu, dequantize_op<float>::blocked(-1, 2), sources, view(found, {3}));
    {
        const allocation_watch none(0);
        EXPECT_TRUE(planned.run(src, first, found.data()));
    }
    EXPECT_EQ(found, (std::vector<float>{1, 2, 30}));
    EXPECT_TRUE(succeeds(planned.run(src, second, found.data())));
    EXPECT_TRUE(refused(planned.run(src, first, src, found.data()), errc::invalid_argument,
                        "dequantize: the plan is for 2 sources, but was given 3"));
    EXPECT_TRUE(refused(planned.run(src, nullptr, found.data()), errc::invalid_argument,
                        "dequantize: the scale tensor is a null pointer, with 3 elements to move"));
    EXPECT_EQ(found, (std::vector<float>{2, 4, 60}));
}

TEST(Blocks, PlanningTakesTheSameMemoryForAnyNumberOfScales) {
    const auto bytes_to_plan = [](index_t side) {
        const auto sources = std::tuple(view<const std::uint8_t>(nullptr, {side, side / 2}),
                                        view<const half>(nullptr, {side, side / 32}));
        const allocation_watch watch;
        EXPECT_EQ(make_plan(cpu, unpack_op<int4>{} | dequantize_op<half>::blocked(1, 32), sources,
                            view<half>(nullptr, {side, side}))
                      ->kernel_name(),
                  "convert");
        return watch.bytes;
    };
    EXPECT_EQ(bytes_to_plan(1 << 20), bytes_to_plan(1 << 12));
    EXPECT_LT(bytes_to_plan(1 << 20), 64U << 10);
}

TEST(Blocks, RefusalsGiveTheNumbersAndWriteNothing) {
    const std::vector<std::int8_t> in(4 * 70);
    std::vector<float> out(in.size(), 9);
    const view src(in, {4, 70});
    const auto tensor = [&](dtype type, const shape& extents) {
        return any_const_view(in.data(), type, extents);
    };
    const auto expect = [&](const any_op& chain, const auto& sources, errc code,
                            const std::string& message) {
        EXPECT_TRUE(refused(run(cpu, chain, sources, view(out, {4, 70})), code, message));
        EXPECT_TRUE(refused(can_run(cpu, chain, sources, view(out, {4, 70})), code, message));
    };
    using enum dtype;
    const auto load = dequantize_op<float>::blocked(1, 32);
    const any_const_view scales = tensor(f16, {4, 3});
    expect(load, std::tuple(src, tensor(f16, {4, 2})), errc::shape_mismatch,
           "dequantize: axis 1 has extent 70, so blocks of 32 need 3 scales along it, but there "
           "are 2");
    expect(flip_op(0) | load, std::tuple(src, tensor(f16, {5, 3})), errc::shape_mismatch,
           "step 2, dequantize: axis 0 of the scales has extent 5, but that of the tensor has 4");
    expect(load, std::tuple(src, scales, tensor(i8, {12})), errc::shape_mismatch,
           "dequantize: the zero points have 1 axes, but the tensor has 2");
    expect(load, std::tuple(src, scales, tensor(u8, {4, 3})), errc::invalid_argument,
           "dequantize: the zero points are u8, but must be i8");
    expect(load, std::tuple(src, tensor(f64, {4, 3})), errc::unsupported,
           "dequantize: the scales are f64, not floats of up to 32 bits");
    expect(dequantize_op<float>::blocked(1, 0), std::tie(src, scales), errc::invalid_argument,
           "dequantize: the block size is 0, but must be 1 or more");
    expect(dequantize_op<float>::blocked(2, 32), std::tie(src, scales), errc::invalid_argument,
           "dequantize: axis 2 is out of range for rank 2");
    expect(load, src, errc::invalid_argument,
           "dequantize: a blocked op needs its scales: give run or make_plan std::tie(source, "
           "scales)");
    expect(dequantize_op<float>(2), std::tie(src, scales), errc::invalid_argument,
           "dequantize: there are 2 sources, but no op is blocked");
    expect(load | quantize_op<std::int8_t>::blocked(1, 32), std::tie(src, scales),
           errc::unsupported,
           "step 2, quantize: a chain can have only one blocked op: run it in two parts");
    EXPECT_EQ(out, std::vector<float>(in.size(), 9));
    EXPECT_EQ(to_string(load), "dequantize<f32>(axis 1, blocks of 32)");
}

TEST(Blocks, OfAnEmptyTensorOrLongerThanAnyAxis) {
    const std::int8_t src[] = {1, 2};
    const float scale = 3;
    std::vector<float> found(2);
    EXPECT_TRUE(succeeds(run(cpu, dequantize_op<float>::blocked(1, 4),
                             std::tuple(view(src, {2, 0}), view<const float>(nullptr, {2, 0})),
                             view(found, {2, 0}))));
    EXPECT_TRUE(succeeds(run(cpu, dequantize_op<float>::blocked(0, INT64_MAX),
                             std::tuple(view(src, {2}), view(&scale, {1})), view(found, {2}))));
    EXPECT_EQ(found, (std::vector<float>{3, 6}));
}

}  // namespace
}  // namespace opslib::test
