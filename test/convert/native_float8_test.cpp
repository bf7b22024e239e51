// The 8-bit floats as this machine's flags compile them: opslib::dispatch has no set with
// the rounds of 64 bytes.
#include <gtest/gtest.h>

#include <opslib/cpu/convert/row_pass.hpp>

#include "convert/float8_cases.hpp"

namespace opslib::test {
namespace {

using detail::formula;
using detail::pass_rule;
using plain::bytes;

using row_loop = void(const detail::pass_rows&, detail::line_queue&);

template <pass_rule Rule>
constexpr row_loop* loop_of = &detail::row_pass<Rule>::run;

void expect_codes(row_loop* loop, const plain::float8& format, const bytes& src,
                  const detail::row_coefficients& pairs, const bytes& expected) {
    bytes found(expected.size());
    detail::line_queue queue{};
    loop({src.data(), found.data(), std::ssize(found), 1, 0, 0, {}, false, pairs}, queue);
    for (std::size_t i = 0; i < found.size(); ++i)  // any code for a NaN will do
        if (std::isnan(format.value_of(static_cast<int>(expected[i]))) &&
            std::isnan(format.value_of(static_cast<int>(found[i]))))
            found[i] = expected[i];
    const auto at = std::ranges::mismatch(found, expected).in1 - found.begin();
    EXPECT_EQ(at, std::ssize(found)) << "is the first wrong code";
}

const plain::float8& format_for(dtype type) {
    return *std::ranges::find(plain::float8s, type, &plain::float8::type);
}

// Every tie, and a NaN at every place of a round.
bytes hard_values(dtype from, const plain::float8& format) {
    bytes src = plain::narrowing(from, format, {}).src;
    for (int i = 0; i < 32 * 33; ++i)
        plain::append_bits(src, from, plain::bits_near(from, i % 33 == 0 ? NAN : -1.3));
    return src;
}

void expect_cast(row_loop* loop, dtype from, dtype to) {
    const plain::float8& format = format_for(to);
    const bytes src = hard_values(from, format);
    for (const float8_mode mode : format.modes()) {
        SCOPED_TRACE(testing::Message() << from << " to " << to << ", saturate " << mode.saturate);
        bytes expected;
        for (std::size_t at = 0; at < src.size(); at += *dtype_size(from))
            expected.push_back(
                std::byte{format.code_of(plain::value_at(from, &src[at]).real(), mode)});
        expect_codes(loop, format, src, {reinterpret_cast<const std::byte*>(&mode), 0, 0, 0, 0},
                     expected);
    }
}

template <dtype... From>
struct sources {
    template <dtype To>
    static void expect_casts() {
        (expect_cast(loop_of<pass_rule{From, dtype::f32, To}>, From, To), ...);
    }
};

TEST(NativeFloat8, EveryTieNarrows) {
    using enum dtype;
    using all = sources<f32, f16, bf16>;
    all::expect_casts<f8_e4m3fn>();
    all::expect_casts<f8_e4m3fnuz>();
    all::expect_casts<f8_e5m2>();
    all::expect_casts<f8_e5m2fnuz>();
}

// The scales, and then the zero points.
struct pair_list {
    std::size_t count;
    std::vector<float> numbers;

    pair_list(std::size_t pairs, bool varies) : count(pairs), numbers(2 * pairs) {
        for (std::size_t i = 0; i < count; ++i) {
            numbers[i] = varies && i % 3 != 0 ? -0.7F : 3;
            numbers[count + i] = varies && i % 5 != 0 ? 0 : 0.25F;
        }
    }
    float scale(std::size_t i) const { return numbers[i]; }
    float zero_point(std::size_t i) const { return numbers[count + i]; }
    detail::row_coefficients for_row() const {
        const auto period = static_cast<index_t>(count);
        return {reinterpret_cast<const std::byte*>(numbers.data()), period * index_t{sizeof(float)},
                0, period, 0};
    }
};

template <dtype From, bool Varies>
void expect_quantized() {
    constexpr pass_rule rule{.from = From,
                             .work = dtype::f32,
                             .to = dtype::f8_e4m3fn,
                             .kind = formula::quantize,
                             .varies = Varies,
                             .keeps_fraction = true};
    SCOPED_TRACE(testing::Message() << From << ", varies " << Varies);
    const plain::float8& format = format_for(rule.to);
    const bytes src = hard_values(From, format);
    const std::size_t size = *dtype_size(From);
    const pair_list pairs(src.size() / size, Varies);
    bytes expected;
    for (std::size_t i = 0; i < pairs.count; ++i) {
        const auto x = static_cast<float>(plain::value_at(From, &src[i * size]).real());
        expected.push_back(std::byte{format.code_of(x / pairs.scale(i) + pairs.zero_point(i))});
    }
    expect_codes(loop_of<rule>, format, src, pairs.for_row(), expected);
}

TEST(NativeFloat8, QuantisingKeepsFractions) {
    expect_quantized<dtype::f32, false>();
    expect_quantized<dtype::f32, true>();
    expect_quantized<dtype::f16, true>();
    expect_quantized<dtype::bf16, false>();
}

template <bool Varies>
void expect_dequantized() {
    using enum dtype;
    const plain::float8& format = format_for(f8_e4m3fn);
    const bytes codes = plain::widening(format, f16).src;
    const pair_list pairs(codes.size(), Varies);
    std::vector<std::uint16_t> found(codes.size());
    detail::line_queue queue{};
    loop_of<pass_rule{f8_e4m3fn, f32, f16, formula::dequantize, Varies}>(
        {codes.data(),
         reinterpret_cast<std::byte*>(found.data()),
         std::ssize(codes),
         1,
         0,
         0,
         {},
         false,
         pairs.for_row()},
        queue);
    for (std::size_t code = 0; code < codes.size(); ++code) {
        const auto x = static_cast<float>(format.value_of(static_cast<int>(code)));
        if (std::isnan(x))
            EXPECT_GT(found[code] & 0x7fff, 0x7c00) << code;
        else
            EXPECT_EQ(found[code],
                      plain::bits_near(f16, (x - pairs.zero_point(code)) * pairs.scale(code)))
                << code;
    }
}

TEST(NativeFloat8, DequantisingScalesEveryCode) {
    expect_dequantized<false>();
    expect_dequantized<true>();
}

}  // namespace
}  // namespace opslib::test
