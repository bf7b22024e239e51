// The 8-bit floats against plain code, on the reference and on every instruction set.
#include <gtest/gtest.h>

#include <bit>

#include "convert/agreement.hpp"
#include "convert/float8_cases.hpp"

namespace opslib::test {
namespace {

static_assert(sizeof(float8_e4m3fn) == 1 && std::is_trivial_v<float8_e8m0>);
static_assert(float8_e4m3fn(1000) == 448 && float8_e4m3fnuz(-1e9F) == -240 &&
              float8_e5m2(1.125) == 1 && float8_e5m2fnuz(~0ULL) == 57344 && float8_e8m0(1.1) == 2);
static_assert(std::bit_cast<std::uint8_t>(float8_e5m2(1e6, {.saturate = false})) == 0x7c);

void expect_on_every_engine(const recipe& call, std::span<const std::byte> src,
                            const bytes& expected) {
    static const std::vector<engine> tuned = plain_engines();
    for (std::size_t i = 0; i <= tuned.size(); ++i) {
        const engine how = i < tuned.size() ? tuned[i] : engine{};
        bytes found(expected.size(), std::byte{0xa5});
        run_recipe(call, how, src.data(), found.data());
        ASSERT_EQ(difference(call.to(), found, expected), "")
            << call.text() << " on " << (how.code ? how.code->name : "the reference");
    }
}

// Along one row, and in rows of 3 with gaps, which are all tail.
void expect_cast(const plain::cast_case& given) {
    const index_t out_size = detail::size_of(given.to),
                  count = std::ssize(given.expected) / out_size;
    const convert rule{.kind = formula::cast, .to = given.to, .mode = given.mode};
    SCOPED_TRACE(testing::Message() << "saturate " << given.mode.saturate << ", rounding "
                                    << static_cast<int>(given.mode.rounding));
    expect_on_every_engine({given.from, {count}, {rule}}, given.src, given.expected);

    bytes spaced;
    for (index_t i = 0; i < count / 3 * 3; ++i) {
        if (i % 3 == 0 && i != 0)
            spaced.insert(spaced.end(), detail::as_size(out_size), std::byte{0xa5});
        spaced.insert(spaced.end(), given.expected.begin() + i * out_size,
                      given.expected.begin() + (i + 1) * out_size);
    }
    expect_on_every_engine({given.from, {count / 3, 3}, {rule}, {}, std::vector<index_t>{4, 1}},
                           given.src, spaced);
}

TEST(Float8, EveryCodeWidensAndEveryTieNarrows) {
    for (const plain::float8& format : plain::float8s)
        for (const plain::cast_case& each : plain::float8_cases(format)) expect_cast(each);
}

TEST(Float8, EveryShortFloatNarrows) {
    for (const plain::float8& format : plain::float8s) {
        for (const dtype from : {dtype::f16, dtype::bf16}) {
            bytes src, expected;
            for (std::uint64_t bits = 0; bits <= 0xffff; ++bits) {
                plain::append_bits(src, from, bits);
                expected.push_back(
                    std::byte{format.code_of(plain::value_at(from, &src[2 * bits]).real())});
            }
            expect_on_every_engine({from, {0x10000}, {convert{formula::cast, format.type}}}, src,
                                   expected);
        }
    }
}

// A round takes a short way unless one of its elements is among these.
TEST(Float8, OneRareValueIsNoticedAnywhereInARound) {
    for (const plain::float8& format : plain::float8s) {
        for (const dtype from : {dtype::f16, dtype::f32}) {
            for (const float8_mode mode : format.modes()) {
                plain::cast_case given{from, format.type, mode, {}, {}};
                for (const double rare : {0.0 + NAN, -HUGE_VAL, 0.0, 0x3p-17, 0x1p-128, 0x1p-127,
                                          0x1.4p-127, 0x1.4p127})
                    for (index_t i = 0; i < detail::max_round * detail::max_round; ++i)
                        plain::append_bits(
                            given.src, from,
                            plain::bits_near(from, i % (detail::max_round + 1) == 0 ? rare : 1.3));
                for (std::size_t at = 0; at < given.src.size(); at += *dtype_size(from))
                    given.expected.push_back(std::byte{
                        format.code_of(plain::value_at(from, &given.src[at]).real(), mode)});
                expect_cast(given);
            }
        }
    }
}

TEST(Float8, TheStorageTypesConvertAsTheCastsDo) {
    for (const plain::float8& format : plain::float8s) {
        visit_all(format.type, [&]<class T>(std::type_identity<T>) {
            if constexpr (std::is_constructible_v<T, double, float8_mode>) {
                const auto expect_same = [](double found, double right) {
                    EXPECT_TRUE(std::isnan(right) ? std::isnan(found)
                                                  : std::bit_cast<std::uint64_t>(found) ==
                                                        std::bit_cast<std::uint64_t>(right))
                        << detail::dtype_of<T> << " has " << found << " for " << right;
                };
                for (int code = 0; code < 256; ++code)
                    expect_same(std::bit_cast<T>(static_cast<std::uint8_t>(code)),
                                format.value_of(code));
                for (const float8_mode mode : format.modes()) {
                    const auto expect_rounded = [&](auto x) {
                        expect_same(T(x, mode), format.value_of(format.code_of(
                                                    static_cast<long double>(x), mode)));
                    };
                    for (const double x : format.landmarks()) {
                        expect_rounded(std::nextafter(x, 0));
                        expect_rounded(static_cast<float>(x));
                    }
                    for (const std::int64_t away : {-1, 0, 1}) {
                        expect_rounded(away - (std::int64_t{3} << 60));
                        expect_rounded(static_cast<int>(away + (1 << 30)));
                    }
                }
            } else {
                ADD_FAILURE() << format.type;
            }
        }).check();
    }
}

TEST(Float8, QuantisingKeepsFractionsAndDequantisingScalesEveryCode) {
    for (const plain::float8& format : std::span(plain::float8s, 4)) {
        const bytes codes = plain::widening(format, dtype::f32).src;
        for (const dtype real : {dtype::f16, dtype::bf16, dtype::f32}) {
            // Each column has a pair of its own, or all have the first.
            for (const std::size_t pairs : {1U, 256U}) {
                convert quantize{formula::quantize, format.type, {}, {}};
                for (std::size_t i = 0; i < pairs; ++i) {
                    quantize.a.emplace_back(i % 3 == 0 ? 3 : -0.7F);
                    quantize.b.emplace_back(i % 5 == 0 ? 0.25 : 0);
                }
                const convert dequantize{formula::dequantize, real, quantize.a, quantize.b};
                bytes values, requantized;
                for (std::size_t code = 0; code < 256; ++code) {
                    const auto scale = static_cast<float>(quantize.a[code % pairs].real());
                    const auto zero = static_cast<float>(quantize.b[code % pairs].real());
                    const auto x = static_cast<float>(format.value_of(static_cast<int>(code)));
                    plain::append_bits(values, real, plain::bits_near(real, (x - zero) * scale));
                    const auto y = static_cast<float>(
                        plain::value_at(real, &values[code * *dtype_size(real)]).real());
                    requantized.push_back(std::byte{format.code_of(y / scale + zero)});
                }
                expect_on_every_engine({format.type, {256}, {dequantize}}, codes, values);
                expect_on_every_engine({real, {256}, {quantize}}, values, requantized);
            }
        }
    }
}

TEST(Float8, ACastAfterAFormulaKeepsItsMode) {
    for (const plain::float8& format : plain::float8s) {
        for (const float8_mode mode : format.modes()) {
            const plain::cast_case given = plain::narrowing(dtype::f32, format, mode);
            const convert same{formula::affine, dtype::f32, {1}, {-0.0}};
            const convert narrow{.kind = formula::cast, .to = format.type, .mode = mode};
            expect_on_every_engine({dtype::f32, {std::ssize(given.expected)}, {same, narrow}},
                                   given.src, given.expected);
        }
    }
}

TEST(Float8, TransposesAsItConverts) {
    for (const plain::float8& format : plain::float8s) {
        for (const dtype wide : {dtype::f16, dtype::f32}) {
            for (const auto& [from, to] : {std::pair{wide, format.type}, {format.type, wide}}) {
                const convert rule{.kind = formula::cast, .to = to, .mode = {.saturate = false}};
                const recipe call{from, {70, 45}, {rule}, {}, "ba"};
                bytes src = hard_values(from);
                src.resize(call.src_bytes());
                expect_agreement(call, src, plain_engines());
            }
        }
    }
}

}  // namespace
}  // namespace opslib::test
