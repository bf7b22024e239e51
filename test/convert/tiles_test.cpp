// Every way in which the kernel reaches elements and coefficients, beside the reference.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "convert/agreement.hpp"

namespace opslib::test {
namespace {

using enum dtype;
using enum formula;
using list = std::vector<index_t>;

#if defined(OPSLIB_FULL_TESTS)
constexpr unsigned random_recipes = 20000;
#else
constexpr unsigned random_recipes = 1000;
#endif

// Told that the data is in main memory, small shapes prefetch and stream too.
void expect_agreement_at_any_level(const recipe& call, std::size_t elements_offset = 0) {
    std::minstd_rand random(3);
    std::vector<engine> engines = plain_engines();
    for (engine how : plain_engines()) engines.push_back({how.code, residence::memory, 3});
    expect_agreement(call, easy_values(call.from, call.src_bytes(), random), engines,
                     elements_offset * detail::as_size(detail::size_of(call.to())));
}

convert easy(formula kind, dtype from, dtype to, index_t axis = -1, index_t count = 1) {
    static std::minstd_rand random(4);
    return easy_conversion(kind, from, to, random, axis, count);
}

TEST(Rows, OfEveryLengthLeaveTheirGapsAlone) {
    for (index_t n = 1; n <= 100; ++n) {
        const list pitched{n + 3, 1};
        expect_agreement_at_any_level({u8, {3, n}, {easy(dequantize, u8, f32, 1, n)}, {}, pitched});
        expect_agreement_at_any_level({f32, {3, n}, {easy(quantize, f32, i8, 0, 3)}, pitched});
        expect_agreement_at_any_level(
            {f16, {3, n}, {easy(accumulate, f16, f16)}, pitched, pitched});
        expect_agreement_at_any_level({c128, {n}, {easy(accumulate, c128, c128)}});
    }
}

TEST(Layouts, TakeTruncatingCastsBoolAndSwaps) {
    using steps = decltype(recipe::steps);
    const convert to_bytes{formula::truncate, u8}, swap{byteswap};
    const pad_around border{{1, 2}, 7};
    for (const auto& [from, rules] :
         {std::pair{f32, steps{easy(affine, f32, f32), to_bytes}},
          {f32, {to_bytes}},
          {i64, {border, to_bytes}},
          {c128, {convert{cast, boolean}}},
          {boolean, {convert{cast, c128}}},
          {boolean, {border, convert{cast, f16}, border, convert{cast, boolean}, border}},
          {i16, {border, swap, easy(dequantize, i16, f32, 1, 154)}},
          {c64, {swap, border}}}) {
        for (const index_t rows : {3, 67}) {
            recipe call{from, {rows, 150}, rules};
            for (const char* tag : {"ab", "ba", "Ab16a"}) {
                call.dst = tag;
                expect_agreement_at_any_level(call, 1);
            }
        }
    }
}

TEST(Rows, StreamAtEveryAlignment) {
    for (std::size_t offset = 1; offset <= 64; ++offset) {
        expect_agreement_at_any_level({f64, {2, 4500}, {easy(cast, f64, u8)}, list{4511, 1}},
                                      offset);
        expect_agreement_at_any_level(
            {u8, {3, 700}, {easy(dequantize, u8, f16, 0, 3), easy(affine, f16, f16)}, "ba"},
            offset);
        expect_agreement_at_any_level({f32, {20, 64}, {easy(cast, f32, f16)}, list{70, 1}}, offset);
    }
}

TEST(Rows, OfComplexNumbersNeedOnlyTheAlignmentOfAPart) {
    std::minstd_rand random(5);
    const recipe call{c128, {300}, {easy(affine, c128, c128)}};
    expect_agreement(call, easy_values(c128, call.src_bytes(), random),
                     {{&instruction_sets().back(), residence::memory}}, sizeof(double));
}

TEST(Tables, OfEveryPeriodFollowTheirAxis) {
    for (const index_t n : {2, 3, 5, 16, 31, 32, 33, 49, 96, 97, 224, 225, 480, 481, 1500}) {
        for (const index_t axis : {0, 1, 2}) {
            const list extents{2, 3000 / n, n};
            const index_t count = extents[detail::as_size(axis)];
            expect_agreement_at_any_level({f32, extents, {easy(quantize, f32, u8, axis, count)}});
            expect_agreement_at_any_level({c128, extents, {easy(affine, c128, c128, axis, count)}});
            expect_agreement_at_any_level(
                {i32, extents, {easy(dequantize, i32, f32, axis, count)}, {}, list{-3000, -n, -1}});
        }
    }
}

TEST(Tables, FourAtOnce) {
    expect_agreement_at_any_level({u8,
                                   {4, 30, 9, 3},
                                   {easy(dequantize, u8, f32, 3, 3), easy(affine, f32, f32, 1, 30),
                                    easy(affine, f32, f32, 2, 9), easy(quantize, f32, i16, 0, 4)}});
}

TEST(Layouts, BlockedOnEitherSide) {
    for (const index_t channels : {1, 3, 16, 17, 24, 50}) {
        for (const index_t side : {1, 7, 20}) {
            for (const char* plain : {"abcd", "acdb", "aBcd8b"}) {
                const list extents{2, channels, side, side};
                expect_agreement_at_any_level(
                    {f32, extents, {easy(quantize, f32, i8, 1, channels)}, plain, "aBcd16b"});
                expect_agreement_at_any_level(
                    {i8, extents, {easy(dequantize, i8, f32, 1, channels)}, "aBcd16b", plain});
            }
        }
    }
}

TEST(Layouts, TransposesWithRaggedTiles) {
    for (const auto& [from, to] : {std::pair{f32, f16}, {f16, f32}, {f64, f32}, {c64, c128}})
        expect_agreement_at_any_level({from, {261, 389}, {easy(cast, from, to)}, "ba"}, 2);
    expect_agreement_at_any_level({f64, {261, 389}, {easy(accumulate, f64, f64)}, "ba"});
    expect_agreement_at_any_level(
        {f32, {261, 389}, {easy(accumulate, f32, f32)}, list{2, 600}, list{800, 2}});
}

TEST(Layouts, WideTransposesGoInBands) {
    std::minstd_rand random(7);
    const recipe call{f32, {2, 1200, 200}, {easy(affine, f32, f32, 1, 1200)}, "acb"};
    expect_agreement(call, easy_values(f32, call.src_bytes(), random),
                     {{&instruction_sets().back(), residence::memory, 7}});
}

// Gives `check` a conversion for each rule that has the fused pass, with pairs along an axis,
// under the tunings that fuse differently.
template <class Pass, class Check>
void for_fused(Pass detail::pass::*fused, Check check) {
    int rules = 0;
    for (const detail::pass& code : instruction_sets().back().passes) {
        if (!(code.*fused)) continue;
        const detail::pass_rule rule = code.rule;
        const bool has_pairs =
            rule.kind == affine || rule.kind == quantize || rule.kind == dequantize;
        for (const detail::tuning* tuning : {&detail::xeon_tuning, &detail::zen_tuning}) {
            detail::forced_tuning = tuning;
            check(rule.from, [&](index_t axis, index_t count) {
                const dtype to = rule.truncates ? rule.work : rule.to;
                decltype(recipe::steps) steps{has_pairs
                                                  ? easy(rule.kind, rule.from, to, axis, count)
                                                  : easy(rule.kind, rule.from, to)};
                if (rule.truncates) steps.emplace_back(convert{formula::truncate, rule.to});
                return steps;
            });
        }
        ++rules;
    }
    detail::forced_tuning = nullptr;
    if (rules == 0) GTEST_SKIP() << "These instruction sets have no fused passes.";
}

TEST(Fused, TilesOfEveryRule) {
    for_fused(&detail::pass::tiles, [](dtype from, auto along) {
        for (const index_t rows : {32, 70, 150})
            for (const index_t columns : {16, 37})
                expect_agreement_at_any_level(
                    {from, {2, rows, columns}, along(2, columns), {}, "acb"});
        // One pair for all, and tiles that overlap both ways.
        for (const index_t columns : {17, 35})
            expect_agreement_at_any_level({from, {75, columns}, along(-1, 1), {}, "ba"});
        // Strips of columns, of which the last takes a short rest or stands alone.
        for (const index_t columns : {1030, 2070})
            expect_agreement_at_any_level({from, {35, columns}, along(1, columns), {}, "ba"});
        // Pixels with a gap, turned and mirrored, to planes.
        for (const index_t pitch : {3, 4, -4})
            expect_agreement_at_any_level(
                {from, {33, 21, 3}, along(2, 3), list{-90, pitch, 1}, "cba"});
    });
}

TEST(Fused, PlanesOfEveryRule) {
    for_fused(&detail::pass::planes, [](dtype from, auto along) {
        for (const index_t pixels : {32, 45, 70, 97, 4110})
            for (const list& steps :
                 {list{2, 1}, list{3, -1}, list{-4, 1}, list{5, 2}, list{-1, 0}})
                expect_agreement_at_any_level({from, {pixels, 2}, along(1, 2), steps, "ba"});
        for (const index_t planes : {1, 3, 4})
            expect_agreement_at_any_level(
                {from, {131, planes}, along(1, planes), list{-4, -1}, "ba"});
        // Rows of a crop, with the same pairs and with their own.
        for (const index_t axis : {1, 3})
            expect_agreement_at_any_level({from,
                                           {2, 5, 75, 3},
                                           along(axis, axis == 1 ? 5 : 3),
                                           list{1300, 250, 3, -1},
                                           "adbc"});
        expect_agreement_at_any_level({from, {3, 40, 4}, along(0, 3), {}, "acb"});
        // Chroma, repeated both ways.
        for (const index_t times : {2, 3, 4, 8})
            expect_agreement_at_any_level(
                {from, {2, 3, 2, 37, times}, along(0, 2), list{1, 80, 0, 2, 0}});
    });
}

TEST(Fused, PixelsOfEveryRule) {
    for_fused(&detail::pass::pixels, [](dtype from, auto along) {
        for (const index_t planes : {2, 3, 4, 5, 8, 16, 21})
            for (const char* const format : {"acb", "aBc4b", "aBc16b"})
                expect_agreement_at_any_level(
                    {from, {2, planes, 49}, along(1, planes), {}, format});
        expect_agreement_at_any_level({from, {3, 4110}, along(0, 3), {}, "ba"});
    });
}

// Small whole numbers seldom lie near a tie of these scales, and the hard values have to be
// divided.
TEST(Fused, BlocksOfQuantizedBytes) {
    std::minstd_rand random(5);
    const bytes hard = hard_values(f32);
    for (const dtype to : {i8, u8})
        for (const auto& [planes, zero_points] : {std::pair<index_t, index_t>{3, 5},
                                                  {4, 5},
                                                  {12, 1},
                                                  {16, 5},
                                                  {16, 1},
                                                  {40, 5},
                                                  {41, 1}})
            for (const index_t pixels : {32, 49, 203, 208}) {
                convert rule{quantize, to, {}, {}, 1};
                for (index_t c = 0; c < planes; ++c) {
                    rule.a.emplace_back(0.37 + 0.13 * static_cast<double>(c));
                    rule.b.emplace_back(static_cast<double>(3 + c % zero_points));
                }
                const recipe call{f32, {2, planes, pixels}, {rule}, {}, "aBc16b"};
                expect_agreement_at_any_level(call);
                bytes src = easy_values(f32, call.src_bytes(), random);
                std::memcpy(src.data(), hard.data(), std::min(src.size(), hard.size()));
                expect_agreement(call, src, plain_engines());
            }
}

TEST(Layouts, ReversedAndNarrowed) {
    for (const list& steps : {list{-1, 70, 700}, list{1, -70, -700}, list{700, -70, -1}})
        for (const index_t axis : {0, 2}) {
            const list extents = steps[2] == -1 ? list{5, 9, 70} : list{70, 9, 5};
            expect_agreement_at_any_level(
                {f64,
                 extents,
                 {easy(quantize, f64, i8, axis, extents[detail::as_size(axis)])},
                 steps});
        }
}

TEST(Repeats, AreConvertedOnceAndCopied) {
    for (const index_t times : {2, 7, 131, 256})
        for (const list& steps : {list{0, 1, 700}, list{1, 0, 7}, list{700, 1, 0}}) {
            list extents{5, 9, 70};
            extents[detail::as_size(std::ranges::find(steps, 0) - steps.begin())] = times;
            expect_agreement_at_any_level(
                {f64, extents, {easy(affine, f64, f64), easy(cast, f64, i16)}, steps});
        }
}

TEST(Pads, ConstantsTakeLaterConversions) {
    const pad_around border{{0, 40, 3}, 114};
    const list extents{3, 20, 70};
    expect_agreement_at_any_level(
        {u8, extents, {border, easy(dequantize, u8, f32, 0, 3), easy(cast, f32, f16)}, "bca"});
    expect_agreement_at_any_level({u8, extents, {border, easy(affine, u8, u8, 0, 3)}, {}, "bca"});
    expect_agreement_at_any_level({f64, extents, {border, easy(accumulate, f64, f64)}});
    // The constant is narrower than anything that the movers take.
    expect_agreement_at_any_level(
        {f32, extents, {easy(cast, f32, u8), border, easy(dequantize, u8, f32, 2, 76)}});
}

TEST(InPlace, ConvertsEachElementOnce) {
    std::minstd_rand random(6);
    for (const index_t n : {1, 31, 33, 100, 5000}) {
        for (const list& steps : {list{n, 1}, list{2 * n + 1, 2}, list{-1, 3}}) {
            for (const convert& rule : {easy(affine, f32, f32, 1, n), easy(cast, f32, i32),
                                        easy(accumulate, f32, f32), easy(quantize, f32, u32)}) {
                const recipe call{f32, {3, n}, {rule}, steps, steps};
                const bytes src = easy_values(f32, call.src_bytes(), random);
                bytes expected = src;
                run_recipe(call, {}, src.data(), expected.data());
                for (const instruction_set& code : instruction_sets()) {
                    bytes both = src;
                    run_recipe(call, {&code, residence::memory, 2}, both.data(), both.data());
                    ASSERT_EQ(difference(call.to(), both, expected), "") << call.text();
                }
            }
        }
    }
}

class random_recipe {
public:
    explicit random_recipe(unsigned seed) : random_(seed * 7919 + 1) {}

