// Compiled with -ffast-math, which must not change how finite numbers round.
#include <gtest/gtest.h>

#include <complex>
#include <vector>

#include <opslib/affine.hpp>
#include <opslib/cast.hpp>
#include <opslib/conjugate.hpp>
#include <opslib/pack.hpp>
#include <opslib/quantize.hpp>

namespace opslib::test {
namespace {

// `cpu` without most of the kernels that only move bytes, which are slow to compile.
struct converting_cpu : cpu_t {};

struct converting_engine : detail::engine_for<cpu_t> {
    static detail::kernel_list moving(index_t /*granule*/) {
        return detail::sized_kernels<xsimd::default_arch, 16, detail::rows_kernel>;
    }
    static detail::kernel_list weaving() { return {}; }
};
[[maybe_unused]] converting_engine engine_of(const converting_cpu&, detail::engine_tag) {
    return {};
}

constexpr index_t count = 100;  // whole vectors, and some left over

template <class In, class Op>
void expect_result(const Op& operation, In x, output_t<Op, In> expected) {
    const std::vector<In> src(count, x);
    const auto result_on = [&](auto backend) {
        std::vector<output_t<Op, In>> dst(count);
        run(backend, operation, view(src, {count}), view(dst, {count})).check();
        return dst;
    };
    EXPECT_EQ(result_on(reference), std::vector(count, expected)) << x;
    EXPECT_EQ(result_on(converting_cpu{}), std::vector(count, expected)) << x;
}

template <class Q, class In>
void expect_quantized(In x, In scale, Q zero_point, Q expected) {
    expect_result(quantize_op<Q>(scale, zero_point), x, expected);
    expect_result(
        quantize_op<Q>::along(0, std::vector(count, scale), std::vector(count, zero_point)), x,
        expected);
}

TEST(FastMath, QuantizeDivides) {
    expect_quantized<std::int8_t>(-875.0F, 14.0F, 0, -62);
    expect_quantized<std::int8_t>(-344.75F, 3.5F, 0, -98);
    expect_quantized<std::int8_t>(73.5, 49.0, 0, 2);
}

TEST(FastMath, QuantizeRoundsBeforeItAddsTheZeroPoint) {
    expect_quantized<std::int8_t>(0.500001F, 1.0F, 100, 101);
    expect_quantized<std::int8_t>(2.5F, 1.0F, 1, 3);
    expect_quantized<std::int8_t>(1.0F, 1.0F, -4, -3);
}

TEST(FastMath, QuantizeTakesAScaleWhoseReciprocalIsSubnormal) {
    expect_quantized<std::int8_t>(3e38F, 1e38F, 0, 3);
}

TEST(FastMath, CastsTruncate) {
    expect_result(cast_op<std::int8_t>(cast_mode::truncate), -2.75F, -2);
    expect_result(cast_op<std::int8_t>(cast_mode::truncate), 2.75, 2);
}

TEST(FastMath, EightBitFloatsRoundOnceAndKeepTheirSubnormals) {
    expect_result(cast_op<float8_e4m3fn>{}, 1.0625F, 1);
    expect_result(cast_op<float8_e4m3fn>{}, 0x1.100002p0F, 1.125);
    expect_result(cast_op<float8_e4m3fn>{}, -0x3p-10F, -0x1p-8);
    expect_result(cast_op<float>{}, float8_e4m3fn(0x3p-9), 0x3p-9F);
    expect_result(quantize_op<float8_e4m3fn>(41), 41 * 19.0F, 20);
}

TEST(FastMath, PackingRoundsTiesToEven) {
    const auto expect_nibble = [](const auto& operation, float x, int code) {
        const std::vector<float> src(count, x);
        std::vector<std::uint8_t> dst(count / 2);
        run(converting_cpu{}, operation, view(src, {count}), view(dst, {count / 2})).check();
        EXPECT_EQ(dst, std::vector(count / 2, static_cast<std::uint8_t>(17 * code))) << x;
    };
    expect_nibble(pack_op<float4_e2m1>{}, 2.5, 4);
    expect_nibble(pack_op<float4_e2m1>{}, -0x1.400002p1F, 13);
    expect_nibble(quantize_op<std::int8_t>(41) | pack_op<int4>{}, 41 * 3.5F, 4);
    expect_nibble(quantize_op<std::int8_t>(41) | pack_op<int4>{}, 41 * 2.5F, 2);
}

TEST(FastMath, AScaleThatOverflowsIsRefused) {
    const float x = 1;
    std::int8_t q = 0;
    EXPECT_EQ(
        run(converting_cpu{}, quantize_op<std::int8_t>(1e300), view(&x, {1}), view(&q, {1})).code(),
        errc::invalid_argument);
}

TEST(FastMath, ComplexNumbersKeepTheirSignsAndTheOrderOfSums) {
    using complex = std::complex<float>;
    expect_result(conjugate_op{}, complex(1, 2), complex(1, -2));
    expect_result(affine_op(complex(1, 1), 1), complex(0x1p30F, 0x1p30F), complex(1, 0x1p31F));
}

}  // namespace
}  // namespace opslib::test
