#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>

#include <opslib/dtype.hpp>

namespace opslib {
namespace {

static_assert(sizeof(half) == 2 && std::is_trivial_v<half>);
static_assert(sizeof(bfloat16) == 2 && std::is_trivial_v<bfloat16>);
static_assert(half(1.5F) == 1.5F && bfloat16(-3) == -3.0F && half{} == 0.0F);
static_assert(*dtype_size(dtype::c128) == 16 && *dtype_name(dtype::i8) == "i8");

constexpr unsigned sign_bit = 0x8000;
constexpr float infinity = std::numeric_limits<float>::infinity();

template <class T>
unsigned bits_of(T number) {
    return std::bit_cast<std::uint16_t>(number);
}

template <class T>
struct ShortFloat : testing::Test {
    static constexpr int fraction_bits = std::same_as<T, half> ? 10 : 7;
    static constexpr int bias = std::same_as<T, half> ? 15 : 127;
    static constexpr unsigned infinite = sign_bit - (1U << fraction_bits);

    static float from_bits(unsigned bits) {
        return std::bit_cast<T>(static_cast<std::uint16_t>(bits));
    }

    // IEEE 754's definition. Infinity counts as the next power of two, as it does for rounding.
    static double defined_value(unsigned bits) {
        const int field = static_cast<int>(bits >> fraction_bits);
        const double fraction = std::ldexp(bits % (1U << fraction_bits), -fraction_bits);
        return field == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, field - bias);
    }

