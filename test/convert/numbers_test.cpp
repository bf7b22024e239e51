// What each pass makes of each value, on every instruction set.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include <opslib/cpu/convert/passes.hpp>
#include <opslib/half.hpp>

#include "convert/agreement.hpp"
#include "convert/plain_casts.hpp"

namespace opslib::test {
namespace {

using enum dtype;
using enum formula;
using detail::is_floating;
using detail::is_integer;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float nan = std::numeric_limits<float>::quiet_NaN();
template <class T>
constexpr T least = std::numeric_limits<T>::min();
template <class T>
constexpr T most = std::numeric_limits<T>::max();

template <class T>
bytes bytes_of(const std::vector<T>& values) {
    bytes all(values.size() * sizeof(T));
    std::memcpy(all.data(), values.data(), all.size());
    return all;
}

recipe along_a_line(dtype from, const bytes& src, std::vector<convert> rules) {
    return {from, {std::ssize(src) / detail::size_of(from)}, {rules.begin(), rules.end()}};
}

// On the reference too.
void expect_results(dtype from, const bytes& src, const std::vector<convert>& rules,
                    const bytes& expected) {
    const recipe call = along_a_line(from, src, rules);
    ASSERT_EQ(call.dst_bytes(), expected.size());
    std::vector<engine> engines = plain_engines();
    engines.emplace_back();
    for (const engine& how : engines) {
        bytes found(expected.size(), std::byte{0xa5});
        run_recipe(call, how, src.data(), found.data());
        EXPECT_EQ(difference(call.to(), found, expected), "")
            << call.text() << " on " << (how.code ? how.code->name : "the reference");
    }
}

// Each pair alone, which is a tail, and at every place of a round.
template <class From, class To>
void expect_pairs(dtype from, const std::vector<convert>& rules,
                  const std::vector<std::pair<From, To>>& pairs) {
    for (const auto& [given, right] : pairs)
        for (const std::size_t count : {std::size_t{1}, std::size_t{71}})
            expect_results(from, bytes_of(std::vector(count, given)), rules,
                           bytes_of(std::vector(count, right)));
}

// From the definition of the format. The pattern of infinity gives the next power of two.
double size_of_bits(dtype type, int bits) {
    const int fraction = type == f16 ? 10 : 7;
    const int field = bits >> fraction;
    const int significand = bits % (1 << fraction) + (field == 0 ? 0 : 1 << fraction);
    return std::ldexp(significand, std::max(field, 1) - (type == f16 ? 15 : 127) - fraction);
}

int infinity_bits(dtype type) { return type == f16 ? 0x7c00 : 0x7f80; }

template <class Wide>
void expect_every_value_widens(dtype type) {
    std::vector<std::uint16_t> patterns;
    std::vector<Wide> values;
    for (int bits = 0; bits < 0x10000; ++bits) {
        const int size = bits & 0x7fff;
        const double value = size < infinity_bits(type)    ? size_of_bits(type, size)
                             : size == infinity_bits(type) ? infinity
                                                           : nan;
        patterns.push_back(static_cast<std::uint16_t>(bits));
        values.push_back(static_cast<Wide>(bits == size ? value : -value));
    }
    expect_results(type, bytes_of(patterns), {{cast, detail::dtype_of<Wide>}}, bytes_of(values));
}

// Each value, the tie above it, and the numbers next to that tie.
template <class Wide>
void expect_every_value_narrows(dtype type) {
    std::vector<Wide> values;
    std::vector<std::uint16_t> patterns;
    for (int bits = 0; bits < infinity_bits(type); ++bits) {
        const double exact = size_of_bits(type, bits);
        const auto tie = static_cast<Wide>((exact + size_of_bits(type, bits + 1)) / 2);
        for (const auto& [value, nearest] : {std::pair{static_cast<Wide>(exact), bits},
                                             {std::nextafter(tie, Wide{0}), bits},
                                             {tie, bits + bits % 2},
                                             {std::nextafter(tie, Wide{infinity}), bits + 1}}) {
            values.insert(values.end(), {value, -value});
            patterns.push_back(static_cast<std::uint16_t>(nearest));
            patterns.push_back(static_cast<std::uint16_t>(nearest | 0x8000));
        }
    }
    expect_results(detail::dtype_of<Wide>, bytes_of(values), {{cast, type}}, bytes_of(patterns));
}

TEST(ShortFloats, EveryValueWidensExactly) {
    for (const dtype type : {f16, bf16}) {
        expect_every_value_widens<float>(type);
        expect_every_value_widens<double>(type);
    }
}

TEST(ShortFloats, EveryValueAndTieNarrowsToNearestEven) {
    for (const dtype type : {f16, bf16}) {
        expect_every_value_narrows<float>(type);
        expect_every_value_narrows<double>(type);
    }
}

TEST(ShortFloats, NoNaNBecomesAnInfinity) {
    using pairs = std::vector<std::pair<std::uint32_t, std::uint16_t>>;
    for (const dtype type : {f16, bf16}) {
        expect_pairs(f32, {{cast, type}},
                     pairs{{0x7f800001, 0x7fff}, {0x7fffffff, 0x7fff}, {0xffffffff, 0x7fff}});
        expect_pairs<std::uint64_t, std::uint16_t>(f64, {{cast, type}},
                                                   {{0x7ff0000000000001, 0x7fff}, {~0ULL, 0x7fff}});
    }
}

TEST(ShortFloats, DequantizingOverflowsToAnInfinity) {
    expect_pairs<std::int8_t, std::uint16_t>(i8, {{dequantize, bf16, {3e38}, {3}}},
                                             {{3, 0}, {4, 0x7f62}, {5, 0x7f80}, {1, 0xff80}});
}

template <class From, class To>
void expect_casts(const std::vector<std::pair<From, To>>& pairs) {
    expect_pairs(detail::dtype_of<From>, {{cast, detail::dtype_of<To>}}, pairs);
}

template <class To>
void expect_saturation() {
    const To minus_two = std::is_signed_v<To> ? static_cast<To>(-2) : 0;
    const auto for_source = [&]<class From>(From beyond) {
        expect_casts<From, To>({{infinity, most<To>},
                                {-infinity, least<To>},
                                {nan, 0},
                                {-nan, 0},
                                {beyond, most<To>},
                                {-beyond, least<To>},
                                {0.5F, 0},
                                {1.5F, 2},
                                {2.5F, 2},
                                {-0.5F, 0},
                                {-1.5F, minus_two},
                                {-2.5F, minus_two}});
    };
    for_source(std::ldexp(1.0F, std::numeric_limits<To>::digits));
    for_source(std::ldexp(1.0, std::numeric_limits<To>::digits));
    for_source(0x1p70F);
}

TEST(Casts, RoundToEvenAndSaturate) {
    std::apply([]<class... To>(To...) { (expect_saturation<To>(), ...); },
               std::tuple<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                          std::uint32_t, std::int64_t, std::uint64_t>{});
    expect_casts<float, std::int8_t>({{2147483648.0F, 127}});
}

TEST(Casts, SaturateAmongShortIntegers) {
    using std::int16_t, std::int8_t, std::uint16_t, std::uint8_t;
    expect_casts<uint16_t, int8_t>({{0xffff, 127}, {0x8000, 127}, {128, 127}, {5, 5}});
    expect_casts<uint16_t, uint8_t>({{0xffff, 255}, {0x8000, 255}, {256, 255}, {200, 200}});
    expect_casts<int16_t, uint16_t>({{-1, 0}, {least<int16_t>, 0}, {0x7fff, 0x7fff}});
    expect_casts<int8_t, uint16_t>({{-128, 0}, {127, 127}});
    expect_casts<uint8_t, int8_t>({{255, 127}, {127, 127}});
}

TEST(Casts, AreExactAmongWideIntegers) {
    using std::int64_t, std::uint64_t;
    constexpr int64_t odd = (int64_t{1} << 62) + 1;
    expect_casts<int64_t, uint64_t>({{odd, odd}, {-1, 0}, {least<int64_t>, 0}});
    expect_casts<uint64_t, int64_t>({{odd, odd}, {most<uint64_t>, most<int64_t>}});
    expect_casts<int64_t, std::int32_t>({{odd, most<int>}, {-odd, least<int>}, {-7, -7}});
    expect_casts<std::uint32_t, std::int32_t>({{0x80000000, most<int>}, {0x1000001, 0x1000001}});
    expect_casts<float, std::uint32_t>({{0x1p31F, 0x80000000}, {0x1.fffffep31F, 0xffffff00}});
    expect_casts<double, int64_t>({{0x1.fffffffffffffp62, most<int64_t> - 1023},
                                   {-0x1p31 - 0.5, least<int>},
                                   {0x1p51 + 1.5, (int64_t{1} << 51) + 2}});
}

// Each lies just above a tie, on which a first rounding would put it.
TEST(Casts, RoundOnce) {
    using std::int64_t;
    expect_casts<int64_t, float>({{(int64_t{1} << 60) + (int64_t{1} << 36) + 1, 0x1.000002p60F}});
    expect_casts<std::uint64_t, bfloat16>({{(1ULL << 63) + (1ULL << 55) + 1, 0x1.02p63F}});
    expect_casts<std::int32_t, bfloat16>({{-(1 << 30) - (1 << 22) - 1, -0x1.02p30F}});
    expect_casts<std::uint32_t, float>({{0x80000081, 0x1.000002p31F}});
    expect_casts<std::uint32_t, bfloat16>({{0x80800001, 0x1.02p31F}});
    expect_casts<double, std::int8_t>({{2.5 + 0x1p-40, 3}});
}

TEST(Casts, InAChainRoundInTurn) {
    expect_pairs<std::int64_t, float>(
        i64, {{cast, f64}, {cast, f32}},
        {{(std::int64_t{1} << 60) + (std::int64_t{1} << 36) + 1, 0x1p60F}});
    expect_pairs<double, half>(f64, {{cast, f32}, {cast, f16}}, {{1 + 0x1p-11 + 0x1p-40, 1}});
    expect_pairs<float, float>(f32, {{cast, u8}, {cast, f32}}, {{300, 255}, {-1, 0}, {1.5F, 2}});
}

template <class From, class To>
void expect_truncates(const std::vector<std::pair<From, To>>& pairs) {
    expect_pairs(detail::dtype_of<From>, {{formula::truncate, detail::dtype_of<To>}}, pairs);
}

TEST(TruncatingCasts, DropFractionsAndWrap) {
    expect_truncates<float, std::int64_t>({{0.6F, 0}, {1.5F, 1}, {2.7F, 2}, {-1.7F, -1}, {nan, 0}});
    expect_truncates<std::int32_t, std::uint8_t>({{200, 200}, {-1, 255}, {300, 44}});
    expect_truncates<float, std::uint8_t>({{255.9F, 255}, {300, 255}, {-1, 0}});
    expect_truncates<std::int8_t, std::uint32_t>({{-2, 0xfffffffe}});
    expect_truncates<float, half>({{1 + 0x3p-11F, 1 + 0x1p-9F}});
}

// A round takes a short way to 64 bits unless one of its elements is too large for that.
TEST(TruncatingCasts, NoticeOneLargeValueAnywhereInARound) {
    const auto expect_for = []<class T>(T limit) {
        std::vector<T> values;
        for (const T size : {std::nextafter(limit, T{0}), limit, std::nextafter(limit, 2 * limit),
                             3 * limit, T{infinity}, T{nan}})
            for (const T value : {size, -size})
                for (index_t place = 0; place < detail::max_round; ++place) {
                    values.insert(values.end(), detail::max_round, T{-2.75});
                    values.end()[-1 - place] = value;
                }
        constexpr dtype from = detail::dtype_of<T>;
        const bytes src = bytes_of(values);
        expect_results(from, src, {{formula::truncate, i64}}, plain::cast(from, i64, src));
    };
    expect_for(0x1p31F);
    expect_for(0x1p51);
}

TEST(Quantize, DividesAndRoundsBeforeItAddsTheZeroPoint) {
    expect_pairs<float, std::int8_t>(
        f32, {{quantize, i8, {2}, {1}}},
        {{1, 1}, {3, 3}, {5, 3}, {-3, -1}, {1000, 127}, {-infinity, -128}, {nan, 0}});
    // Multiplying by the reciprocal misses some of these ties.
    std::vector<float> values;
    std::vector<std::uint8_t> rounded;
    for (int i = 0; i < 255; ++i) {
        values.push_back(41 * (static_cast<float>(i) + 0.5F));
        rounded.push_back(static_cast<std::uint8_t>(i + i % 2));
    }
    expect_results(f32, bytes_of(values), {{quantize, u8, {41}}}, bytes_of(rounded));
}

// A round is divided only if one of its elements needs it, so each value has a round to itself.
TEST(Quantize, WithoutDividingGivesTheSameBits) {
    std::vector<float> values;
    for (const float scale : {0.93F, -41.0F, 0x1p-3F, 3e38F, 1e-39F}) {
        values.clear();
        const auto add = [&](float value) {
            values.resize(values.size() + detail::max_round);
            values.end()[-1 - std::ssize(values) / detail::max_round % detail::max_round] = value;
        };
        for (int i = -140; i < 140; i += 7)
            for (int away = -40; away <= 40; ++away)
                add(static_cast<float>((i + 0.5) * scale * (1 + away * 0x1p-24)));
        for (int power = 8; power < 130; ++power)
            for (const float factor : {1.0F, 1.5F, -1.0F, -1.5F, -1.75F})
                add(std::ldexp(factor * scale, power));
        const bytes src = bytes_of(values);
        for (const dtype to : {i8, u8})
            expect_agreement(along_a_line(f32, src, {{quantize, to, {scale}, {3}}}), src,
                             plain_engines());
    }
}

// The product errs most for the largest quotients that a zero point keeps from saturating.
TEST(Quantize, WithoutDividingIsRightAtTheFarEndOfTheRange) {
    std::minstd_rand random(3);
    for (int turn = 0; turn < 8; ++turn) {
        // Their reciprocals lie just above a power of two, where rounding loses most.
        const float scale = 2 - static_cast<float>(1 + random() % 100'000) * 0x1p-20F;
        const double sign = turn % 2 == 0 ? 1 : -1;
        std::vector<float> values;
        for (int i = 224; i < 255; ++i)
            for (int away = -8; away <= 8; ++away) {
                values.resize(values.size() + detail::max_round);
                values.back() = static_cast<float>(sign * (i + 0.5 + away * 0x1p-16) * scale);
            }
        const bytes src = bytes_of(values);
        expect_agreement(along_a_line(f32, src, {{quantize, u8, {scale}, {sign > 0 ? 0. : 255.}}}),
                         src, plain_engines());
    }
}

TEST(Complex, FormulasGiveKnownProducts) {
    const auto expect_for = []<class T>(T x) {
        constexpr dtype type = detail::dtype_of<T>;
        expect_pairs<T, T>(type, {{conjugate}}, {{x, {1, -2}}, {{-0.0F, 0}, {-0.0F, -0.0F}}});
        expect_pairs<T, T>(type, {{affine, type, {{3, 4}}, {{10, 20}}}}, {{x, {5, 30}}});
    };
    expect_for(std::complex<float>(1, 2));
    expect_for(std::complex<double>(1, 2));
}

// The passes that a typed chain compiles, which are those for its own element types.
std::vector<detail::pass> own_passes(detail::pass_list all, dtype from,
                                     const std::vector<convert>& rules) {
    detail::type_set types = detail::set_of(from);
    for (const convert& rule : rules)
        types |= detail::set_of(rule.to == detail::opaque ? from : rule.to);
    const detail::wanted_passes wanted(types, true);
    std::vector<detail::pass> own;
    for (const detail::pass_rule& rule : std::span(wanted.rules, wanted.count))
        for (const detail::pass& has : all)
            if (has.rule.rank() == rule.rank()) own.push_back(has);
    return own;
}

const bytes& hard_values_of(dtype type) {
    static bytes values[32];
    bytes& known = values[static_cast<int>(type)];
    if (known.empty()) known = plain::with_single_bits(type, hard_values(type));
    return known;
}

void expect_agreement_on_hard_values(dtype from, const std::vector<convert>& rules) {
    const bytes& src = hard_values_of(from);
    instruction_set typed = instruction_sets().back();
    const std::vector<detail::pass> own = own_passes(typed.passes, from, rules);
    typed.name += " with the chain's own passes";
    typed.passes = {own.data(), own.size()};
    std::vector<engine> engines = plain_engines();
    engines.push_back({&typed});
    expect_agreement(along_a_line(from, src, rules), src, engines);
}

// Scales are powers of two where a multiply-add could fuse.
TEST(EveryPairOfTypes, AgreesWithTheReference) {
    std::vector<dtype> types(std::begin(real_types), std::end(real_types));
    types.insert(types.end(), std::begin(float8_types), std::end(float8_types));
    for (const dtype from : types) {
        expect_agreement_on_hard_values(from, {{affine, from, {-1}, {0.3}}});
        expect_agreement_on_hard_values(from, {{accumulate, from, {1}, {-0.25}}});
        for (const dtype to : types) {
            if (from != to) expect_agreement_on_hard_values(from, {{cast, to}});
            if (detail::is_quantized(to))
                expect_agreement_on_hard_values(from, {{quantize, to, {0.7}, {3}}});
            if (detail::is_defined({dequantize, from, to}))
                expect_agreement_on_hard_values(from, {{dequantize, to, {0.7}, {3}}});
        }
    }
    expect_agreement_on_hard_values(c64, {{cast, c128}, {conjugate}});
    expect_agreement_on_hard_values(c64, {{cast, c128}, {conjugate}, {cast, c64}});
    expect_agreement_on_hard_values(c128, {{conjugate}, {cast, c64}});
}

// Where passes are fused, no rounding may be lost.
TEST(EveryPairOfTypes, AgreesInChains) {
    for (const dtype from : real_types) {
        for (const dtype between : real_types) {
            if (between == from) continue;
            const convert first{cast, between};
            expect_agreement_on_hard_values(from, {{affine, from, {1}, {0.3}}, first});
            expect_agreement_on_hard_values(from,
                                            {first, {affine, between, {1}, {0.3}}, {cast, from}});
            expect_agreement_on_hard_values(from, {first, {quantize, i16, {0.7}, {3}}});
            for (const dtype to : real_types)
                if (to != between) expect_agreement_on_hard_values(from, {first, {cast, to}});
        }
    }
}

TEST(EveryPairOfTypes, AgreesInChainsWithAnEightBitFloat) {
    for (const dtype narrow : float8_types) {
        const convert to_narrow{cast, narrow};
        for (const dtype other : {i8, i32, u64, f16, bf16, f32, f64, f8_e4m3fnuz, f8_e8m0}) {
            const convert to_other{cast, other};
            expect_agreement_on_hard_values(other, {{affine, other, {1}, {0.3}}, to_narrow});
            expect_agreement_on_hard_values(narrow,
                                            {to_other, {affine, other, {1}, {0.3}}, to_narrow});
            for (const dtype third : {f16, f32, f64, i16}) {
                expect_agreement_on_hard_values(narrow,
                                                {{cast, third}, {formula::truncate, other}});
                expect_agreement_on_hard_values(other, {{cast, third}, to_narrow});
            }
            if (other == narrow) continue;
            expect_agreement_on_hard_values(other, {{byteswap}, to_narrow, to_other});
            expect_agreement_on_hard_values(narrow, {to_other, {quantize, f8_e4m3fn, {0.7}, {3}}});
        }
    }
}

TEST(EveryPairOfTypes, TruncatesAndTakesBoolAsPlainCodeDoes) {
    for (const auto& [from, to] : plain::pairs()) {
        const convert rule{formula::truncate, to};
        expect_agreement_on_hard_values(from, {rule});
        const bytes& all = hard_values_of(from);
        const bytes tail(all.begin(), all.begin() + 3 * detail::size_of(from));
        for (const bytes& src : {all, tail})
            expect_results(from, src, {rule}, plain::cast(from, to, src));
    }
}

TEST(EveryType, SwapsItsBytesAndKeepsEveryBit) {
    std::vector<engine> engines = plain_engines();
    engines.emplace_back();
    for (const dtype type : detail::dtypes.all) {
        expect_agreement_on_hard_values(type, {{byteswap}});
        // Signalling NaNs and subnormals are then the source in one case, and the result in
        // another.
        const bytes& values = hard_values_of(type);
        const bytes tail(values.begin(), values.begin() + 3 * detail::size_of(type));
        for (const bytes& src : {values, plain::swapped(type, values), tail})
            for (const engine& how : engines) {
                bytes found(src.size());
                run_recipe(along_a_line(type, src, {{byteswap}}), how, src.data(), found.data());
                EXPECT_TRUE(found == plain::swapped(type, src)) << type;
            }
    }
}

TEST(EveryPairOfTypes, ConvertsSwappedBytesAsItDoesTheirValues) {
    for (const dtype from : real_types) {
        const bytes& values = hard_values_of(from);
        const auto expect_after_swap = [&](std::vector<convert> rules) {
            const recipe unswapped = along_a_line(from, values, rules);
            bytes expected(unswapped.dst_bytes());
            run_recipe(unswapped, {}, values.data(), expected.data());
            rules.insert(rules.begin(), {byteswap});
            expect_results(from, plain::swapped(from, values), rules, expected);
        };
        for (const dtype to : real_types) expect_after_swap({{formula::truncate, to}});
        expect_after_swap({{cast, f32}, {affine, f32, {1}, {0.3}}});
        expect_after_swap({{cast, f64}, {cast, f32}});
        if (!is_integer(from)) continue;
        expect_after_swap({{dequantize, f32, {0.7}, {3}}});
        expect_agreement_on_hard_values(from, {{byteswap}, {cast, f32}, {byteswap}});
    }
}

// Nor may fusing turn wrapping into saturating, or lose a change of sign, which takes no pass.
TEST(EveryPairOfTypes, AgreesInChainsThatTruncate) {
#ifdef OPSLIB_FULL_TESTS
    constexpr int every = 1;
#else
    constexpr int every = 7;
#endif
    int count = 0;
    for (const dtype from : real_types) {
        for (const dtype between : real_types) {
            const convert rounding{cast, between}, truncating{formula::truncate, between};
            if (is_integer(between)) {
                expect_agreement_on_hard_values(from, {{affine, from, {1}, {0.3}}, truncating});
                expect_agreement_on_hard_values(from, {truncating, {dequantize, f32, {0.7}, {3}}});
            }
            for (const dtype to : real_types) {
                if (++count % every != 0) continue;
                expect_agreement_on_hard_values(from, {rounding, {formula::truncate, to}});
                if (!is_integer(between)) continue;
                expect_agreement_on_hard_values(from, {truncating, {cast, to}});
                expect_agreement_on_hard_values(from, {truncating, {formula::truncate, to}});
            }
            expect_agreement_on_hard_values(from, {{cast, boolean}, rounding});
        }
    }
}

}  // namespace
}  // namespace opslib::test
