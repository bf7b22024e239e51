// Concat, split and fill, and what every call that is not linear promises about overlap and memory.
#include <array>
#include <complex>
#include <cstdlib>
#include <list>
#include <numeric>
#include <random>

#include <opslib/accumulate.hpp>
#include <opslib/affine.hpp>
#include <opslib/concat.hpp>
#include <opslib/fill.hpp>
#include <opslib/gather.hpp>
#include <opslib/pad.hpp>
#include <opslib/reshape.hpp>
#include <opslib/scatter.hpp>
#include <opslib/split.hpp>

#include "api/allocations.hpp"
#include "api/checks.hpp"
#include "threads/spawning_executor.hpp"

namespace opslib::test {
namespace {

using detail::as_index;
using detail::as_size;

using source = view<const index_t>;
using window = view<index_t, strided>;

constexpr shape joined(index_t axis, const shape& first, const shape& second) {
    const std::array in{first, second};
    shape out;
    infer_shapes(concat_op(axis), in, {&out, 1}).check();
    return out;
}
static_assert(joined(-1, {2, 3}, {unknown, 4}) == shape{2, 7});
static_assert(joined(0, {unknown, unknown}, {5, 4}) == shape{unknown, 4});

TEST(Concat, JoinsRangesBracesAndTuples) {
    const numbers a = counting(6);
    const numbers b{6, 7};
    const numbers expected{0, 1, 2, 6, 3, 4, 5, 7};
    const std::list<source> both{{a, {2, 3}}, {b, {2, 1}}};
    numbers out(8, preset);
    const view dst(out, {2, 4});
    EXPECT_TRUE(succeeds(concat(reference, both, dst, 1)));
    EXPECT_EQ(std::exchange(out[3], preset), 6);
    EXPECT_TRUE(succeeds(concat(cpu, {both.front(), both.back()}, dst, -1)));
    EXPECT_EQ(out, expected);

    const view<const index_t, col_major> columns(a, {2, 3});
    EXPECT_TRUE(succeeds(run(cpu, concat_op(1), std::tie(both.back(), columns), dst)));
    EXPECT_EQ(out, (numbers{6, 0, 2, 4, 7, 1, 3, 5}));
}

TEST(Concat, SkipsAnEmptyInput) {
    const numbers a = counting(6);
    numbers out(6, preset);
    EXPECT_TRUE(
        succeeds(concat(cpu, {source(a, {2, 3}), source(nullptr, {2, 0})}, view(out, {2, 3}), 1)));
    EXPECT_EQ(out, a);
}

TEST(Concat, ClearsThePaddingOfBlocksEvenAfterAnEmptyInput) {
    const numbers a{1, 2, 3, 4};
    const std::array parts{source(nullptr, {1, 0, 2}), source(a, {1, 2, 2}), source(a, {1, 1, 2})};
    const numbers expected{1, 3, 1, 0, 2, 4, 2, 0};
    numbers by_reference(8, preset);
    numbers by_cpu = by_reference;
    using blocks = view<index_t, format<"aBc4b">>;
    EXPECT_TRUE(succeeds(concat(reference, parts, blocks(by_reference, {1, 3, 2}), 1)));
    EXPECT_TRUE(succeeds(concat(cpu, parts, blocks(by_cpu, {1, 3, 2}), 1)));
    EXPECT_EQ(by_reference, expected);
    EXPECT_EQ(by_cpu, expected);
}

TEST(Concat, AppliesAnOpToEachSource) {
    const numbers a = counting(4);
    numbers out(8, preset);
    const source square(a, {2, 2});
    EXPECT_TRUE(succeeds(concat(cpu, {square, square}, view(out, {2, 4}), 1,
                                permute_op({1, 0}) | affine_op(10, 1))));
    EXPECT_EQ(out, (numbers{1, 21, 1, 21, 11, 31, 11, 31}));
}

TEST(Concat, RefusesInputsThatDisagree) {
    const numbers a = counting(6);
    numbers out(12, preset);
    const auto with = [&](const source& second, const shape& result, index_t axis) {
        return concat(cpu, {source(a, {2, 3}), second}, view(out, result), axis);
    };
    EXPECT_TRUE(refused(with({a, {3, 2}}, {2, 5}, 1), errc::shape_mismatch,
                        "concat: axis 0 of input 1 has extent 3, but in those before it 2"));
    EXPECT_TRUE(refused(with({a, {6}}, {2, 6}, 1), errc::shape_mismatch,
                        "concat: input 1 has 1 axes, but those before it have 2"));
    EXPECT_TRUE(refused(with({a, {2, 3}}, {2, 6}, 2), errc::invalid_argument,
                        "concat: axis 2 is out of range for rank 2"));
    EXPECT_TRUE(refused(with({a, {2, 3}}, {2, 5}, 1), errc::shape_mismatch,
                        "concat: axis 1 of the result has extent 6, but the destination's has 5"));
    EXPECT_TRUE(refused(with({nullptr, {2, 3}}, {2, 6}, 1), errc::invalid_argument,
                        "concat: the source is a null pointer, with 6 elements to move"));
    EXPECT_EQ(with({a, {2, 4}}, {2, 7}, 1).code(), errc::buffer_too_small);
    EXPECT_TRUE(refused(concat(cpu, std::vector<source>(), view(out, {0}), 0),
                        errc::invalid_argument, "concat: there are no inputs"));
    EXPECT_EQ(out, numbers(12, preset));
}

TEST(Concat, ReadsEverySourceBeforeItWrites) {
    numbers all = counting(6);
    const std::array swapped{view(&all[4], {2}), view(all.data(), {4})};
    EXPECT_TRUE(succeeds(concat(cpu, swapped, view(all, {6}), 0)));
    EXPECT_EQ(all, (numbers{4, 5, 0, 1, 2, 3}));
}

TEST(Split, InfersGivenAndEqualParts) {
    const shape in{unknown, 7};
    std::array<shape, 3> out;
    EXPECT_TRUE(succeeds(infer_shapes(split_op(1), {&in, 1}, out)));
    EXPECT_EQ(out, (std::array<shape, 3>{{{unknown, 3}, {unknown, 3}, {unknown, 1}}}));
    EXPECT_TRUE(succeeds(infer_shapes(split_op(0, {4, 0, 1}), {&in, 1}, out)));
    EXPECT_EQ(out, (std::array<shape, 3>{{{4, 7}, {0, 7}, {1, 7}}}));
    EXPECT_TRUE(refused(infer_shapes(split_op(1, {4, 0, 1}), {&in, 1}, out), errc::shape_mismatch,
                        "split: axis 1 has extent 7, but the sizes add up to 5"));
    EXPECT_TRUE(refused(infer_shapes(split_op(1, {8, -1, 0}), {&in, 1}, out),
                        errc::invalid_argument, "split: size 1 is negative: -1"));
    EXPECT_TRUE(refused(infer_shapes(split_op(1, {7}), {&in, 1}, out), errc::invalid_argument,
                        "split: there are 1 sizes, but 3 outputs"));

    const shape wide{100};
    std::vector<shape> many(50);
    EXPECT_TRUE(succeeds(infer_shapes(split_op(0, std::vector<int>(50, 2)), {&wide, 1}, many)));
    EXPECT_EQ(many, std::vector<shape>(50, {2}));
}

TEST(Split, CutsAfterItsOp) {
    const numbers all = counting(6);
    numbers left(2, preset);
    numbers right(4, preset);
    const view first(left, {2, 1});
    const view second(right, {2, 2});
    EXPECT_TRUE(
        succeeds(run(cpu, split_op(1, {1, 2}), view(all, {2, 3}), std::tie(first, second))));
    EXPECT_EQ(left, (numbers{0, 3}));
    EXPECT_EQ(right, (numbers{1, 2, 4, 5}));
    EXPECT_TRUE(succeeds(split(cpu, view(all, {6}), {first, second}, -1,
                               reshape_op({2, 3}) | affine_op::along(1, {1, 10, 100}))));
    EXPECT_EQ(left, (numbers{0, 3}));
    EXPECT_EQ(right, (numbers{10, 200, 40, 500}));
}

TEST(Split, RefusesWrongOrOverlappingDestinations) {
    const numbers all = counting(6);
    numbers out(6, preset);
    const auto into = [&](const window& first, const window& second) {
        return split(cpu, view(all, {6}), {first, second}, 0);
    };
    EXPECT_TRUE(refused(into({out, {3}, {1}}, {&out[3], {2}, {1}}), errc::shape_mismatch,
                        "split: axis 0 has extent 6, but the destinations' add up to 5"));
    EXPECT_TRUE(refused(into({out, {3}, {1}}, {&out[2], {3}, {1}}), errc::aliased_destination,
                        "split: destinations 0 and 1 may overlap"));
    EXPECT_EQ(out, numbers(6, preset));
    EXPECT_TRUE(succeeds(into({out, {3}, {2}}, {&out[1], {3}, {2}})));
    EXPECT_EQ(out, (numbers{0, 3, 1, 4, 2, 5}));
}

TEST(Split, FindsAnOverlapInAnyOrderOfAddresses) {
    const numbers all = counting(6);
    numbers out(8, preset);
    const view<index_t> nothing(nullptr, {0});
    for (int choice = 0; choice < 7 * 7 * 7; ++choice) {
        const int a = choice % 7, b = choice / 7 % 7, c = choice / 49;
        const auto pair_at = [&](int start) { return view(out.data() + start, {2}); };
        const bool apart = std::abs(a - b) > 1 && std::abs(a - c) > 1 && std::abs(b - c) > 1;
        EXPECT_EQ(
            split(cpu, view(all, {6}), {nothing, pair_at(a), pair_at(b), pair_at(c)}, 0).code(),
            apart ? errc::ok : errc::aliased_destination)
            << a << ' ' << b << ' ' << c;
    }
}

TEST(Split, ReadsTheSourceBeforeItWrites) {
    numbers all = counting(6);
    EXPECT_TRUE(
        succeeds(split(cpu, view(all, {6}), {view(&all[4], {2}), view(all.data(), {4})}, 0)));
    EXPECT_EQ(all, (numbers{2, 3, 4, 5, 0, 1}));
}

// Cuts `rows` rows of bytes into parts of the given widths, and joins them again.
template <class Backend>
void check_round_trip(const Backend& backend, index_t rows, const numbers& widths, index_t shift) {
    const index_t pitch = std::accumulate(widths.begin(), widths.end(), index_t{0});
    std::vector<std::uint8_t> whole(as_size(rows * pitch));
    std::mt19937_64 dice(as_size(pitch));
    for (std::size_t i = 0; i + 8 <= whole.size(); i += 8) {
        const std::uint64_t bits = dice();
        std::memcpy(&whole[i], &bits, 8);
    }
    // The parts lie in one buffer, each after `shift` bytes that must stay as they are.
    std::vector<std::uint8_t> buffer(whole.size() + (widths.size() + 1) * as_size(shift), 0xEE);
    std::vector<std::uint8_t> expected = buffer;
    std::vector<view<std::uint8_t>> parts;
    for (index_t column = 0, at = shift; const index_t width : widths) {
        parts.emplace_back(buffer.data() + at, shape{rows, width});
        for (index_t row = 0; row < rows; ++row, at += width)
            std::memcpy(expected.data() + at, whole.data() + row * pitch + column, as_size(width));
        column += width;
        at += shift;
    }
    ASSERT_TRUE(succeeds(split(backend, view(whole, {rows, pitch}), parts, 1)));
    ASSERT_TRUE(buffer == expected);

    std::vector<std::uint8_t> again(whole.size() + as_size(2 * shift), 0xEE);
    expected = again;
    std::memcpy(&expected[as_size(shift)], whole.data(), whole.size());
    ASSERT_TRUE(succeeds(concat(backend, parts, view(&again[as_size(shift)], {rows, pitch}), 1)));
    ASSERT_TRUE(again == expected);
}

TEST(ConcatAndSplit, AreInversesForAnyWidths) {
    std::mt19937_64 dice(6);
    for (int round = 0; round < 60; ++round) {
        numbers widths(round % 20 == 0 ? 150 : 1 + dice() % 6);
        for (index_t& width : widths) width = as_index(dice() % (std::size_t{2} << dice() % 14));
        widths[0] += 1;
        SCOPED_TRACE(testing::PrintToString(widths));
        check_round_trip(cpu, 1 + as_index(dice() % 40), widths, as_index(dice() % 70));
    }
}

TEST(ConcatAndSplit, AreInversesBeyondTheCachesAndOnThreads) {
    spawning_executor threads{3};
    check_round_trip(cpu, 16'001, {256, 3, 267, 64}, 7);
    check_round_trip(cpu.on(threads), 9'001, {1000, 1, 40}, 16);
    EXPECT_EQ(threads.tasks_run, 6);
}

TEST(ConcatAndSplit, PlansTakeAPointerPerTensorAndAllocateNothing) {
    const std::array parts{view<index_t>(nullptr, {2, 1}), view<index_t>(nullptr, {2, 2})};
    const view<index_t> whole(nullptr, {2, 3});
    const auto cut = make_split_plan(cpu, whole, parts, 1).value();
    const auto join = make_concat_plan(cpu, parts, whole, 1, affine_op(2)).value();
    EXPECT_EQ(cut.kernel_name(), "weave");
    numbers all = counting(6);
    numbers left(2);
    numbers right(4);
    const std::vector<index_t*> pointers{left.data(), right.data()};
    {
        const allocation_watch watch;
        EXPECT_TRUE(cut.run(all.data(), pointers));
        EXPECT_TRUE(join.run({left.data(), right.data()}, all.data()));
        EXPECT_EQ(watch.count, 0);
    }
    EXPECT_EQ(all, (numbers{0, 2, 4, 6, 8, 10}));
    EXPECT_TRUE(refused(join.run({left.data()}, all.data()), errc::invalid_argument,
                        "concat: the plan is for 2 sources, but was given 1"));
}

TEST(ConcatAndSplit, PlansAreMadeFromBracesToo) {
    numbers all = counting(3);
    numbers left(1);
    numbers right(2);
    const view whole(all, {3}), one(left, {1}), two(right, {2});
    const auto cut = make_split_plan(reference, whole, {one, two}, 0).value();
    const auto join = make_concat_plan(reference, {two, one}, whole, 0, affine_op(2)).value();
    EXPECT_TRUE(cut.run(all.data(), {left.data(), right.data()}));
    EXPECT_TRUE(join.run({right.data(), left.data()}, all.data()));
    EXPECT_EQ(all, (numbers{2, 4, 0}));
}

TEST(Fill, WritesTheElementsAndThePaddingOnly) {
    numbers out(8, preset);
    EXPECT_TRUE(succeeds(fill(cpu, window(&out[6], {2, 2}, {-4, 1}), 5)));
    EXPECT_EQ(out, (numbers{preset, preset, 5, 5, preset, preset, 5, 5}));
    const view<index_t, format<"Ab4a">> blocks(out, {3, 2});
    EXPECT_TRUE(succeeds(fill(reference, blocks, 9)));
    EXPECT_EQ(out, (numbers{9, 9, 9, 0, 9, 9, 9, 0}));
    out.assign(8, preset);
    EXPECT_TRUE(succeeds(make_fill_plan(cpu, blocks, INT64_MAX)->run(out.data())));
    EXPECT_EQ(out,
              (numbers{INT64_MAX, INT64_MAX, INT64_MAX, 0, INT64_MAX, INT64_MAX, INT64_MAX, 0}));
    EXPECT_TRUE(succeeds(fill(cpu, view(out, {}), 1)));
    EXPECT_EQ(out[0], 1);
    EXPECT_TRUE(succeeds(fill(cpu, view<index_t>(nullptr, {3, 0}), 1)));
}

TEST(Fill, RoundsANumberAndCopiesAnythingElse) {
    std::array<std::uint8_t, 3> bytes{};
    EXPECT_TRUE(succeeds(fill(cpu, view(bytes, {3}), 300)));
    EXPECT_EQ(bytes[2], 255);
    EXPECT_TRUE(refused(fill(cpu, view(bytes, {3}), std::complex<float>(0, 1)),
                        errc::invalid_argument,
                        "fill: the constant is complex, but the elements are real"));

    using record = std::array<std::uint8_t, 101>;
    record value{};
    std::iota(value.begin(), value.end(), std::uint8_t{1});
    std::vector<record> records(7);
    EXPECT_TRUE(succeeds(fill(reference, view(records, {7}), value)));
    EXPECT_EQ(records, std::vector<record>(7, value));
}

// Borders of every kind and width beside rows of every length, in planes, up to streaming sizes.
TEST(Pad, WovenBordersMatchTheReference) {
    std::mt19937_64 dice(7);
    const auto up_to = [&](index_t most) { return as_index(dice() % as_size(most + 1)); };
    for (int round = 0; round < 40; ++round) {
        const shape in{1 + up_to(2), 1 + up_to(4), 1 + up_to(100), 1 + up_to(2)};
        const index_t widest = round % 8 < 4 ? 4 : 40;
        const pad_op border({0, up_to(2), up_to(widest), 0}, {0, up_to(2), up_to(widest), 0},
                            static_cast<pad_mode>(round % 4));
        applied(border, in, *infer_shape(border, in));
    }
    // The rows are put together in a buffer and streamed, where the tuning does that.
    const shape large{3, 700, 530};
    ASSERT_EQ(detail::residence_of(large.count() * 8), detail::residence::memory);
    detail::forced_tuning = &detail::zen_tuning;
    for (const pad_mode mode : {pad_mode::constant, pad_mode::reflect}) {
        const pad_op border({0, 1, 3}, {0, 2, 2}, mode);
        const shape out = *infer_shape(border, large);
        EXPECT_EQ(make_plan(cpu, border, source(nullptr, large), view<index_t>(nullptr, out))
                      ->kernel_name(),
                  "weave");
        applied(border, large, out);
    }
    detail::forced_tuning = nullptr;
}

TEST(Pad, StreamsLargeImages) {
    constexpr index_t planes = 40, height = 700, width = 333;
    std::vector<std::uint8_t> src(planes * height * width);
    for (std::size_t i = 0; i < src.size(); i += 7) src[i] = static_cast<std::uint8_t>(i % 251);
    std::vector<std::uint8_t> dst(planes * (height + 1) * (width + 7) + 2, 0xEE);
    std::vector<std::uint8_t> expected = dst;
    std::uint8_t* next = &expected[1];
    for (index_t row = 0; row < planes * (height + 1); ++row, next += width + 7) {
        const index_t y = std::max<index_t>(row % (height + 1) - 1, 0);
        const std::uint8_t* const from = &src[as_size((row / (height + 1) * height + y) * width)];
        std::memset(next, from[0], 2);
        std::memcpy(next + 2, from, width);
        std::memset(next + 2 + width, from[width - 1], 5);
    }
    EXPECT_TRUE(succeeds(run(cpu, pad_op({0, 1, 2}, {0, 0, 5}, pad_mode::edge),
                             view(src, {planes, height, width}),
                             view(&dst[1], {planes, height + 1, width + 7}))));
    EXPECT_TRUE(dst == expected);
}

TEST(Pipelines, ActAsIfTheSourceWereCopiedFirst) {
    numbers all = counting(9);
    const view square(all, {3, 3});
    EXPECT_TRUE(succeeds(run(cpu, permute_op({1, 0}) | accumulate_op(-1, 2), square, square)));
    EXPECT_EQ(all, (numbers{0, -1, -2, 5, 4, 3, 10, 9, 8}));
    EXPECT_TRUE(succeeds(run(cpu, slice_op({range{1, 5}}) | pad_op({3}, {2}, pad_mode::reflect),
                             view(all, {9}), view(all, {9}))));
    EXPECT_EQ(all, (numbers{4, 5, -2, -1, -2, 5, 4, 5, -2}));
}

TEST(Pipelines, NeedNoScratchBetweenWindowsOfOneArray) {
    numbers all = counting(6);
    const view table(all, {3, 2});
    const auto plan =
        make_plan(cpu, slice_op({opslib::all, 0}) | affine_op(10) | into_op({opslib::all, 1}),
                  table, table)
            .value();
    const allocation_watch watch(0);
    const status outcome = plan.run(all.data(), all.data());
    EXPECT_TRUE(outcome && all[1] == 0 && all[3] == 20 && all[5] == 40);
}

TEST(Pipelines, GoElementByElementWhenNestsWouldBeTooMany) {
    const permute_op transpose({1, 0});
    const auto tangle = pad_op::constant({1, 0}, {0, 2}, 5) | transpose | reshape_op({301, 303}) |
                        transpose | pad_op({2, 3}, {1, 0}, pad_mode::reflect) |
                        affine_op::along(0, counting(306)) | pad_op::constant({0, 1}, {0, 0}, 9);
    const shape in{302, 299};
    const shape out{306, 305};
    const auto plan = make_plan(cpu, tangle, source(nullptr, in), view<index_t>(nullptr, out),
                                {.kernel = "indexed"});
    const numbers expected = applied(tangle, in, out);
    numbers got(expected.size(), preset);
    EXPECT_TRUE(succeeds(plan->run(counting(in.count()).data(), got.data())));
    EXPECT_EQ(got, expected);
}

TEST(Pipelines, StageInUnderOneMiBAndAllocateNothingToRun) {
    const permute_op transpose({1, 0});
    const auto plan_for = [&](index_t rows, index_t columns) {
        return *make_plan(cpu, transpose | reshape_op({rows, columns}) | transpose,
                          source(nullptr, {rows, columns}),
                          view<index_t>(nullptr, {columns, rows}));
    };
    {
        const allocation_watch watch;
        const auto large = plan_for(2003, 1500);
        EXPECT_EQ(large.kernel_name(), "stages");
        EXPECT_LT(watch.live_bytes, 1 << 20);
    }
    const auto plan = plan_for(211, 150);
    ASSERT_EQ(plan.kernel_name(), "stages");
    const numbers src = counting(index_t{211} * 150);
    numbers dst(src.size());
    const allocation_watch watch(0);
    EXPECT_TRUE(plan.run(src.data(), dst.data()) && watch.count == 0 && dst[1] == 150 * 150);
}

TEST(Pipelines, ADirectCallTakesStagesOnlyIfOneRunRepaysThem) {
    const auto has_buffer_to_run = [](const auto& chain, const shape& in) {
        const shape out = *infer_shape(chain, in);
        std::vector<float> src(detail::as_size(in.count())), dst(detail::as_size(out.count()));
        EXPECT_EQ(make_plan(cpu, chain, view(src, in), view(dst, out))->kernel_name(), "stages");
        const allocation_watch watch;
        EXPECT_TRUE(run(cpu, chain, view(src, in), view(dst, out)));
        return watch.bytes >= src.size() * sizeof(float);
    };
    const permute_op transpose({1, 0});
    for (const detail::tuning& tuned : detail::tunings) {
        detail::forced_tuning = &tuned;
        EXPECT_TRUE(has_buffer_to_run(transpose | reshape_op({211, 150}) | transpose, {211, 150}));
        EXPECT_FALSE(has_buffer_to_run(affine_op(2) | roll_op({1}, {1}), {4000, 4}));
    }
    detail::forced_tuning = nullptr;
}

TEST(Pipelines, PlansShareTheirOpsScales) {
    constexpr index_t scales = 20'000;
    const auto quantize =
        reshape_op({-1, 32}) | quantize_op<std::int8_t>::along(0, std::vector<float>(scales, 0.5F));
    const allocation_watch watch;
    const auto plan = make_plan(cpu, quantize, view<float>(nullptr, {scales * 32}),
                                view<std::int8_t>(nullptr, {scales, 32}));
    EXPECT_TRUE(plan && watch.bytes < 12 * scales) << watch.bytes;
}

// Fails each allocation of a call in turn. It must write nothing, or else everything.
template <class Call>
void check_every_failed_allocation(const numbers& before, const numbers& after, Call call) {
    std::size_t refusals = 0;
    for (std::size_t allowed = 0;; ++allowed) {
        numbers all = before;
        status outcome;
        bool had_enough = false;
        {
            const allocation_watch watch(allowed);
            outcome = call(all.data());
            had_enough = watch.count <= allowed;
        }
        ASSERT_EQ(all, outcome ? after : before) << allowed;
        ASSERT_TRUE(outcome || outcome.code() == errc::out_of_memory) << outcome.message();
        refusals += !outcome;
        if (had_enough) break;
    }
    EXPECT_GT(refusals, 0);
}

TEST(Pipelines, ReportAFailedAllocationBeforeAnyWrite) {
    check_every_failed_allocation(counting(6), {7, 0, 3, 8, 15, 42}, [](index_t* all) {
        return run(cpu, pad_op::constant({1}, {1}, 7) | affine_op::along(0, {1, 2, 3, 4, 5, 6}),
                   view(all, {4}), view(all, {6}));
    });
    check_every_failed_allocation(counting(6), {4, 0, 1, 5, 2, 3}, [](index_t* all) {
        return concat(cpu, {view(all + 4, {2, 1}), view(all, {2, 2})}, view(all, {2, 3}), 1);
    });
    check_every_failed_allocation(counting(6), {1, 2, 4, 5, 0, 3}, [](index_t* all) {
        return split(cpu, view(all, {2, 3}), {view(all + 4, {2, 1}), view(all, {2, 2})}, 1);
    });
    check_every_failed_allocation(
        counting(12), {0, 1, 2, 3, 4, 5, 0, 6, 2, 8, 4, 10}, [](index_t* all) {
            const auto plan = make_plan(cpu, affine_op(2) | permute_op({1, 0}), view(all, {2, 3}),
                                        view(all + 6, {3, 2}), {"stages"});
            return plan ? plan->run(all, all + 6) : plan.error();
        });
    check_every_failed_allocation({2, 0, 1}, {1, 2, 0}, [](index_t* all) {
        return gather(cpu, view(all, {3}), view(all, {3}), view(all, {3}), 0);
    });
    check_every_failed_allocation({2, 0, 1}, {2, 4, 0}, [](index_t* all) {
        return gather(cpu, view(all, {3}), view(all, {3}), view(all, {3}), 0, affine_op(2));
    });
    check_every_failed_allocation({2, 0, 1}, {0, 3, 2}, [](index_t* all) {
        return scatter(cpu, view(all, {3}), view(all, {3}), view(all, {3}), 0,
                       affine_op::along(0, {1, 2, 3}));
    });
    check_every_failed_allocation({1, 0, 7, 8}, {1, 0, 8, 8}, [](index_t* all) {
        return scatter_nd(cpu, view(all + 3, {}), view(all, {2}), view(all, {2, 2}));
    });
    check_every_failed_allocation(counting(2), {3, 3},
                                  [](index_t* all) { return fill(cpu, view(all, {2}), 3); });
}

}  // namespace
}  // namespace opslib::test