    template <class Wide>
    static void expect_nearest_around_every_tie() {
        for (unsigned below = 0; below < infinite; ++below) {
            const auto tie =
                static_cast<Wide>((defined_value(below) + defined_value(below + 1)) / 2);
            ASSERT_EQ(bits_of<T>(std::nextafter(tie, Wide{0})), below);
            ASSERT_EQ(bits_of<T>(tie), below + below % 2);
            ASSERT_EQ(bits_of<T>(-tie), sign_bit + below + below % 2);
            ASSERT_EQ(bits_of<T>(std::nextafter(tie, Wide{infinity})), below + 1);
        }
    }
};
using short_floats = testing::Types<half, bfloat16>;
TYPED_TEST_SUITE(ShortFloat, short_floats, );

TYPED_TEST(ShortFloat, EveryFiniteValueWidensExactlyAndComesBack) {
    for (unsigned bits = 0; bits < this->infinite; ++bits) {
        ASSERT_EQ(this->from_bits(bits), this->defined_value(bits));
        ASSERT_EQ(this->from_bits(sign_bit + bits), -this->defined_value(bits));
        ASSERT_EQ(bits_of<TypeParam>(this->from_bits(bits)), bits);
        ASSERT_EQ(bits_of<TypeParam>(this->from_bits(sign_bit + bits)), sign_bit + bits);
    }
}

TYPED_TEST(ShortFloat, FloatsRoundToNearestEven) {
    this->template expect_nearest_around_every_tie<float>();
}

TYPED_TEST(ShortFloat, DoublesRoundOnlyOnce) {
    this->template expect_nearest_around_every_tie<double>();
}

TYPED_TEST(ShortFloat, InfinitiesAndNansStayWhatTheyAre) {
    EXPECT_EQ(this->from_bits(this->infinite), infinity);
    EXPECT_EQ(this->from_bits(sign_bit + this->infinite), -infinity);
    EXPECT_EQ(bits_of<TypeParam>(-infinity), sign_bit + this->infinite);
    EXPECT_EQ(bits_of<TypeParam>(1e300), this->infinite);
    EXPECT_EQ(bits_of<TypeParam>(-std::numeric_limits<double>::denorm_min()), sign_bit);
    for (unsigned bits = this->infinite + 1; bits < sign_bit; ++bits)
        ASSERT_TRUE(std::isnan(this->from_bits(bits)) &&
                    std::isnan(this->from_bits(sign_bit + bits)));
    // Truncating would make an infinity of the first, and rounding up a zero of the second.
    for (const std::uint32_t nan : {0x7f800001U, 0x7fffffffU})
        EXPECT_TRUE(std::isnan(float{TypeParam(std::bit_cast<float>(nan))}));
}

TYPED_TEST(ShortFloat, IntegersRoundLikeTheSameDouble) {
    for (int number = -70000; number <= 70000; ++number)
        ASSERT_EQ(bits_of<TypeParam>(number), bits_of<TypeParam>(static_cast<double>(number)));
}

TEST(Bfloat16, IntegersTooWideForADoubleRoundOnlyOnce) {
    constexpr std::int64_t tie = (std::int64_t{1} << 60) + (std::int64_t{1} << 52);
    EXPECT_EQ(bfloat16(tie), 0x1p60F);
    EXPECT_EQ(bfloat16(tie + 1), 0x1.02p60F);
    EXPECT_EQ(bfloat16(std::numeric_limits<std::int64_t>::min()), -0x1p63F);
    EXPECT_EQ(bfloat16(std::numeric_limits<std::uint64_t>::max()), 0x1p64F);
}

template <class T>
void expect_dtype(int onnx_number, dtype type, std::string_view name) {
    EXPECT_EQ(static_cast<dtype>(onnx_number), type);
    EXPECT_TRUE(
        *visit_all(type, []<class U>(std::type_identity<U>) { return std::same_as<T, U>; }));
    const result<bool> same =
        visit(type, []<class U>(std::type_identity<U>) { return std::same_as<T, U>; });
    EXPECT_EQ(same && *same, onnx_number <= 16);
    EXPECT_EQ(*dtype_size(type), sizeof(T));
    EXPECT_EQ(*dtype_name(type), name);
    EXPECT_EQ(to_string(type), name);
}

TEST(Dtype, EachHasItsNumberTypeSizeAndName) {
    expect_dtype<float>(1, dtype::f32, "f32");
    expect_dtype<std::uint8_t>(2, dtype::u8, "u8");
    expect_dtype<std::int8_t>(3, dtype::i8, "i8");
    expect_dtype<std::uint16_t>(4, dtype::u16, "u16");
    expect_dtype<std::int16_t>(5, dtype::i16, "i16");
    expect_dtype<std::int32_t>(6, dtype::i32, "i32");
    expect_dtype<std::int64_t>(7, dtype::i64, "i64");
    expect_dtype<bool>(9, dtype::boolean, "boolean");
    expect_dtype<half>(10, dtype::f16, "f16");
    expect_dtype<double>(11, dtype::f64, "f64");
    expect_dtype<std::uint32_t>(12, dtype::u32, "u32");
    expect_dtype<std::uint64_t>(13, dtype::u64, "u64");
    expect_dtype<std::complex<float>>(14, dtype::c64, "c64");
    expect_dtype<std::complex<double>>(15, dtype::c128, "c128");
    expect_dtype<bfloat16>(16, dtype::bf16, "bf16");
    expect_dtype<float8_e4m3fn>(17, dtype::f8_e4m3fn, "f8_e4m3fn");
    expect_dtype<float8_e4m3fnuz>(18, dtype::f8_e4m3fnuz, "f8_e4m3fnuz");
    expect_dtype<float8_e5m2>(19, dtype::f8_e5m2, "f8_e5m2");
    expect_dtype<float8_e5m2fnuz>(20, dtype::f8_e5m2fnuz, "f8_e5m2fnuz");
    expect_dtype<float8_e8m0>(24, dtype::f8_e8m0, "f8_e8m0");
}

TEST(Dtype, VisitCompilesNoVisitorForTheEightBitFloats) {
    const status refused = visit(dtype::f8_e5m2, []<class T>(std::type_identity<T>) {
        static_assert(sizeof(T) > 1 || std::is_integral_v<T>);
    });
    EXPECT_EQ(refused.code(), errc::unsupported);
    EXPECT_EQ(refused.message(), "visit: f8_e5m2 is an 8-bit float, which only visit_all takes");
}

TEST(Dtype, VisitPassesOnWhatTheVisitorReturns) {
    int calls = 0;
    EXPECT_TRUE(visit(dtype::i8, [&](auto) { ++calls; }));
    EXPECT_EQ(calls, 1);
    const status failure(errc::overflow, "too large");
    EXPECT_EQ(visit(dtype::i8, [&](auto) { return failure; }).code(), errc::overflow);
    const result<int> failed = visit(dtype::i8, [&](auto) { return result<int>(failure); });
    EXPECT_EQ(failed.error().code(), errc::overflow);
}

TEST(Dtype, ANumberOutsideTheEnumIsRefused) {
    for (const int number : {0, 8, 21, 25, -1, 257}) {
        const auto type = static_cast<dtype>(number);
        const status refused = visit(type, [](auto) { ADD_FAILURE(); });
        EXPECT_EQ(refused.code(), errc::unsupported);
        EXPECT_EQ(refused.message(), "dtype: " + std::to_string(number) +
                                         " is not the number of a supported element type");
        EXPECT_EQ(dtype_size(type).error().code(), errc::unsupported);
        EXPECT_EQ(dtype_name(type).error().code(), errc::unsupported);
    }
    EXPECT_EQ(to_string(static_cast<dtype>(8)), "dtype(8)");
}

}  // namespace
}  // namespace opslib
