// The ways to run a chain, each on the kinds of chain that it is for, beside the reference. It
// links this processor's kernels, as SSE2 has no byte lookups, and a sanitizer sees every stray
// load.
#include "api/checks.hpp"
#include "support/dice.hpp"
#include "threads/spawning_executor.hpp"

namespace opslib::test {
namespace {

using detail::as_size;

// Gives the plan's text. An empty name leaves the choice to the plan.
template <class T>
std::string check_way(std::string_view kernel, const any_op& chain, const shape& in,
                      const any_layout& from_layout = row_major{},
                      const any_layout& to_layout = row_major{}) {
    SCOPED_TRACE(to_string(chain) + " of " + to_string(in));
    const any_view from(nullptr, detail::dtype_of<T>, in, from_layout);
    const any_view to(nullptr, detail::dtype_of<T>, *infer_shape(chain, in), to_layout);
    std::vector<T> src(as_size(from.storage_size()));
    for (std::size_t i = 0; i < src.size(); ++i) {
        const std::size_t number = i + i / 251;
        src[i] = static_cast<T>(number);
    }
    std::vector<T> found(as_size(to.storage_size()), 1), expected = found;
    make_plan(reference, chain, from, to)->run(src.data(), expected.data()).check();
    const auto plan = *make_plan(cpu, chain, from, to, {kernel});
    EXPECT_TRUE(succeeds(plan.run(src.data(), found.data())));
    EXPECT_TRUE(found == expected) << plan;
    return to_string(plan);
}

TEST(Stitch, MakesRowsOfShortRuns) {
    dice random(1);
    for (int i = 0; i < 150 && !HasFailure(); ++i) {
        const shape in{random.between(17, 40), random.between(2, 12), random.between(2, 7)};
        any_op chain = roll_op({1, 1}, {1, 2});
        for (index_t pads = random.between(1, 2); pads > 0; --pads) {
            const numbers before{random.between(0, 1), random.between(0, 1), random.between(0, 1)};
            const numbers after{0, random.between(0, 1), 1};
            const auto mode = static_cast<pad_mode>(random.between(0, 3));
            chain |= mode == pad_mode::constant ? pad_op::constant(before, after, 70 + pads)
                                                : pad_op(before, after, mode);
            if (random.between(0, 2) == 0) chain |= flip_op({random.between(0, 2)});
        }
        (i % 3 == 0 ? check_way<std::uint16_t> : check_way<std::uint8_t>)("stitch", chain, in,
                                                                          row_major{}, row_major{});
    }
}

TEST(Stitch, MakesLongRowsInSeveralCells) {
    // The reshapes tie the axes of a row together.
    for (const index_t pixels : {171, 400}) {
        const any_op chain = pad_op::constant({1, 0, 1}, {0, 0, 0}, 9) | reshape_op({101, -1}) |
                             roll_op({4}, {1}) | pad_op::constant({0, 1}, {1, 0}, 200);
        check_way<std::uint8_t>("stitch", chain, {100, pixels, 2});
    }
}

TEST(Stitch, TakesTensorsWithGaps) {
    const any_op chain = pad_op({0, 1, 1}, {0, 1, 1}, pad_mode::reflect) | roll_op({1}, {2});
    for (const strides& steps : {strides{40, 4, 1}, strides{4000, 400, 1}, strides{1, 30, 270}})
        check_way<std::uint8_t>("stitch", chain, {30, 9, 3}, steps);
    check_way<std::uint8_t>("stitch", chain, {30, 9, 3}, row_major{}, strides{70, 6, 1});
}

TEST(StagedPlans, NameThePassThatStandsInForThem) {
    const permute_op transpose({1, 0});
    const std::string text =
        check_way<float>("stages", transpose | reshape_op({1009, 700}) | transpose, {1009, 700});
    EXPECT_TRUE(text.ends_with("while its buffers are taken:\n  indexed")) << text;
}

TEST(Borders, OfEveryWidthKeepTheirConstant) {
    for (const index_t width : {1, 2, 3, 7, 31, 32, 33})
        for (const index_t row : {3, 700})
            check_way<std::uint16_t>("", pad_op::constant({0, width}, {0, 5}, 0x1234), {9, row});
}

// Some zeros in a job of their own, and not beside the elements of a partial block.
bool zeroes_apart(const std::string& plan) {
    return plan.find("zero bytes after each") == std::string::npos;
}

TEST(PartialBlocks, AreCompletedInPassingUnlessANestStartsWithinOne) {
    const any_op scale = affine_op(2, 1), border = pad_op::constant({0, 0, 1}, {0, 0, 2}, 5);
    const auto planned = [](const any_op& chain, index_t channels) {
        return check_way<float>("", chain, {2, channels, 40}, row_major{},
                                *blocked::parse("aBc8b"));
    };
    for (const index_t channels : {1, 3, 11}) {
        for (const any_op& chain :
             {border, border | scale, scale | roll_op({7}, {2}), scale | tile_op({3, 1, 2}),
              border | affine_op::along(0, {1, 2})})
            EXPECT_FALSE(zeroes_apart(planned(chain, channels))) << chain;
        planned(scale | pad_op::constant({0, 1, 0}, {0, 1, 0}, 5), channels);
        planned(scale | tile_op({1, 3, 1}), channels);
    }
    EXPECT_TRUE(zeroes_apart(planned(scale | roll_op({2}, {1}), 11)));
}

class Stages : public testing::Test {
protected:
    // Small tensors go in many pieces, and are streamed.
    Stages() {
        cramped_.staging_bytes = 16 << 10;
        cramped_.in_core = cramped_.in_cache = cramped_.in_memory;
        detail::forced_tuning = &cramped_;
    }
    ~Stages() override { detail::forced_tuning = nullptr; }

