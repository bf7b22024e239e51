// Which row of the tunings a processor gets, which kernels the rows choose, and their edge cases.
#include <gtest/gtest.h>

#include <set>

#include <opslib/cpu/processor.hpp>

#include "kernels/movers.hpp"
#include "kernels/sweep.hpp"
#include "support/architecture.hpp"
#include "support/guarded_buffer.hpp"

namespace opslib::test {
namespace {

using detail::maker;
using detail::residence;

TEST(Tuning, FollowsTheMakerAndTheModel) {
    const struct {
        const char* processor;
        maker made_by;
        unsigned signature;
        std::string_view row;
    } known[] = {{"Zen", maker::amd, 0x00800f12, "zen"},
                 {"Zen 3", maker::amd, 0x00a00f11, "zen"},
                 {"Zen 4", maker::amd, 0x00a10f11, "zen"},
                 {"Zen 5", maker::amd, 0x00b00f21, "zen5"},
                 {"Piledriver", maker::amd, 0x00600f20, "generic"},
                 {"Skylake-SP", maker::intel, 0x00050654, "xeon"},
                 {"Ice Lake-SP", maker::intel, 0x000606a6, "xeon"},
                 {"Sapphire Rapids", maker::intel, 0x000806f8, "xeon"},
                 {"Skylake for desktops", maker::intel, 0x000506e3, "generic"},
                 {"Zen's signature on another make", maker::other, 0x00a00f11, "generic"},
                 {"Skylake-SP's on another", maker::other, 0x00050654, "generic"}};
    for (const auto& [processor, made_by, signature, row] : known)
        EXPECT_EQ(detail::tuning_for(made_by, signature).name, row) << processor;
}

TEST(Tuning, TheGenericRowNeitherStreamsNorBuffers) {
    const detail::tuning& row = detail::generic_tuning;
    for (const detail::memory_policy& policy : {row.in_core, row.in_cache, row.in_memory})
        EXPECT_FALSE(policy.streams_runs || policy.streams_lines || policy.buffers);
}

// Columns that lie 2048 bytes apart, and short ones that end within cache lines, in numbers that
// leave the last group of the buffer narrower than a tile.
TEST(Tuning, EveryRowTransposesColumnsThatAreHardToStream) {
    sweep checks;
    for (const index_t size : {1, 2, 4, 8, 16}) {
        const index_t line = 64 / size;
        const index_t long_column = 2048 / size;
        const shape batches[] = {{2, long_column, 16 / size + 1},
                                 {1, long_column, 4 * line + 1},
                                 {2, line + 1, 4099},
                                 {1, std::min<index_t>(long_column - 1, 383), 1027}};
        for (const shape& from : batches) {
            SCOPED_TRACE(testing::Message() << size << " bytes, " << from[1] << " x " << from[2]);
            const shape to{from[0], from[2], from[1]};
            const move_case move =
                plain_move("copy", tensor_spec::with_strides(to, {from[1] * from[2], 1, from[2]}),
                           tensor_spec::dense(to));
            EXPECT_NO_THROW(checks.check(move, mover_of_size(detail::as_size(size)), true));
        }
    }
}

// Long enough to be streamed a word at a time, or taken in quarters, with some left over.
TEST(Tuning, EveryRowTakesAColumnOfWords) {
    sweep checks;
    for (const std::size_t size : {4U, 8U})
        for (const shape& to : {shape{1, 4099}, shape{150, 7}}) {
            const move_case move = plain_move(
                "copy", tensor_spec::with_strides(to, {5 * to[1] + 1, 5}), tensor_spec::dense(to));
            EXPECT_NO_THROW(checks.check(move, mover_of_size(size), true));
        }
}

class EveryTuning : public testing::TestWithParam<const detail::tuning*> {
protected:
    void SetUp() override { detail::forced_tuning = GetParam(); }
    void TearDown() override { detail::forced_tuning = nullptr; }

