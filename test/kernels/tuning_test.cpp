// Which row of the tunings a processor gets, and which kernels the rows choose.
#include <gtest/gtest.h>

#include <set>

#include <opslib/cpu/processor.hpp>

#include "kernels/movers.hpp"
#include "support/architecture.hpp"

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
                 {"Zen 5", maker::amd, 0x00b00f21, "zen"},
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

TEST(Tuning, TheGenericRowNeitherStreamsNorStages) {
    const detail::tuning& row = detail::generic_tuning;
    for (const detail::memory_policy& policy : {row.in_core, row.in_cache, row.in_memory})
        EXPECT_FALSE(policy.streams_runs || policy.streams_lines || policy.stages);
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

// In the destination's order, each row would come from another page.
TEST_P(EveryTuning, ChoosesBlocksForShortRowsFarApartInMemory) {
    EXPECT_EQ(chosen(4, {2300, 380, 32}, {32, index_t{2300} * 32, 1}), "blocks");
}

INSTANTIATE_TEST_SUITE_P(Tuning, EveryTuning,
                         testing::Values(&detail::generic_tuning, &detail::zen_tuning,
                                         &detail::xeon_tuning),
                         [](const auto& tested) { return std::string(tested.param->name); });

}  // namespace
}  // namespace opslib::test