    recipe draw() {
        recipe call{one_in(8) ? pick({c64, c128}) : real_type(), {}, {}};
        index_t room = one_in(10) ? 60000 : 4000;
        for (index_t rank = 1 + below(4); rank > 0; --rank) {
            const index_t extent = one_in(2) ? pick<index_t>({1, 2, 3, 4, 16, 32, 64})
                                             : 1 + below(rank == 1 ? room : 70);
            call.extents.insert(call.extents.begin() + below(std::ssize(call.extents) + 1),
                                std::min(extent, room));
            room /= std::min(extent, room);
        }
        call.src = draw_layout(call.extents, true);
        if (one_in(8)) {
            list amounts(call.extents.size());
            amounts[detail::as_size(below(std::ssize(amounts)))] = 1 + below(3);
            call.steps.emplace_back(pad_around{amounts, 7});
        }
        for (index_t count = 1 + below(3); count > 0; --count) add_conversion(call, count == 1);
        call.dst = draw_layout(call.result_extents(), false);
        return call;
    }

    index_t below(index_t bound) { return static_cast<index_t>(random_() >> 4) % bound; }

private:
    bool one_in(index_t count) { return below(count) == 0; }
    template <class T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(std::ssize(choices))];
    }
    dtype real_type() { return one_in(3) ? f32 : real_types[below(std::ssize(real_types))]; }

