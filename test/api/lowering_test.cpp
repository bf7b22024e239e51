// Each pass between a call and its tasks, alone. planner_test.cpp has those of linear ops.
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include <opslib/call/picks.hpp>
#include <opslib/core/packing.hpp>
#include <opslib/lower/abutting.hpp>
#include <opslib/lower/odometer.hpp>
#include <opslib/lower/picks.hpp>
#include <opslib/lower/steps.hpp>
#include <opslib/lower/tasks.hpp>
#include <opslib/ops/affine_op.hpp>
#include <opslib/ops/cast_op.hpp>
#include <opslib/ops/concat_op.hpp>
#include <opslib/ops/copy_op.hpp>
#include <opslib/ops/pad_op.hpp>
#include <opslib/ops/permute_op.hpp>
#include <opslib/ops/reshape_op.hpp>
#include <opslib/schedule/apart.hpp>

#include "api/loops.hpp"

namespace opslib::detail {
namespace {

template <class Layout = row_major, class Op>
pipeline pipeline_of(const Op& operation, const shape& in) {
    pipeline made;
    describe_pipeline(name_of<Op>, refer_to(operation), view<float>(nullptr, in),
                      view<output_t<Op, float>, Layout>(nullptr, *infer_shape(operation, in)), made)
        .check();
    return made;
}

const permute_op transpose({1, 0});

std::size_t needed_terms(const index_map& map, term_kind kind) {
    std::size_t count = 0;
    for (std::size_t t = 0; t < map.terms.size(); ++t)
        count += map.needs(t) && map.terms[t].kind == kind;
    return count;
}

TEST(IndexMap, NeedsNoQuotientForAReshapeOfContiguousAxes) {
    const index_map map(pipeline_of(reshape_op({6, 4}), {2, 3, 4}));
    EXPECT_EQ(needed_terms(map, term_kind::quotient), 0U);
    const form& src = map.column(map.terms.size());
    EXPECT_TRUE(src.constant() == 0 && src.factor(0) == 16 && src.factor(1) == 4);
}

TEST(IndexMap, KeepsTheQuotientOfATransposedReshape) {
    const index_map map(pipeline_of(transpose | reshape_op({15}), {3, 5}));
    ASSERT_EQ(needed_terms(map, term_kind::quotient), 1U);
    EXPECT_EQ(map.terms[0].bound, 3);
    // Element i is at (i % 3, i / 3), which is 20 i - 56 (i / 3) bytes in.
    EXPECT_EQ(map.column(map.terms.size()).factor(0), 20);
    EXPECT_EQ(map.weight(0, map.terms.size()), -56);
}

TEST(IndexMap, GivesEachPadModeItsTerms) {
    const auto terms = [](pad_mode mode) {
        const index_map map(pipeline_of(pad_op({2, 0}, {1, 0}, mode), {5, 4}));
        return std::tuple(needed_terms(map, term_kind::guard),
                          needed_terms(map, term_kind::quotient),
                          needed_terms(map, term_kind::deficit));
    };
    EXPECT_EQ(terms(pad_mode::constant), std::tuple(1U, 0U, 0U));
    EXPECT_EQ(terms(pad_mode::wrap), std::tuple(0U, 1U, 0U));
    EXPECT_EQ(terms(pad_mode::edge), std::tuple(0U, 0U, 2U));
    EXPECT_EQ(terms(pad_mode::reflect), std::tuple(0U, 0U, 2U));
    // Only a pad that passes the far end is periodic.
    const index_map far(pipeline_of(pad_op({5, 0}, {0, 0}, pad_mode::reflect), {5, 4}));
    EXPECT_EQ(needed_terms(far, term_kind::quotient), 1U);
}

TEST(IndexMap, FollowsATableThroughLaterSteps) {
    const index_map map(pipeline_of(affine_op::along(0, {1, 2, 3}) | transpose, {3, 5}));
    const form& table = map.column(map.terms.size() + 2);
    EXPECT_TRUE(table.factor(0) == 0 && table.factor(1) == 1);
}

TEST(Box, NarrowsFactorsAndMergesInEveryColumn) {
    box part(index_map(pipeline_of(reshape_op({12}), {12})));
    ASSERT_EQ(part.loops.size(), 1U);
    part.loops[0].stride[0] = 1;
    part.loops[0].stride[1] = -5;
    part.narrow(0, 2, 6);
    EXPECT_TRUE(part.origin[0] == 2 && part.origin[1] == -10 && part.loops[0].extent == 6);
    part.factor(0, 3);
    ASSERT_EQ(part.loops.size(), 2U);
    EXPECT_TRUE(part.loops[1].extent == 2 && part.loops[1].stride[1] == -15);

    box unlike = part;
    ++unlike.loops[1].stride[1];
    merge_loops(unlike.loops);
    EXPECT_EQ(unlike.loops.size(), 2U);
    unlike.clear_column(1);
    merge_loops(unlike.loops);
    EXPECT_TRUE(unlike.loops.size() == 1 && unlike.loops[0].extent == 6 && unlike.origin[1] == 0);

    part.narrow(0, 1, 1);
    EXPECT_TRUE(part.loops.size() == 1 && part.loops[0].extent == 2 && part.origin[0] == 3);
}

// The cases that cost a kernel nothing must stay one nest, and none may fall back needlessly.
TEST(CutIntoNests, GivesFew) {
    const auto nests = [](const auto& operation, const shape& in) {
        int count = 0;
        const auto add = [&](const table_nest&) { return ++count > 0; };
        return cut_into_nests(pipeline_of(operation, in), add) ? count : -1;
    };
    EXPECT_EQ(nests(reshape_op({1001, 1000}), {1000, 1001}), 1);
    EXPECT_EQ(nests(transpose | reshape_op({1000, 1001}), {1000, 1001}), 1);
    EXPECT_EQ(nests(reshape_op({1001, 1000}) | transpose, {1000, 1001}), 1);
    EXPECT_EQ(nests(transpose | reshape_op({-1}) | slice_op({range{5, -5}}), {1000, 1001}), 3);
    EXPECT_EQ(nests(pad_op({0, 0}, {900, 7000}, pad_mode::wrap), {100, 1000}), 1);
    EXPECT_EQ(nests(pad_op({1, 2}, {3, 4}), {100, 1000}), 5);
    EXPECT_EQ(nests(pad_op({1, 2}, {3, 4}, pad_mode::reflect), {100, 1000}), 9);
    EXPECT_EQ(nests(transpose | reshape_op({10'000, 10'001}) | transpose, {10'000, 10'001}), -1);
}

TEST(Simplify, FlipsMergesAndFoldsOnlyAsTablesAllow) {
    table_nest work;
    work.element = 4;
    work.loops.push_back({{5, -24, -24}, {-1}});
    work.loops.push_back({{3, 8, 8}, {0}});
    work.loops.push_back({{2, 4, 4}, {0}});
    simplify(work);
    EXPECT_TRUE(work.element == 24 && work.dst_offset == -96 && work.table_offset[0] == -4);
    ASSERT_EQ(work.loops.size(), 1U);
    EXPECT_EQ(work.loops[0].table[0], 1);
}

TEST(Odometer, FollowsTablesAndSeeksBothWays) {
    const table_loop levels[] = {{{3, 1, 2}, {0, 5}}, {{2, 10, 20}, {7, 0}}};
    table_odometer at(levels, 5);
    EXPECT_TRUE(at.src == 12 && at.table[0] == 7 && at.table[1] == 10 && at.is_last(0));
    EXPECT_FALSE(at.advance());
    EXPECT_TRUE(at.advance() && at.dst == 2 && at.table[1] == 5);
    at.seek(3);
    EXPECT_TRUE(at.dst == 20 && at.table[0] == 7 && at.table[1] == 0);
}

TEST(Abutting, NeedsRowsThatMeetAndKeepInStep) {
    // Rows of `left` bytes, then rows of 5 bytes that start `offset` bytes in on both sides.
    const auto abuts = [](index_t left, const loops& rows, index_t offset, shared_side side) {
        nest first, second;
        first.element = left;
        first.loops.push_back({8, 12, 20});
        second.element = 5;
        second.src_offset = second.dst_offset = offset;
        for (const loop& level : rows) second.loops.push_back(level);
        return abut(nest_view(first), nest_view(second), side);
    };
    using enum shared_side;
    EXPECT_TRUE(abuts(12, {{8, 5, 20}}, 12, destination));
    EXPECT_FALSE(abuts(12, {{8, 5, 20}}, 13, destination));
    EXPECT_FALSE(abuts(12, {{7, 5, 20}}, 12, destination));
    EXPECT_FALSE(abuts(12, {{8, 5, 24}}, 12, destination));
    EXPECT_FALSE(abuts(12, {}, 12, destination));
    EXPECT_FALSE(abuts(7, {{8, 5, 20}}, 7, source));
    EXPECT_TRUE(abuts(7, {{8, 12, 5}}, 7, source));
}

// Between (2, 9, 5) and (2, 3, 5), along axis 1.
table_nest only_nest_of_picks(bool scatters) {
    const pick_rule rule{index_form::slices, scatters, 1};
    checked_call call(name_of_rule(rule), 2, 1);
    const any_arrangement data = view<float>(nullptr, {2, 9, 5}), indices = view<int>(nullptr, {3}),
                          selected = view<float>(nullptr, {2, 3, 5});
    const copy_op nothing;
    describe_picks({.kind = call_kind::picks,
                    .operation = refer_to(nothing),
                    .src = scatters ? &selected : &data,
                    .indices = &indices,
                    .dst = scatters ? &data : &selected,
                    .picking = rule},
                   call)
        .check();
    table_nest found;
    int tasks = 0;
    for_each_task(call.first(), &lower_picks, {1, true}, [&](const task& next) {
        ASSERT_TRUE(next.kind == action::pick && !next.picks_convert && next.bytes() == 120);
        found = *next.with_tables;
        ++tasks;
    });
    EXPECT_EQ(tasks, 1);
    return found;
}

std::vector<index_t> strides_in_table(const table_nest& work, std::size_t table) {
    std::vector<index_t> found;
    for (const table_loop& level : work.loops) found.push_back(level.table[table]);
    return found;
}

TEST(Gather, IsANestAtIndexZeroWithATableForTheIndices) {
    const table_nest work = only_nest_of_picks(false);
    EXPECT_EQ(loops_of(plain_nest(work)), (loops{{5, 4, 4}, {3, 0, 20}, {2, 180, 60}}));
    EXPECT_EQ(strides_in_table(work, index_table), (std::vector<index_t>{0, 1, 0}));
    EXPECT_EQ(strides_in_table(work, order_table), (std::vector<index_t>{0, 0, 0}));
}

TEST(Scatter, HasAnotherTableForTheOrderOfWrites) {
    const table_nest work = only_nest_of_picks(true);
    EXPECT_EQ(loops_of(plain_nest(work)), (loops{{3, 20, 0}, {5, 4, 4}, {2, 60, 180}}));
    EXPECT_EQ(strides_in_table(work, index_table), (std::vector<index_t>{1, 0, 0}));
    EXPECT_EQ(strides_in_table(work, order_table), (std::vector<index_t>{1, 0, 0}));
}

using byte_counts = std::map<action, index_t>;

byte_counts written_by(const checked_call& call, task_budget budget = {100, true}) {
    byte_counts bytes;
    for_each_task(
        call, &lower_steps, [&](const pipeline&) { return budget; },
        [&](const task& next) {
            bytes[next.kind] +=
                next.kind == action::per_element ? next.bytes() : bytes_written(next.work);
        });
    return bytes;
}

byte_counts written_by(pipeline only, task_budget budget = {100, true}) {
    checked_call call(*only.op, 1, 1);
    call.add_with_operands(only);
    return written_by(call, budget);
}

TEST(Tasks, ConvertAConstantOnceUnlessItMeetsATable) {
    using enum action;
    const pad_op border = pad_op::constant({1}, {2}, 3);
    EXPECT_EQ(written_by(pipeline_of(border, {4})), (byte_counts{{move, 16}, {constant, 12}}));
    for_each_task(pipeline_of(border | affine_op(2, 1), {0}), &lower_steps, {9, true},
                  [](const task& next) {
                      ASSERT_EQ(next.kind, constant);
                      EXPECT_EQ(load_number(dtype::f32, next.constant.data()).real, 7);
                  });
    EXPECT_EQ(written_by(pipeline_of(border | affine_op::along(0, {1, 2, 3, 4}), {1})),
              (byte_counts{{constant, 4}, {convert, 12}}));
}

TEST(Tasks, GoByElementPastTheBudget) {
    EXPECT_EQ(written_by(pipeline_of(pad_op({1}, {2}), {4}), {2, true}),
              (byte_counts{{action::per_element, 28}}));
}

TEST(Tasks, WriteThePaddingOfADestinationOnce) {
    using enum action;
    const shape in{1, 3, 2, 2};
    EXPECT_EQ(written_by(pipeline_of<nChw8c>(affine_op(2), in)), (byte_counts{{convert, 128}}));
    EXPECT_EQ(written_by(pipeline_of<nChw8c>(reshape_op(in), in)), (byte_counts{{move, 128}}));
    EXPECT_EQ(written_by(pipeline_of<nChw8c>(pad_op({0, 1, 0, 0}, {0, 0, 0, 0}), in)),
              (byte_counts{{move, 48}, {constant, 16}, {zero, 64}}));

    const view<float> part(nullptr, in);
    checked_call call(concat_name, 2, 1);
    const any_arrangement dst = view<float, nChw8c>(nullptr, {1, 6, 2, 2});
    describe_concat({.kind = call_kind::concat,
                     .operation = refer_to(affine_op(2)),
                     .dst = &dst,
                     .parts = list_of(std::array{part, part}),
                     .axis = 1},
                    call)
        .check();
    EXPECT_EQ(written_by(call), (byte_counts{{convert, 96}, {zero, 32}}));
}

TEST(Tasks, KnowWhetherTheyStayInPlace) {
    const auto stays = [](const auto& operation) {
        std::set<bool> answers;
        for (const index_t nests : {0, 100})
            for_each_task(pipeline_of(operation, {3, 3}), &lower_steps, {nests, true},
                          [&](const task& next) { answers.insert(next.in_place); });
        EXPECT_EQ(answers.size(), 1U);
        return answers.contains(true);
    };
    EXPECT_TRUE(stays(cast_op<float>{}) && stays(reshape_op({9})) && stays(cast_op<int>{}));
    EXPECT_TRUE(stays(transpose | affine_op(2) | transpose));
    EXPECT_FALSE(stays(cast_op<double>{}));
    EXPECT_FALSE(stays(reshape_op({3, 3}) | slice_op({range{.step = -1}})));
}

TEST(Packing, GivesBackEveryNumberAndIsSmall) {
    packed_bytes bytes;
    const pipeline whole = pipeline_of(pad_op::constant({1, 2}, {3, 4}, 5), {100, 1000});
    packer{bytes}(unknown, max_index, index_t{-1}, whole);
    EXPECT_LT(bytes.size(), 200U);

    index_t least = 0, most = 0, minus_one = 0;
    pipeline again;
    unpacker take{bytes.data()};
    take(least, most, minus_one, again);
    EXPECT_TRUE(take.next == bytes.end() && least == unknown && most == max_index);
    EXPECT_EQ(minus_one, -1);
    EXPECT_EQ(written_by(again), written_by(whole));
}

// A strided window of random axes, and its bytes.
struct random_window {
    footprint::axis_list axes;
    operand tensor;
    position at;
    std::set<index_t> bytes;