    // For a dense copy of a strided source.
    static std::string_view chosen(index_t size, const shape& extents, const strides& steps) {
        const move_case move = plain_move("copy", tensor_spec::with_strides(extents, steps),
                                          tensor_spec::dense(extents));
        return mover_of_size(detail::as_size(size)).kernels_for(move).front();
    }
};

TEST_P(EveryTuning, CanBeForced) {
    EXPECT_EQ(detail::policy_for(residence::core).costs, GetParam()->in_core.costs);
    EXPECT_EQ(detail::policy_for(residence::shared).costs, GetParam()->in_cache.costs);
    EXPECT_EQ(detail::policy_for(residence::memory).costs, GetParam()->in_memory.costs);
}

TEST_P(EveryTuning, ChoosesVectorsForShortRepeats) {
    if (!architecture_under_test().shuffles_bytes) GTEST_SKIP() << "most need a byte lookup";
    const std::set<std::string_view> vectorised{"interleave", "shuffle", "cells", "transpose"};
    for (const index_t pixels : {4000, 200'000, 8'000'000})
        for (const index_t size : {1, 2, 3, 4})
            for (index_t times = 2; times <= 8; ++times)
                EXPECT_TRUE(vectorised.contains(chosen(size, {pixels, times}, {1, 0})))
                    << pixels << " elements of " << size << " bytes, " << times << " times";
}

TEST_P(EveryTuning, ChoosesTheKernelThatIsMadeForAShape) {
    for (const index_t side : {100, 700, 4000}) {
        SCOPED_TRACE(side);
        EXPECT_EQ(chosen(4, {side, side}, {1, side}), "transpose");
        EXPECT_EQ(chosen(4, {side, side}, {side, -1}), "reverse");
        EXPECT_EQ(chosen(4, {side, side}, {0, 0}), "repeat");
        EXPECT_EQ(chosen(1, {3, side * side}, {1, 3}), "deinterleave");
        EXPECT_EQ(chosen(1, {side * side, 4}, {1, side * side}), "interleave");
    }
}

TEST_P(EveryTuning, TransposesPixelsWithoutTheirAlpha) {
    EXPECT_EQ(chosen(1, {3, 960, 540}, {1, 4, index_t{4} * 960}), "transpose");
}

// In the destination's order, each row would come from another page.
TEST_P(EveryTuning, ChoosesBlocksForShortRowsFarApartInMemory) {
    EXPECT_EQ(chosen(4, {2300, 380, 32}, {32, index_t{2300} * 32, 1}), "blocks");
}

// A split into 12 heads writes a few runs, and only streaming would make patches of them pay.
TEST_P(EveryTuning, TakesAFewColumnsOfWholeLinesAsRuns) {
    if (GetParam()->in_memory.streams_runs) GTEST_SKIP() << "it streams both";
    EXPECT_EQ(chosen(4, {32, 12, 512, 32}, {index_t{512} * 384, 32, 384, 1}), "gather");
}

// Blocks shift to the source's cache lines, and a buffered one that is then too large is halved.
TEST_P(EveryTuning, TransposesRowsThatLieAPageApart) {
    constexpr index_t pitch = 4096;
    constexpr index_t columns = 312;
    constexpr index_t most_rows = 200;
    const guarded_buffer memory(detail::as_size(most_rows * pitch));
    const std::span<std::byte> pages = memory.front(detail::as_size(most_rows * pitch));
    fill_pattern(pages);
    for (index_t rows = 96; rows <= most_rows; ++rows) {
        const move_case move =
            plain_move("copy", tensor_spec::with_strides({columns, rows}, {1, pitch}),
                       tensor_spec::dense({columns, rows}));
        for (const index_t offset : {16, 48}) {
            std::vector<std::byte> expected(detail::as_size(columns * rows));
            std::vector<std::byte> written(expected.size());
            const std::byte* const src = pages.data() + offset;
            mover_of_size(1).plan(move, "reference")(src, expected.data()).check();
            mover_of_size(1).plan(move, "transpose")(src, written.data()).check();
            ASSERT_TRUE(written == expected) << rows << " rows at offset " << offset;
        }
    }
}

// The sanitized sweep stops at an overflow.
TEST_P(EveryTuning, PlansTheLargestShapes) {
    for (index_t count = index_t{1} << 40; count < index_t{1} << 55; count *= 3) {
        EXPECT_NE(chosen(4, {count, 6}, {0, 256}), "reference");
        EXPECT_NE(chosen(1, {count, 6}, {1, count}), "reference");
        EXPECT_NE(chosen(1, {4 * count, 5}, {0, 4096}), "reference");
    }
    EXPECT_NE(chosen(1, {index_t{1} << 58, 3}, {1, index_t{1} << 58}), "reference");
}

INSTANTIATE_TEST_SUITE_P(Tuning, EveryTuning,
                         testing::Values(&detail::generic_tuning, &detail::zen_tuning,
                                         &detail::xeon_tuning, &detail::zen5_tuning),
                         [](const auto& tested) { return std::string(tested.param->name); });

}  // namespace
}  // namespace opslib::test
