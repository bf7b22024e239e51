// The conversion ops as users call them.
#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <numeric>

#include <opslib/dispatch.hpp>
#include <opslib/opslib.hpp>

#include "support/kernels.hpp"
#include "threads/spawning_executor.hpp"

namespace opslib::test {
namespace {

using std::int8_t, std::uint8_t;

TEST(Backends, PrepareAFrame) {
    constexpr index_t height = 300, width = 501;
    std::vector<uint8_t> frame(height * width * 3);
    for (std::size_t i = 0; i < frame.size(); ++i) frame[i] = static_cast<uint8_t>(i % 251);
    const view src(frame, {height, width, 3});
    const float scales[] = {0.5F, 2, -1}, shifts[] = {1, -3, 7};
    const auto prepare = slice_op({range{10}, range{20}, range{.step = -1}}) |
                         permute_op({2, 0, 1}) | cast_op<float>{} |
                         affine_op::along(0, scales, shifts);
    std::vector<float> expected;
    for (index_t c = 0; c < 3; ++c)
        for (index_t y = 10; y < height; ++y)
            for (index_t x = 20; x < width; ++x)
                expected.push_back(static_cast<float>(src(y, x, 2 - c)) * scales[c] + shifts[c]);

    const auto expect_on = [&](const auto& backend) {
        std::vector<float> planes(expected.size());
        const auto made =
            make_plan(backend, prepare, src, view(planes, {3, height - 10, width - 20}));
        EXPECT_EQ(made.value().kernel_name(), "convert");
        made->run(frame.data(), planes.data()).check();
        EXPECT_TRUE(planes == expected);
    };
    spawning_executor threads{3};
    expect_on(cpu);
    expect_on(cpu.on(threads));
    expect_on(dispatch);
    expect_on(dispatch.on(threads));
}

TEST(Backends, TruncateSwapAndTakeBool) {
    constexpr index_t count = 300'001;
    std::vector<float> reals(count);
    for (std::size_t i = 0; i < reals.size(); ++i) reals[i] = static_cast<float>(i % 601) - 300.75F;
    const auto chain = cast_op<std::int16_t>(cast_mode::truncate) | byteswap_op{} |
                       cast_op<uint8_t>(cast_mode::truncate) | cast_op<bool>{};
    static_assert(std::same_as<output_t<decltype(chain), float>, bool>);
    const auto expect_on = [&](const auto& backend) {
        const auto flags = std::make_unique<bool[]>(count);
        run(backend, chain, view(reals, {count}), view(flags.get(), {count})).check();
        std::vector<float> found(count), expected;
        run(backend, cast_op<float>{}, view(flags.get(), {count}), view(found, {count})).check();
        // Where the high byte of the whole number is not 0.
        for (const float x : reals) expected.push_back(x <= -1 || x >= 256 ? 1 : 0);
        EXPECT_TRUE(found == expected);
    };
    spawning_executor threads{3};
    expect_on(reference);
    expect_on(cpu.on(threads));
    expect_on(dispatch.on(threads));
}

TEST(Backends, SwapAndWrapInPlace) {
    std::vector<std::int32_t> words(101, -0x01020305);
    const view both(words, {101});
    run(cpu, byteswap_op{} | cast_op<std::uint32_t>(cast_mode::truncate), both,
        view(reinterpret_cast<std::uint32_t*>(words.data()), {101}))
        .check();
    EXPECT_EQ(words, std::vector<std::int32_t>(101, -0x04030202));
}

TEST(Backends, StreamALargeResultToAnOddAddress) {
    constexpr index_t count = 2'200'003;
    std::vector<uint8_t> numbers(count);
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<uint8_t>(i % 251);
    std::vector<float> out(count + 6, -1);
    spawning_executor threads{2};
    const auto made = make_plan(dispatch.on(threads), cast_op<float>{}, view(numbers, {count}),
                                view(out.data(), {count}));
    EXPECT_NE(to_string(made.value()).find("main memory"), std::string::npos);
    made->run(numbers.data(), out.data() + 3).check();
    EXPECT_TRUE(std::equal(numbers.begin(), numbers.end(), out.begin() + 3));
    EXPECT_EQ(std::count(out.begin(), out.end(), -1), 6);
}

TEST(Accumulate, WithBetaZeroDoesNotReadTheDestination) {
    std::vector<float> x(17 * 19), y(x.size(), NAN);
    std::iota(x.begin(), x.end(), 0.0F);
    const view src(x, {17, 19}), dst(y, {19, 17});
    run(dispatch, permute_op({1, 0}) | accumulate_op(2, 0), src, dst).check();
    for (index_t i = 0; i < 17; ++i)
        for (index_t j = 0; j < 19; ++j) ASSERT_EQ(dst(j, i), 2 * src(i, j));
}

TEST(Concat, ThatConvertsClearsAllPadding) {
    const std::vector<float> ones(2 * 3 * 2 * 2, 1);
    const view part(ones, {2, 3, 2, 2});
    for (const std::size_t axis : {0U, 1U, 2U, 3U}) {
        shape extents = part.shape();
        extents[axis] *= 2;
        std::vector<float> y(axis == 1 ? 64 : 128, 7);
        const view<float, nChw8c> joined(y, extents);
        concat(dispatch, {part, part}, joined, static_cast<index_t>(axis), affine_op(2)).check();
        for (std::size_t i = 0; i < y.size(); ++i)
            ASSERT_EQ(y[i], i % 8 < (axis == 1 ? 6U : 3U) ? 2 : 0) << axis << ' ' << i;
    }
}

TEST(Overlap, IsAsIfTheSourceHadBeenCopied) {
    std::vector<float> x(40 * 40);
    std::iota(x.begin(), x.end(), 0.0F);
    const view square(x, {40, 40});
    run(dispatch, permute_op({1, 0}) | accumulate_op(-1, 2), square, square).check();
    for (index_t i = 0; i < 40; ++i)
        for (index_t j = 0; j < 40; ++j) ASSERT_EQ(square(i, j), 2 * (40 * i + j) - (40 * j + i));

    for (const index_t shift : {0, 1}) {
        std::iota(x.begin(), x.end(), 0.0F);
        run(dispatch, affine_op(3, 1), view(x.data(), {999}), view(x.data() + shift, {999}))
            .check();
        for (index_t i = 0; i < 999; ++i) ASSERT_EQ(x[detail::as_size(i + shift)], 3 * i + 1);
    }
}

TEST(Overlap, CopiesRepeatedElementsOnce) {
    constexpr index_t huge = index_t{1} << 50;
    std::vector<float> x{1, 2, 3, 0};
    const view dst(x, {4});
    run(dispatch, tile_op({huge}) | slice_op({range{-4}}), view(x, {3}), dst).check();
    EXPECT_EQ(x, (std::vector<float>{3, 1, 2, 3}));

    const view rows(x, {huge, 3}, strides{0, 1});
    run(dispatch, reshape_op({-1}) | slice_op({range{2, 6}}), rows, dst).check();
    EXPECT_EQ(x, (std::vector<float>{2, 3, 1, 2}));
}

#if defined(__FLT16_MAX__) && (defined(__clang__) || defined(__SSE2__))
TEST(Float16, IsAnotherNameForHalf) {
    const std::vector<float> wide(50, 2049.5F);
    std::vector<_Float16> narrow(50);
    std::vector<std::int16_t> whole(50);
    run(dispatch, cast_op<_Float16>{}, view(wide, {50}), view(narrow, {50})).check();
    run(dispatch, cast_op<std::int16_t>{}, view(narrow, {50}), view(whole, {50})).check();
    EXPECT_EQ(static_cast<float>(narrow[49]), 2050);
    EXPECT_EQ(whole, std::vector<std::int16_t>(50, 2050));
}
#endif

// On a source of shape (2, 3).
template <class In, class Op>
std::string refusal(const Op& operation) {
    const In in[6] = {};
    output_t<Op, In> out[6] = {9, 9, 9, 9, 9, 9};
    const status outcome = run(dispatch, operation, view(in, {2, 3}), view(out, {2, 3}));
    EXPECT_EQ(outcome.code(), errc::invalid_argument);
    EXPECT_EQ(std::count(out, out + 6, 9), 6);
    return outcome.message();
}

TEST(Refusals, NameTheCause) {
    using quantize = quantize_op<int8_t>;
    using dequantize = dequantize_op<float>;
    EXPECT_EQ(refusal<float>(affine_op::along(1, {1, 2})),
              "affine: axis 1 has extent 3, but there are 2 scales");
    EXPECT_EQ(refusal<float>(affine_op::along(0, {1, 2}, {1, 2, 3})),
              "affine: there are 2 scales but 3 shifts");
    EXPECT_EQ(refusal<float>(affine_op::along(2, {1, 2})),
              "affine: axis 2 is out of range for rank 2");
    EXPECT_EQ(refusal<float>(affine_op(std::complex(1.0, 2.0))),
              "affine: coefficient 0 is complex, but the elements are real");
    EXPECT_EQ(refusal<float>(accumulate_op(1, std::complex(0.0, 2.0))),
              "accumulate: coefficient 0 is complex, but the elements are real");
    EXPECT_EQ(refusal<float>(quantize::along(0, {1, 2}, {0})),
              "quantize: there are 2 scales but 1 zero points");
    EXPECT_EQ(refusal<float>(quantize::along(0, {1, 0})), "quantize: scale 1 is 0");
    EXPECT_EQ(refusal<float>(quantize(1e-60)), "quantize: scale 0 is 0");
    EXPECT_EQ(refusal<float>(quantize(NAN)), "quantize: scale 0 is not finite");
    EXPECT_EQ(refusal<float>(quantize(1, 128)),
              "quantize: zero point 0 is not a value of the quantised type");
    EXPECT_EQ(refusal<uint8_t>(dequantize(INFINITY)), "dequantize: scale 0 is not finite");
    EXPECT_EQ(refusal<uint8_t>(dequantize::along(-1, {1, 1, 1}, {0, 255, 0.5})),
              "dequantize: zero point 2 is not a value of the quantised type");
}

TEST(Refusals, FindTheOnePairThatIsUnlikeTheOthers) {
    const auto refused = [](const std::vector<double>& scales, const std::vector<int>& zeros) {
        return refusal<float>(reshape_op({6}) | quantize_op<int8_t>::along(0, scales, zeros) |
                              reshape_op({2, 3}));
    };
    const auto ends = [](const std::string& message) { return message.substr(message.rfind(':')); };
    EXPECT_EQ(ends(refused({1, 2, 3, 4, 5, 1e-60}, {})), ": scale 5 is 0");
    EXPECT_EQ(ends(refused({1, 2, 3, 4, 1e60, 6}, {})), ": scale 4 is not finite");
    EXPECT_EQ(ends(refused({1, 2, 3, 4, 5, 6}, {7, 7, 7, 7, 7, 128})),
              ": zero point 5 is not a value of the quantised type");
    EXPECT_EQ(ends(refused({1, 2, 3, 4, 5, 6}, std::vector(6, 128))),
              ": zero point 0 is not a value of the quantised type");
}

}  // namespace
}  // namespace opslib::test