    explicit random_window(std::mt19937& dice) {
        const auto below = [&](index_t end) { return as_index(dice()) % end; };
        const index_t size = 1 + below(3);
        geometry placed;
        nest walk;
        for (const index_t unit : {1, 12, 48}) {
            placed.axes.push_back({1 + below(3), unit * (below(4) - 1)});
            walk.loops.push_back({placed.axes.back().extent, placed.axes.back().stride * size, 0});
        }
        window whole;
        whole.cover(placed.extents());
        tensor.touched = {placed, whole, size, axes};
        at = {0, below(below(2) == 0 ? 24 : 400)};
        odometer next(walk.loops);
        do {
            for (index_t i = 0; i < size; ++i) bytes.insert(at.offset + next.src + i);
        } while (next.advance());
    }

    bool meets(const random_window& other) const {
        return std::ranges::any_of(bytes, [&](index_t byte) { return other.bytes.contains(byte); });
    }
};

TEST(Overlap, IsFoundExactlyAmongAnyWindows) {
    std::mt19937 dice(12);
    int apart = 0;
    for (int round = 0; round < 3000; ++round) {
        const random_window all[] = {random_window(dice), random_window(dice), random_window(dice)};
        ASSERT_EQ(may_collide(all[0].tensor, all[0].at, all[1].tensor, all[1].at),
                  all[0].meets(all[1]));
        const operand tensors[] = {all[0].tensor, all[1].tensor, all[2].tensor};
        placed_span room[3];
        const status found =
            separation(tensors).check([&](std::size_t i) { return all[i].at; }, room);
        ASSERT_EQ(!found, all[0].meets(all[1]) || all[0].meets(all[2]) || all[1].meets(all[2]));
        apart += static_cast<bool>(found);
    }
    EXPECT_GT(apart, 500);
}

TEST(Overlap, ComparesNoPairsAmongTheTilesOfAMosaicInAnyOrder) {
    constexpr index_t across = 100, down = 30, pitch = 8 * across + 3;
    const footprint::axis axes[] = {{1, 7}, {pitch, 4}};
    std::vector<operand> tiles(across * down);
    std::vector<index_t> offsets;
    for (operand& tile : tiles) {
        tile.touched.axes = axes;
        tile.touched.end = 4 * pitch + 8;
        offsets.push_back(std::ssize(offsets) / across * 5 * pitch +
                          std::ssize(offsets) % across * 8);
    }
    std::ranges::shuffle(offsets, std::mt19937(3));
    const auto position_of = [&](std::size_t i) { return position{0, offsets[i]}; };
    std::vector<placed_span> room(tiles.size());
    separation search(tiles);
    EXPECT_TRUE(search.check(position_of, room.data()));
    EXPECT_EQ(search.searches, 0U);
    offsets[17] = offsets[2000] + 7;
    EXPECT_EQ(search.check(position_of, room.data()).code(), errc::aliased_destination);
}

}  // namespace
}  // namespace opslib::detail
