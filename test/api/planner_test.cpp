// Each pass in lower/, alone.
#include <gtest/gtest.h>

#include <opslib/cpu/cell.hpp>
#include <opslib/cpu/matrix.hpp>
#include <opslib/lower/linear.hpp>
#include <opslib/lower/odometer.hpp>
#include <opslib/ops/copy_op.hpp>

#include "api/loops.hpp"
#include "support/random_cases.hpp"

namespace opslib::detail {
namespace {

nest nest_of(index_t element, const loops& levels) {
    nest work;
    work.element = element;
    for (const loop& level : levels) work.loops.push_back(level);
    return work;
}

std::vector<nest> nests_of(const transfer& call) {
    std::vector<nest> nests;
    lower(call, [&](const nest& work) { return nests.push_back(work), true; });
    return nests;
}

template <class From, class To, class Op>
transfer float_transfer(const Op& operation, const shape& in) {
    transfer call;
    describe(operation, view<float, From>(nullptr, in),
             view<float, To>(nullptr, *infer_shape(operation, in)), call)
        .check();
    return call;
}

TEST(Simplify, WritesForwards) {
    nest work = nest_of(4, {{3, 4, -4}, {5, -12, 12}, {2, -60, -60}});
    write_forwards(work);
    EXPECT_EQ(loops_of(work), (loops{{3, -4, 4}, {5, -12, 12}, {2, 60, 60}}));
    EXPECT_EQ(work.src_offset, 8 - 60);
    EXPECT_EQ(work.dst_offset, -8 - 60);
}

TEST(Simplify, SortsByDestination) {
    nest work = nest_of(1, {{2, 1, 12}, {4, 2, 1}, {3, 8, 4}});
    sort_by_destination(work);
    EXPECT_EQ(loops_of(work), (loops{{4, 2, 1}, {3, 8, 4}, {2, 1, 12}}));
}

TEST(Simplify, MergesLoopsThatContinueOnBothSides) {
    nest work = nest_of(1, {{2, -3, 1}, {5, -6, 2}, {3, -30, 10}, {2, 1, 30}, {2, 2, 61}});
    merge_loops(work.loops);
    EXPECT_EQ(loops_of(work), (loops{{30, -3, 1}, {2, 1, 30}, {2, 2, 61}}));
}

TEST(Simplify, FoldsOnlyAContiguousLoopIntoTheElement) {
    nest pixels = nest_of(1, {{3, 1, 1}, {5, -3, 3}});
    fold_into_element(pixels);
    EXPECT_EQ(pixels.element, 3);
    EXPECT_EQ(loops_of(pixels), (loops{{5, -3, 3}}));

    for (const loop& level : {loop{3, -1, 1}, loop{3, 1, 2}, loop{3, 0, 1}}) {
        nest work = nest_of(1, {level});
        fold_into_element(work);
        EXPECT_EQ(loops_of(work), loops{level});
    }
}

TEST(Simplify, UnfoldsAnElementIntoALoopOfBytes) {
    nest work = nest_of(3, {{5, -3, 3}});
    unfold_element(work);
    EXPECT_EQ(work.element, 1);
    EXPECT_EQ(loops_of(work), (loops{{3, 1, 1}, {5, -3, 3}}));
}

TEST(Simplify, TurnsADoubleReversalIntoOneElement) {
    nest work = nest_of(4, {{3, -20, -20}, {5, -4, -4}});
    simplify(work);
    EXPECT_TRUE(work.loops.empty());
    EXPECT_EQ(work.element, 60);
    EXPECT_EQ(work.src_offset, -56);
}

TEST(Simplify, SplitsOffPadding) {
    nest work = nest_of(4, {{3, 40, 4}, {10, 4, 32}});
    work.dst_offset = 64;
    work.run = 12;
    work.padding = 20;
    const nest zeros = split_off_padding(work);
    EXPECT_EQ(work.padding, 0);
    EXPECT_TRUE(zeros.writes_zeros);
    EXPECT_EQ(zeros.element, 20);
    EXPECT_EQ(zeros.dst_offset, 76);
    EXPECT_EQ(loops_of(zeros), (loops{{10, 0, 32}}));
}

TEST(Odometer, CountsFromAnyPositionAndWrapsAround) {
    const loops levels{{3, -1, 1}, {2, 10, 3}, {4, 100, 7}};
    odometer walking(levels);
    for (index_t i = 0; i < 30; ++i, walking.advance()) {
        const odometer placed(levels, i % 24);
        EXPECT_EQ(walking.src, -(i % 3) + i / 3 % 2 * 10 + i / 6 % 4 * 100);
        EXPECT_EQ(walking.dst, i % 6 + i / 6 % 4 * 7);
        EXPECT_TRUE(placed.src == walking.src && placed.dst == walking.dst) << i;
    }
}

TEST(Matrix, JoinsShortAxesIntoContiguousRowsAndColumns) {
    // (5, 2, 3, 4, 6) in the order 0, 4, 3, 2, 1.
    nest work = nest_of(1, {{2, 72, 1}, {3, 24, 2}, {4, 6, 6}, {6, 1, 24}, {5, 144, 144}});
    const matrix arranged = arrange_transposition(work);
    EXPECT_EQ(arranged.rows, 24);
    EXPECT_EQ(arranged.columns, 6);
    EXPECT_EQ(count_of(arranged.of_rows(work)), 24);
    EXPECT_EQ(arranged.of_columns(work).front(), (loop{6, 1, 24}));
    EXPECT_EQ(count_of(arranged.of_batch(work)), 5);
}

TEST(Matrix, RunsColumnsForwardsInTheSource) {
    nest work = nest_of(4, {{7, 20, 4}, {5, -4, 28}});
    EXPECT_EQ(arrange_transposition(work).columns, 5);
    EXPECT_EQ(loops_of(work), (loops{{7, 20, 4}, {5, 4, -28}}));
    EXPECT_TRUE(work.src_offset == -16 && work.dst_offset == 112);
}

TEST(Matrix, TakesSteppedColumnsOnlyForKernelsThatMoveSingleElements) {
    nest work = nest_of(4, {{100, 800, 4}, {100, 8, 400}});
    nest same = work;
    EXPECT_EQ(arrange_transposition(same).columns, 1);
    const matrix arranged = arrange_any(work);
    EXPECT_TRUE(arranged.rows == 100 && arranged.columns == 100);
}

TEST(Cell, GrowsToRunsOnBothSides) {
    const nest square = nest_of(1, {{64, 64, 1}, {64, 1, 64}});
    const cell tile(square, 32);
    EXPECT_TRUE(tile.valid && tile.written == 32 && tile.read == 16 && tile.runs == 16);
    EXPECT_TRUE(!tile.within_read(0) && tile.within_read(1));

    const nest scattered = nest_of(1, {{64, 6400, 1}, {64, 100, 64}});
    EXPECT_FALSE(cell(scattered, 32).valid);
}

TEST(Cell, ReadsARepeatedElementOnce) {
    const nest repeated = nest_of(1, {{4, 0, 1}, {1000, 1, 4}});
    const cell least(repeated, cell::least_run);
    EXPECT_TRUE(least.valid && least.read == 16 && least.written == 64 && least.runs == 1);
    EXPECT_TRUE(!least.within_read(0) && least.within_read(1));
}

TEST(Partition, CoversALengthWithPartsOfAtLeastOneUnit) {
    constexpr index_t unit = 8;
    for (index_t length = unit; length < 400; ++length) {
        const partition cut = partition::of(length, 32, unit);
        ASSERT_TRUE(cut.edge(0) == 0 && cut.edge(cut.parts) == length);
        for (index_t part = 0; part < cut.parts; ++part) {
            const index_t size = cut.edge(part + 1) - cut.edge(part);
            ASSERT_TRUE(size >= unit && size < 32 + unit && cut.edge(part) % unit == 0) << length;
            ASSERT_EQ(cut.part_at(cut.edge(part)), part);
            ASSERT_EQ(cut.part_at(cut.edge(part + 1) - 1), part);
        }
    }
}

TEST(Partition, SpreadsItsLongerParts) {
    const partition cut = partition::of(1400, 175, 64);
    ASSERT_EQ(cut.parts, 8);
    for (index_t part = 0; part <= cut.parts; ++part)
        EXPECT_LT(magnitude(cut.edge(part) - part * 175), 2 * 64) << part;
}

TEST(Lower, GivesOneNestWithoutBlocks) {
    const std::vector<nest> nests = nests_of(float_transfer<row_major, row_major>(
        slice_op({range{2, 6}, all, new_axis}) | permute_op({3, 2, 0, 1}), {8, 5, 3}));
    ASSERT_EQ(nests.size(), 1U);
    EXPECT_EQ(loops_of(nests[0]), (loops{{20, 12, 4}, {3, 4, 80}}));
    EXPECT_EQ(nests[0].src_offset, 120);
    EXPECT_TRUE(nests_of(float_transfer<row_major, row_major>(copy_op{}, {3, 0})).empty());
}

TEST(Lower, MakesABlockedAxisTwoLoopsAndAPartialBlockANestWithItsPadding) {
    const std::vector<nest> nests =
        nests_of(float_transfer<nchw, nChw8c>(copy_op{}, {1, 19, 2, 5}));
    ASSERT_EQ(nests.size(), 2U);
    EXPECT_EQ(loops_of(nests[0]), (loops{{8, 40, 4}, {10, 4, 32}, {2, 320, 320}}));
    EXPECT_EQ(loops_of(nests[1]), (loops{{3, 40, 4}, {10, 4, 32}}));
    EXPECT_TRUE(nests[0].padding == 0 && nests[1].run == 12 && nests[1].padding == 20);
}

TEST(Lower, NeedsNoMoreNestsForMoreChannels) {
    const auto count = [](index_t channels) {
        return nests_of(
                   float_transfer<nChw8c, nChw16c>(slice_op({all, range{3}}), {2, channels, 3, 3}))
            .size();
    };
    EXPECT_EQ(count(70), count(70 + 16 * 1000));
}

TEST(Lower, StopsWhenToldTo) {
    int seen = 0;
    EXPECT_FALSE(lower(float_transfer<nchw, nChw8c>(copy_op{}, {1, 19, 2, 5}),
                       [&](const nest&) { return ++seen < 1; }));
    EXPECT_EQ(seen, 1);
}

// Interprets nests of one-byte elements, so that no kernel can hide or cause a fault.
TEST(Lower, GivesNestsThatWriteEachElementOnceAsTheOracleSays) {
    for (std::uint64_t seed = 2'000'000; seed < 2'001'500; ++seed) {
        const test::move_case move = test::random_case(seed, 400);
        transfer call;
        test::with_null_call<std::byte>(move, [&](const auto&... given) {
            return describe(given..., call);
        }).check();

        std::vector<index_t> sources(move.sources.size(), test::untouched);
        bool twice = false;
        const auto write = [&](const nest& work) {
            odometer at(work.loops);
            for (index_t n = work.count(); n > 0; --n, at.advance()) {
                const index_t from = move.src.origin + work.src_offset + at.src;
                const index_t to = move.dst.origin + work.dst_offset + at.dst;
                for (index_t i = 0; i < work.element; ++i)
                    twice |= std::exchange(sources.at(as_size(to + i)),
                                           work.writes_zeros ? test::zero_padding : from + i) !=
                             test::untouched;
            }
        };
        for (nest& work : nests_of(call)) {
            if (work.padding != 0) write(split_off_padding(work));
            write(work);
        }
        EXPECT_TRUE(!twice && sources == move.sources) << test::case_text(move);
    }
}

}  // namespace
}  // namespace opslib::detail
