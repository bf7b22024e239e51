// `pack_op` and `unpack_op` against plain arithmetic.
#include <bit>
#include <cmath>

#include <opslib/dispatch.hpp>

#include "api/checks.hpp"

namespace opslib::test {
namespace {

using byte_list = std::vector<std::uint8_t>;

constexpr float float4s[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0F, -0.5, -1, -1.5, -2, -3, -4, -6};

static_assert(std::same_as<output_t<unpack_op<int4>, std::uint8_t>, std::int8_t>);
static_assert(std::same_as<output_t<unpack_op<uint4>, std::uint8_t>, std::uint8_t>);
static_assert(std::same_as<output_t<unpack_op<float4_e2m1>, std::uint8_t>, float>);
static_assert(std::same_as<output_t<pack_op<float4_e2m1>, half>, std::uint8_t>);
static_assert(std::is_void_v<output_t<unpack_op<int4>, std::int8_t>>);
static_assert(std::is_void_v<output_t<pack_op<int4>, std::complex<float>>>);
static_assert(infer_shape(unpack_op<int4>{}, {unknown, 3}).value() == shape{unknown, 6});
static_assert(infer_shape(pack_op<int4>{}, {3, unknown}).value() == shape{3, unknown});

// On every host backend, which must agree in every bit.
template <class Op, class In>
std::vector<output_t<Op, In>> result_of(const Op& operation, const std::vector<In>& src,
                                        const shape& in) {
    const shape out = *infer_shape(operation, in);
    std::vector<output_t<Op, In>> expected(detail::as_size(out.count()));
    EXPECT_TRUE(succeeds(run(reference, operation, view(src, in), view(expected, out))));
    const auto agrees = [&](const auto& backend, const auto& chain) {
        std::vector<output_t<Op, In>> found(expected.size(), 5);
        EXPECT_TRUE(succeeds(run(backend, chain, view(src, in), view(found, out))));
        EXPECT_TRUE(
            std::ranges::equal(std::as_bytes(std::span(found)), std::as_bytes(std::span(expected))))
            << operation << in;
    };
    agrees(cpu, operation);
    agrees(dispatch, any_op(operation));
    return expected;
}

TEST(Unpack, GivesEveryCodeInTheBodyAndInTheTail) {
    for (const index_t row : {1, 7, 16, 37, 256}) {
        byte_list src;
        for (index_t i = 0; i < 256 * (row + 1); ++i)
            src.push_back(static_cast<std::uint8_t>(i / (row + 1) + i % (row + 1)));
        const slice_op rows{range(), range(0, row)};  // keeps them apart
        const shape in{256, row + 1};
        const auto as_int4 = result_of(rows | unpack_op<int4>{}, src, in);
        const auto as_uint4 = result_of(rows | unpack_op<uint4>{}, src, in);
        const auto as_float4 = result_of(rows | unpack_op<float4_e2m1>{}, src, in);
        for (std::size_t i = 0; i < as_int4.size(); ++i) {
            const std::uint8_t byte = src[i / 2 + i / 2 / detail::as_size(row)];
            const int code = i % 2 == 0 ? byte % 16 : byte / 16;
            ASSERT_EQ(as_uint4[i], code);
            ASSERT_EQ(as_int4[i], code < 8 ? code : code - 16);
            ASSERT_EQ(std::bit_cast<std::uint32_t>(as_float4[i]),
                      std::bit_cast<std::uint32_t>(float4s[code]));
        }
    }
}

// Expects `code_of` for each value, as a low nibble and as a high one, in rows of each length.
template <class T, class Op>
void expect_codes(const Op& operation, const std::vector<T>& values, int (*code_of)(double)) {
    for (const std::size_t row : {2U, 30U, 70U}) {
        std::vector<T> src;
        for (std::size_t i = 0; i < values.size(); ++i)
            for (std::size_t k = 0; k <= row; ++k) src.push_back(values[(i + k) % values.size()]);
        const byte_list packed =
            result_of(slice_op{range(), range(0, row)} | operation, src, {values.size(), row + 1});
        for (std::size_t i = 0; i < 2 * packed.size(); ++i) {
            const auto value = static_cast<double>(src[i + i / row]);
            ASSERT_EQ(packed[i / 2] >> (i % 2 * 4) & 15, code_of(value))
                << operation << ' ' << value;
        }
    }
}

int nearest_int4(double x) {
    return std::isnan(x) ? 0 : static_cast<int>(std::clamp(std::nearbyint(x), -8.0, 7.0)) & 15;
}
int nearest_uint4(double x) {
    return std::isnan(x) ? 0 : static_cast<int>(std::clamp(std::nearbyint(x), 0.0, 15.0));
}
int nearest_float4(double x) {
    if (std::isnan(x)) return 8;
    const auto distance = [&](int code) {
        return std::abs(std::min(std::abs(x), 7.0) - float4s[code]);
    };
    int best = 0;
    for (const int code : {2, 4, 6, 1, 3, 5, 7})  // so that ties stay with the even ones
        if (distance(code) < distance(best)) best = code;
    return best + (std::signbit(x) ? 8 : 0);
}

// Each quarter, and its two neighbours.
template <class T>
std::vector<T> hard_values() {
    using limits = std::numeric_limits<T>;
    std::vector<T> all{-T{0},
                       limits::quiet_NaN(),
                       -limits::quiet_NaN(),
                       limits::infinity(),
                       -limits::infinity(),
                       limits::max(),
                       limits::lowest(),
                       300,
                       -300};
    for (int quarters = -40; quarters <= 70; ++quarters)
        for (const T towards : {T{-99}, static_cast<T>(quarters) / 4, T{99}})
            all.push_back(std::nextafter(static_cast<T>(quarters) / 4, towards));
    return all;
}

template <class T>
void expect_nearest(const std::vector<T>& values) {
    expect_codes(pack_op<int4>{}, values, nearest_int4);
    expect_codes(pack_op<uint4>{}, values, nearest_uint4);
    expect_codes(pack_op<float4_e2m1>{}, values, nearest_float4);
}

TEST(Pack, RoundsOnceAndSaturates) {
    expect_nearest(hard_values<float>());
    expect_nearest(hard_values<double>());
    const numbers all = counting(256);
    expect_nearest(std::vector<std::int8_t>(all.begin(), all.end()));
    expect_nearest(byte_list(all.begin(), all.end()));
}

TEST(Pack, TruncatesAndWrapsOnRequest) {
    const pack_op<int4> truncating(cast_mode::truncate);
    expect_codes(truncating, hard_values<float>(),
                 [](double x) { return nearest_int4(std::trunc(x)); });
    expect_codes(truncating, numbers{-70'001, -9, -8, -1, 7, 8, 15, 16, 300},
                 [](double x) { return static_cast<int>(x) & 15; });
}

TEST(Nibbles, AreTransposedBetweenUnpackAndPack) {
    const auto transpose = unpack_op<uint4>{} | permute_op({1, 0}) | pack_op<uint4>{};
    EXPECT_EQ(result_of(transpose, byte_list{0x21, 0x43, 0x65, 0x87}, {2, 2}),
              (byte_list{0x51, 0x62, 0x73, 0x84}));
    EXPECT_EQ(to_string(transpose), "unpack<uint4> | permute(1, 0) | pack<uint4>");
}

TEST(Nibbles, MayOverwriteTheirSource) {
    constexpr index_t count = 1 << 20;  // so large that a cast would go in pieces
    byte_list expected(2 * count);
    for (std::size_t i = 0; i < expected.size(); ++i)
        expected[i] = static_cast<std::uint8_t>(i % 13);
    byte_list memory = expected;
    ASSERT_TRUE(
        succeeds(run(cpu, pack_op<uint4>{}, view(memory, {2 * count}), view(memory, {count}))));
    EXPECT_EQ(memory[count - 1], expected[2 * count - 2] + 16 * expected[2 * count - 1]);
    ASSERT_TRUE(
        succeeds(run(cpu, unpack_op<uint4>{}, view(memory, {count}), view(memory, {2 * count}))));
    EXPECT_TRUE(memory == expected);
}

TEST(Nibbles, GoThroughGatherAndConcat) {
    byte_list table(5 * 40);
    for (std::size_t i = 0; i < table.size(); ++i) table[i] = static_cast<std::uint8_t>(i * 7);
    const std::vector<std::int8_t> all = result_of(unpack_op<int4>{}, table, {5, 40});
    const int indices[] = {3, 0, 3};
    std::vector<std::int8_t> rows(3 * 80);
    ASSERT_TRUE(succeeds(gather(cpu, view(table, {5, 40}), view(indices, {3}), view(rows, {3, 80}),
                                0, unpack_op<int4>{})));
    for (std::size_t i = 0; i < rows.size(); ++i)
        ASSERT_EQ(rows[i], all[detail::as_size(indices[i / 80]) * 80 + i % 80]);

    byte_list back(table.size());
    ASSERT_TRUE(succeeds(scatter(cpu, view(rows, {3, 80}), view(indices, {3}), view(back, {5, 40}),
                                 0, pack_op<int4>{})));
    EXPECT_TRUE(std::equal(&table[120], &table[160], &back[120]));
    ASSERT_TRUE(succeeds(concat(cpu, {view(all.data(), {2, 80}), view(&all[160], {3, 80})},
                                view(back, {5, 40}), 0, pack_op<int4>{})));
    EXPECT_EQ(back, table);
}

TEST(Nibbles, RefusalsNameTheCause) {
    const std::uint8_t in[6] = {};
    std::uint8_t out[12] = {9};
    const auto refusal = [&](const any_op& chain, dtype type, const shape& extents) {
        return run(cpu, chain, any_const_view(+in, type, extents), view(out, {1}));
    };
    const pack_op<int4> pack;
    EXPECT_TRUE(
        refused(refusal(pack, dtype::u8, {2, 3}), errc::invalid_argument,
                "pack: axis 1 has the odd extent 3, but a byte takes two elements: pad it first"));
    EXPECT_TRUE(refused(refusal(unpack_op<int4>{}, dtype::u8, {}), errc::invalid_argument,
                        "unpack: takes 1 to 31 axes, but the tensor has 0"));
    EXPECT_TRUE(refused(refusal(unpack_op<int4>{}, dtype::i8, {2}), errc::unsupported,
                        "unpack: takes bytes (u8), not i8"));
    EXPECT_TRUE(refused(refusal(pack | pack, dtype::u8, {4}), errc::unsupported,
                        "step 2, pack: a chain can pack only once: run it in two parts"));
    EXPECT_EQ(out[0], 9);
}

TEST(Nibbles, OnlyFloatsThatWereUnpackedAreDequantized) {
    const auto load = unpack_op<float4_e2m1>{} | flip_op(0) | dequantize_op<float>(2);
    EXPECT_EQ(result_of(load, byte_list{0xf1}, {1}), (std::vector<float>{-12, 1}));
    EXPECT_EQ(*infer_dtype(load, dtype::u8), dtype::f32);
    EXPECT_EQ(*infer_dtype(any_op(unpack_op<float4_e2m1>{}), dtype::u8), dtype::f32);
    const auto late = unpack_op<float4_e2m1>{} | affine_op(3) | dequantize_op<float>(2);
    static_assert(std::is_void_v<output_t<decltype(late), std::uint8_t>>);
    EXPECT_EQ(infer_dtype(any_op(late), dtype::u8).error().code(), errc::unsupported);
    EXPECT_EQ(infer_dtype(late, dtype::u8, {4}).error().code(), errc::unsupported);
}

}  // namespace
}  // namespace opslib::test