    static index_t pieces_of(const any_op& chain, const shape& in,
                             const any_layout& layout = row_major{}) {
        const std::string text = check_way<float>("stages", chain, in, row_major{}, layout);
        const std::string_view before = "piece 1 of ";
        return std::stol(text.substr(text.find(before) + before.size()));
    }

private:
    detail::tuning cramped_ = detail::zen_tuning;
};

TEST_F(Stages, MakeAPieceOnceForAllItsCopies) {
    const any_op turn = permute_op({1, 0}) | affine_op(0.5, 3);
    const index_t once = pieces_of(turn, {64, 128});
    EXPECT_GT(once, 1);
    EXPECT_EQ(pieces_of(turn | tile_op({3, 1}), {64, 128}), once);
    EXPECT_EQ(pieces_of(tile_op({1, 3}) | turn | flip_op({0}), {64, 128}), once);
}

TEST_F(Stages, GiveEachThreadSomeCopies) {
    const any_op chain = permute_op({1, 0}) | affine_op(2) | tile_op({4096, 1});
    std::vector<float> src(256, 3), dst(4096 * src.size());
    spawning_executor threads{3};
    const auto plan =
        *make_plan(cpu.on(threads), chain, view(src, {16, 16}), view(dst, {65536, 16}), {"stages"});
    EXPECT_TRUE(succeeds(plan.run(src.data(), dst.data())));
    EXPECT_EQ(std::ranges::count(dst, 6), std::ssize(dst));
    EXPECT_EQ(threads.tasks_run, 3U);
}

TEST_F(Stages, FollowPeriodsThroughLaterSteps) {
    const any_op tiled = affine_op(0.5, 3) | tile_op({4, 2});
    const std::vector<float> scales(48, 2), shifts = [] {
        const numbers all = counting(48);
        return std::vector<float>(all.begin(), all.end());
    }();
    const any_op later_steps[] = {roll_op({5}, {0}),
                                  reshape_op({-1}),
                                  reshape_op({6, 8, -1}),
                                  reshape_op({8, -1}),
                                  slice_op({range{3, 39}}),
                                  slice_op({range{.step = 2}, range{.step = -1}}),
                                  slice_op({range{0, 45, 5}}),
                                  pad_op({12, 0}, {0, 0}, pad_mode::wrap),
                                  pad_op({12, 0}, {0, 0}, pad_mode::reflect),
                                  pad_op({12, 1}, {0, 2}),
                                  pad_op({0, 1}, {0, 2}),
                                  affine_op::along(0, scales, shifts)};
    for (const any_op& later : later_steps) EXPECT_GT(pieces_of(tiled | later, {12, 256}), 0);
    EXPECT_GT(pieces_of(tiled | reshape_op({2, 24, 16, 32}), {12, 256}, *blocked::parse("aBcd16b")),
              0);
}

TEST_F(Stages, ClearThePaddingOfBlocksWhereverTheyCutThem) {
    const any_op chain = affine_op(0.5, 3) | roll_op({1}, {2}) | affine_op(2);
    for (const char* const tag : {"aBc8b", "ABc8b4a", "aBc64b"})
        for (const shape& in : {shape{1, 19, 400}, {5, 300, 7}, {3, 5, 999}})
            EXPECT_GT(pieces_of(chain, in, *blocked::parse(tag)), 1);
    // Only a cut within the block makes these pieces smaller.
    const any_op shuffle = permute_op({0, 2, 1}) | reshape_op({19, 31, 29}) | permute_op({0, 2, 1});
    EXPECT_GT(pieces_of(shuffle | shuffle | affine_op(2) | reshape_op({1, 19, -1}), {19, 29, 31},
                        *blocked::parse("aBc32b")),
              1);
}

TEST_F(Stages, MayEndWithOneThatOnlyWrites) {
    EXPECT_GT(pieces_of(affine_op(0.5, 3), {100, 101}), 1);
    any_op longest;
    for (int i = 0; i < 32; ++i) longest |= flip_op({i % 2}) | affine_op(1, 1);
    EXPECT_GT(pieces_of(longest | flip_op({0}), {10, 11}), 0);
    EXPECT_GT(pieces_of(affine_op(0.5, 3), {3, 20, 9, 11}, *blocked::parse("aBcd8b")), 1);
}

}  // namespace
}  // namespace opslib::test
