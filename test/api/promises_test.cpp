// Refusals, overlap, allocation, bits and threads. The kernel sweep checks which bytes are touched.
#include <cstring>
#include <filesystem>
#include <random>
#include <thread>

#include "api/allocations.hpp"
#include "api/checks.hpp"
#include "support/random_cases.hpp"

namespace opslib::test {
namespace {

using detail::as_index;
using detail::as_size;

class Refusals : public testing::Test {
protected:
    // Every way of asking must give the same answer.
    template <class Src, class Dst>
    void expect(const Src& src, const Dst& dst, errc code, const std::string& cause) {
        const std::string message = "copy: " + cause;
        EXPECT_TRUE(refused(copy(cpu, src, dst), code, message));
        EXPECT_TRUE(refused(copy(reference, src, dst), code, message));
        EXPECT_TRUE(refused(can_run(cpu, copy_op{}, src, dst), code, message));
        EXPECT_TRUE(refused(make_plan(cpu, copy_op{}, src, dst).error(), code, message));
    }

    void TearDown() override { EXPECT_EQ(dst_, numbers(24, preset)); }

    numbers src_ = counting(24);
    numbers dst_ = numbers(24, preset);
};

TEST_F(Refusals, WrongShapes) {
    expect(view(src_, {2, 3}), view(dst_, {6}), errc::shape_mismatch,
           "the result has 2 axes, but the destination has 1");
    expect(view(src_, {2, 3}), view(dst_, {2, 4}), errc::shape_mismatch,
           "axis 1 of the result has extent 3, but the destination's has 4");
    expect(view(src_, {0, 3}), view(dst_, {3, 0}), errc::shape_mismatch,
           "axis 0 of the result has extent 0, but the destination's has 3");
}

TEST_F(Refusals, InvalidShapesAndLayouts) {
    expect(view(src_, {0, -1}), view(dst_, {0, 1}), errc::invalid_argument,
           "axis 1 of the source has the negative extent -1");
    expect(view(src_, {2}), view(dst_, {unknown}), errc::not_known,
           "the extent of axis 0 of the destination is not known");
    expect(view(src_, numbers(33, 1)), view(dst_, {1}), errc::invalid_argument,
           "the source has 33 axes, but the most is 32");
    expect(view(src_, {2, 3}), view(dst_, {2, 3}, {1}), errc::invalid_argument,
           "the destination has 2 axes but 1 strides");
    expect(view(src_, {2, 3}), view<index_t, nChw8c>(dst_, {2, 3}), errc::invalid_argument,
           "the destination has 2 axes, but its layout has 4");
}

TEST_F(Refusals, RangesSmallerThanTheirViews) {
    expect(view(src_, {5, 5}), view(dst_.data(), {5, 5}), errc::buffer_too_small,
           "the source needs 25 elements, but its memory holds 24");
    expect(view(src_, {2, 3}), view(dst_, {2, 3}, {22, 1}), errc::buffer_too_small,
           "the destination needs 25 elements, but its memory holds 24");
    expect(view(src_, {2, 3}), view(dst_, {2, 3}, {3, -1}), errc::buffer_too_small,
           "the destination reaches 2 elements below its first, but its memory has 0 there");
    expect(view(src_, {1, 1, 2, 2}), view<index_t, nChw8c>(dst_, {1, 1, 2, 2}),
           errc::buffer_too_small, "the destination needs 32 elements, but its memory holds 24");
}

TEST_F(Refusals, SizesThatOverflow) {
    constexpr index_t big = index_t{1} << 31;
    const auto too_large = [](index_t count, index_t span) {
        return "the source has " + std::to_string(count) + " elements and spans " +
               std::to_string(span) + ", but the most is 144115188075855871";
    };
    expect(view(src_.data(), {big, big, 3, 1}), view(dst_, {1}), errc::overflow,
           "the size of the source overflows a 64-bit index: axis 2 has extent 3");
    for (const shape& extents : {shape{big, big}, shape{INT64_MAX}})
        expect(view(src_.data(), extents), view(dst_.data(), extents), errc::overflow,
               too_large(extents.count(), extents.count()));
    expect(view(src_.data(), {big, big}, {0, 0}), view(dst_.data(), {big, big}), errc::overflow,
           too_large(big * big, 1));
    expect(view(src_.data(), {2}, {index_t{1} << 59}), view(dst_, {2}), errc::overflow,
           too_large(2, (index_t{1} << 59) + 1));
    expect(view(src_, {2}), view(dst_.data(), {2}, {INT64_MIN}), errc::overflow,
           "the span of the destination overflows: axis 0 has stride -9223372036854775808");
    expect(view(src_, {1, 1, 1, 1}), view<index_t, nChw8c>(dst_.data(), {big, 1, big, 1}),
           errc::overflow,
           "the size of the destination overflows a 64-bit index: axis 0 has extent 2147483648");
}

TEST_F(Refusals, DestinationsThatMayAliasThemselves) {
    const auto aliases = [&](const strides& steps, const char* axis, const char* span) {
        expect(view(src_, {2, 3}), view(dst_.data() + 12, {2, 3}, steps), errc::aliased_destination,
               std::string("the destination may alias itself: ") + axis +
                   ", but the axes with smaller strides span " + span + " elements");
    };
    aliases({0, 1}, "axis 0 has stride 0", "1");
    aliases({2, 1}, "axis 0 has stride 2", "3");
    aliases({-2, 1}, "axis 0 has stride -2", "3");
    aliases({1, -1}, "axis 1 has stride -1", "2");
    aliases({3, 2}, "axis 0 has stride 3", "5");
}

TEST_F(Refusals, NullPointersWithElementsToMove) {
    const view<index_t> nothing(nullptr, {6});
    const auto made = make_plan(cpu, copy_op{}, nothing, nothing);
    for (const status& outcome :
         {copy(cpu, nothing, view(dst_, {6})), made->run(nullptr, dst_.data())})
        EXPECT_TRUE(refused(outcome, errc::invalid_argument,
                            "copy: the source is a null pointer, with 6 elements to move"));
    for (const status& outcome :
         {copy(cpu, view(src_, {6}), nothing), made->run(src_.data(), nullptr)})
        EXPECT_TRUE(refused(outcome, errc::invalid_argument,
                            "copy: the destination is a null pointer, with 6 elements to move"));
}

TEST_F(Refusals, DoNotReachEmptyTensorsOrUnusedStrides) {
    const view<index_t> empty(nullptr, {INT64_MAX, 0, INT64_MAX});
    EXPECT_TRUE(succeeds(permute(cpu, empty, empty, {2, 1, 0})));
    EXPECT_TRUE(succeeds(make_plan(cpu, copy_op{}, empty, empty)->run(nullptr, nullptr)));
    EXPECT_TRUE(succeeds(copy(cpu, view(src_, {0, 2}), view(dst_, {0, 2}, {0, 0}))));
    const view<index_t, nChw8c> no_blocks(nullptr, {0, INT64_MAX, 2, 2});
    EXPECT_TRUE(succeeds(copy(cpu, no_blocks, no_blocks)));

    numbers dst(2);
    EXPECT_TRUE(succeeds(copy(cpu, view(src_, {1, 2}, {INT64_MIN, 3}), view(dst, {1, 2}, {0, 1}))));
    EXPECT_EQ(dst, (numbers{0, 3}));
}

TEST(Overlap, ActsAsIfTheSourceWereCopiedFirst) {
    using pixel = element<3>;
    std::minstd_rand dice;
    for (std::uint64_t seed = 0; seed < 800; ++seed) {
        const move_case move = random_case(seed, 60);
        const std::size_t src_bytes = as_size(move.src.storage) * sizeof(pixel);
        const std::size_t dst_bytes = as_size(move.dst.storage) * sizeof(pixel);
        if (dst_bytes == 0 || src_bytes + dst_bytes > 20'000) continue;
        // The source lies in the middle, and the destination anywhere that it touches or meets it.
        std::vector<std::byte> before(src_bytes + 2 * dst_bytes);
        fill_pattern(before);
        const std::size_t at = seed % 4 == 0 ? dst_bytes : dice() % (src_bytes + dst_bytes + 1);
        std::vector<std::byte> expected = before;
        const std::vector<std::byte> moved =
            expected_bytes(move, std::span(before).subspan(dst_bytes), sizeof(pixel));
        for (std::size_t i = 0; i < dst_bytes; ++i)
            if (moved[i] != marker) expected[at + i] = moved[i];

        const auto check = [&](auto call) {
            std::vector<std::byte> memory = before;
            EXPECT_TRUE(succeeds(with_call(move, reinterpret_cast<const pixel*>(&memory[dst_bytes]),
                                           reinterpret_cast<pixel*>(&memory[at]), call)));
            EXPECT_TRUE(memory == expected) << case_text(move);
        };
        check([](const auto&... call) { return run(cpu, call...); });
        check([](const auto& operation, const auto& src, const auto& dst) {
            const plan_options options{src.shape().rank() % 2 == 0 ? "" : "reference"};
            return make_plan(cpu, operation, src, dst, options)->run(src.data(), dst.data());
        });
    }
}

// Halos, columns, colours of a chessboard: two windows of one shape and one step per axis.
TEST(Overlap, DisjointWindowsOfOneArrayMoveWithoutAllocating) {
    std::minstd_rand dice;
    const auto below = [&](index_t end) { return as_index(dice()) % end; };
    int disjoint = 0;
    for (int round = 0; round < 1500; ++round) {
        shape whole;
        std::vector<range> from;
        std::vector<range> to;
        bool apart = false;
        for (index_t axis = below(4); axis >= 0; --axis) {
            const index_t step = 1 + below(3);
            const index_t reach = below(4) * step;
            whole.push_back(reach + 1 + below(4));
            const index_t read = below(whole.back() - reach);
            const index_t written = below(whole.back() - reach);
            from.push_back({read, read + reach + 1, step});
            to.push_back({written, written + reach + 1, step});
            apart |= (read - written) % step != 0 || std::abs(read - written) > reach;
        }
        if (!apart || whole.count() > 2000) continue;
        ++disjoint;
        const numbers before = counting(whole.count());
        numbers expected = before;
        numbers memory = before;
        const view array(memory, whole);
        const auto shift = slice_op(from) | into_op(to);
        ASSERT_TRUE(succeeds(run(reference, shift, view(before, whole), view(expected, whole))));
        const auto made = make_plan(cpu, shift, array, array);

        const allocation_watch watch;
        const status moved = round % 2 == 0 ? made->run(memory.data(), memory.data())
                                            : copy(cpu, *view_of(slice_op(from), array),
                                                   *view_of(slice_op(to), array));
        ASSERT_TRUE(watch.count == 0 && moved && memory == expected) << "round " << round;
    }
    EXPECT_GT(disjoint, 500);
}

TEST(Allocation, FailsBeforeAnyWrite) {
    numbers memory = counting(10'000);
    const view square(memory, {100, 100});
    const auto made = make_plan(cpu, permute_op({1, 0}), square, square);
    status direct;
    status planned;
    {
        const allocation_watch none(0);
        direct = permute(cpu, square, square, {1, 0});
        planned = made->run(memory.data(), memory.data());
    }
    for (const status& outcome : {direct, planned})
        EXPECT_TRUE(refused(outcome, errc::out_of_memory,
                            "permute: the source overlaps the destination, and 80000 bytes of "
                            "scratch memory were not to be had"));
    EXPECT_EQ(memory, counting(10'000));
}

TEST(Allocation, FailsAPlanWithAStatusAtEveryStep) {
    const auto make = [](std::size_t allowed) {
        const allocation_watch watch(allowed);
        return make_plan(cpu, copy_op{}, view<float>(nullptr, {2, 19, 5, 5}),
                         view<float, nChw8c>(nullptr, {2, 19, 5, 5}))
            .error();
    };
    std::size_t allowed = 0;
    for (; !make(allowed); ++allowed)
        ASSERT_TRUE(
            refused(make(allowed), errc::out_of_memory, "copy: there is no memory for the plan"));
    EXPECT_GT(allowed, 0U);
}

TEST(Allocation, IsAbsentFromPlansSmallCallsAndRefusals) {
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
        const move_case move = random_case(seed, 400);
        const std::vector<element<3>> src(as_size(move.src.storage));
        std::vector<element<3>> dst(as_size(move.dst.storage));
        with_call(move, src.data(), dst.data(), [&](const auto& operation, auto from, auto to) {
            const auto made = make_plan(cpu, operation, from, to);
            const allocation_watch watch;
            const bool right = made->run(from.data(), to.data()) && run(cpu, operation, from, to) &&
                               !infer_shape(permute_op({9}), from.shape());
            EXPECT_TRUE(watch.count == 0 && right) << case_text(move);
        });
    }
}

TEST(Allocation, OfALinearCallStaysUnderHalfAMebibyte) {
    static constexpr std::size_t half = std::size_t{512} << 10;
    const std::vector<float> src(std::size_t{1} << 22);
    std::vector<float> dst(src.size());
    const auto check = [](const auto& operation, const auto& from, const auto& to) {
        const allocation_watch watch;
        EXPECT_TRUE(run(cpu, operation, from, to));
        EXPECT_TRUE(make_plan(cpu, operation, from, to)->run(from.data(), to.data()));
        EXPECT_LT(watch.bytes, half);
    };
    check(permute_op({1, 0}), view(src, {2048, 2048}), view(dst, {2048, 2048}));
    numbers backwards = counting(20);
    std::reverse(backwards.begin(), backwards.end());
    check(permute_op(backwards), view(src, numbers(20, 2)), view(dst, numbers(20, 2)));
    // Blocks of coprime sizes give thousands of nests.
    check(copy_op{}, view(src, {61, 61, 61}, *blocked::parse("ABC7a7b7c")),
          view(dst, {61, 61, 61}, *blocked::parse("ABC9a9b9c")));
}

template <class Float, class Bits>
void check_signalling_nans(Bits exponent) {
    constexpr index_t side = 37;
    std::vector<Bits> bits;
    for (Bits payload = 1; payload <= side * side; ++payload) bits.push_back(exponent | payload);
    std::vector<Bits> expected(bits.size());
    ASSERT_TRUE(
        succeeds(permute<1, 0>(reference, view(bits, {side, side}), view(expected, {side, side}))));

    std::vector<Float> src(bits.size());
    std::memcpy(src.data(), bits.data(), bits.size() * sizeof(Bits));
    const view square(src, {side, side});
    for (const std::string_view kernel : *kernels_for(cpu, permute_op({1, 0}), square, square)) {
        std::vector<Float> dst(bits.size());
        EXPECT_TRUE(succeeds(make_plan(cpu, permute_op({1, 0}), square, square, {kernel})
                                 ->run(src.data(), dst.data())));
        EXPECT_EQ(std::memcmp(dst.data(), expected.data(), bits.size() * sizeof(Bits)), 0)
            << kernel;
    }
}

TEST(Bits, SignallingNansArriveUnchanged) {
    check_signalling_nans<float>(std::uint32_t{0x7f80'0000});
    check_signalling_nans<double>(std::uint64_t{0xfff0'0000'0000'0000});
}

TEST(NoSurprises, NoThreadStartsAndNothingIsPrinted) {
    const auto threads = [] {
        return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
    };
    const auto before = threads();
    const std::vector<float> src(1 << 20);
    std::vector<float> dst(src.size());
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    EXPECT_TRUE(permute(cpu, view(src, {1024, 1024}), view(dst, {1024, 1024}), {1, 0}));
    EXPECT_THROW(permute(cpu, view(src, {1}), view(dst, {1}), {1}).check(), error);
    EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
    EXPECT_LE(threads(), before);
}

TEST(NoSurprises, OnePlanRunsOnManyThreadsAtOnce) {
    const shape in{37, 5, 41};
    const shape out{41, 5, 37};
    const permute_op backwards({2, 1, 0});
    const numbers order = applied(backwards, in, out);
    const auto made =
        make_plan(cpu, backwards, view<index_t>(nullptr, in), view<index_t>(nullptr, out));
    std::vector<std::jthread> threads;
    for (index_t id = 0; id < 4; ++id)
        threads.emplace_back([&, id] {
            numbers src = counting(in.count());
            numbers expected = order;
            for (numbers* values : {&src, &expected})
                for (index_t& value : *values) value += id << 32;
            for (int round = 0; round < 200; ++round) {
                numbers dst(src.size());
                ASSERT_TRUE(round % 2 == 0 ? made->run(src.data(), dst.data())
                                           : plan(*made).run(src.data(), dst.data()));
                ASSERT_TRUE(dst == expected);
            }
        });
}

}  // namespace
}  // namespace opslib::test