    void add_conversion(recipe& call, bool last) {
        const dtype from = call.to();
        formula kind = pick({cast, affine, quantize, last ? accumulate : cast});
        dtype to = from;
        if (detail::is_complex(from)) {
            if (kind == quantize) kind = conjugate;
            if (kind == cast) to = from == c64 ? c128 : c64;
        } else if (kind == cast || kind == quantize) {
            while (to == from) to = real_type();
            if (kind == quantize && !detail::is_integer(to))
                kind = detail::is_integer(from) ? dequantize : cast;
        }
        const list extents = call.result_extents();
        const index_t axis = below(std::ssize(extents));
        const bool per_axis = kind != cast && kind != conjugate && kind != accumulate && !one_in(3);
        call.steps.emplace_back(easy_conversion(kind, from, to, random_, axis,
                                                per_axis ? extents[detail::as_size(axis)] : 1));
    }

    layout draw_layout(const list& extents, bool may_broadcast) {
        std::string order = std::string("abcd").substr(0, extents.size());
        if (one_in(2))
            for (std::size_t i = 1; i < order.size(); ++i)
                std::swap(order[i], order[detail::as_size(below(detail::as_index(i) + 1))]);
        if (one_in(3)) return order;
        if (one_in(6)) {
            char& blocked_axis = order[detail::as_size(below(std::ssize(order)))];
            const std::string block = pick({"4", "16"}) + std::string(1, blocked_axis);
            blocked_axis = static_cast<char>(blocked_axis - 'a' + 'A');
            return order + block;
        }
        list steps(extents.size());
        index_t span = one_in(8) ? 2 : 1;
        for (std::size_t i = order.size(); i-- > 0;) {
            const auto axis = static_cast<std::size_t>(order[i] - 'a');
            if (may_broadcast && one_in(10)) continue;
            steps[axis] = one_in(6) ? -span : span;
            span = span * extents[axis] + (one_in(4) ? below(20) : 0);
        }
        return steps;
    }

    std::minstd_rand random_;
};

TEST(RandomRecipes, AgreeWithTheReference) {
    for (unsigned seed = 0; seed < random_recipes && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        random_recipe source(seed);
        const recipe call = source.draw();
        detail::forced_tuning = &detail::tunings[seed % std::size(detail::tunings)];
        expect_agreement_at_any_level(call, detail::as_size(source.below(2) * source.below(17)));
    }
    detail::forced_tuning = nullptr;
}

}  // namespace
}  // namespace opslib::test
