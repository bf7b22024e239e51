// Answers that come from elsewhere: the tables, known pitfalls, and an oracle for random chains.
#include "support/conformance.hpp"

#include <cmath>
#include <limits>

#include "api/checks.hpp"
#include "support/guarded_buffer.hpp"
#include "support/random_cases.hpp"

namespace opslib::test {
namespace {

using detail::as_size;

template <class Op>
void check_table(const std::vector<table_case<Op>>& table, std::size_t rows) {
    EXPECT_EQ(table.size(), rows);
    for (const table_case<Op>& row : table) {
        SCOPED_TRACE(row.label);
        if (!row.operation) {
            EXPECT_FALSE(row.out) << row.operation.error().message();
            continue;
        }
        const result<shape> out = infer_shape(*row.operation, row.in);
        ASSERT_EQ(out.has_value(), row.out.has_value()) << out.error().message();
        if (out) {
            ASSERT_EQ(*out, *row.out);
            EXPECT_EQ(applied(*row.operation, row.in, *out), row.values);
        } else {
            EXPECT_TRUE(out.error().message().starts_with(Op::name));
            expect_refusal(*row.operation, row.in, out.error().code(), out.error().message());
        }
    }
}

TEST(Tables, Permute) { check_table(permute_table(), 300); }
TEST(Tables, NumPySlices) { check_table(numpy_table(), 600); }
TEST(Tables, OnnxSlices) { check_table(onnx_table(), 600); }
TEST(Tables, TensorFlowSlices) { check_table(tensorflow_table(), 800); }

TEST(Tables, Formats) {
    const std::vector<format_case> table = format_table();
    EXPECT_EQ(table.size(), 120U);
    for (const format_case& row : table) {
        SCOPED_TRACE(row.label);
        numbers src = counting(row.extents.count());
        for (index_t& value : src) ++value;
        const auto check = [&](const auto& backend) {
            numbers storage(row.storage.size(), preset);
            const view dst(storage, row.extents, *blocked::parse(row.tag));
            ASSERT_EQ(dst.storage_size(), std::ssize(storage));
            EXPECT_TRUE(succeeds(copy(backend, view(src, row.extents), dst)));
            EXPECT_EQ(storage, row.storage);
        };
        check(reference);
        check(cpu);
    }
}

// The kernel sweep runs other seeds on every kernel, but without sanitizers in the planner.
TEST(RandomChains, MatchTheOracle) {
    using pixel = element<3>;
    for (std::uint64_t seed = 1'000'000; seed < 1'001'500; ++seed) {
        const move_case move = random_case(seed, 400);
        std::vector<pixel> src(as_size(move.src.storage));
        std::vector<pixel> dst(as_size(move.dst.storage));
        const std::span<std::byte> written = std::as_writable_bytes(std::span(dst));
        fill_pattern(std::as_writable_bytes(std::span(src)));
        const std::vector<std::byte> expected =
            expected_bytes(move, std::as_bytes(std::span(src)), sizeof(pixel));
        const auto check = [&](const auto& backend) {
            std::ranges::fill(written, marker);
            EXPECT_TRUE(succeeds(with_call(move, src.data(), dst.data(), [&](const auto&... call) {
                return run(backend, call...);
            })));
            EXPECT_TRUE(std::ranges::equal(written, expected)) << case_text(move);
        };
        check(reference);
        check(cpu);
    }
}

TEST(Pitfalls, FastPathsHonourTheDestinationsStrides) {
    constexpr index_t m = preset;
    const numbers src = counting(4);
    numbers dst(12, m);
    EXPECT_TRUE(succeeds(copy(cpu, view(src, {4, 1}), view(dst.data() + 1, {4, 1}, {3, 1}))));
    EXPECT_EQ(dst, (numbers{m, 0, m, m, 1, m, m, 2, m, m, 3, m}));
}

TEST(Pitfalls, AnUnchangedShapeIsNotTheIdentity) {
    EXPECT_EQ(applied(permute_op({0, 2, 1}), {2, 2, 2}, {2, 2, 2}),
              (numbers{0, 2, 1, 3, 4, 6, 5, 7}));
    EXPECT_EQ(applied(slice_op({range{.step = -1}}), {2, 2}, {2, 2}), (numbers{2, 3, 0, 1}));
}

TEST(Pitfalls, EmptyAxisWithANegativeStep) {
    EXPECT_EQ(applied(slice_op::from_onnx({1}, {0}, {0}, {-1}), {0, 6}, {0, 6}), numbers{});
    EXPECT_EQ(applied(slice_op({range{.step = -1}}), {0, 6}, {0, 6}), numbers{});
}

TEST(Pitfalls, ExtremeBoundsAndStepsDoNotOverflow) {
    constexpr index_t most = std::numeric_limits<index_t>::max();
    constexpr index_t least = std::numeric_limits<index_t>::min();
    EXPECT_EQ(applied(*slice_op::parse("449::9223372036854775807"), {875}, {1}), numbers{449});
    EXPECT_EQ(applied(slice_op({range{449, least, least}}), {875}, {1}), numbers{449});
    EXPECT_EQ(applied(slice_op({range{least, most, most}}), {875}, {1}), numbers{0});
    EXPECT_EQ(applied(slice_op({range{most, least, -1}}), {3}, {3}), (numbers{2, 1, 0}));
    EXPECT_EQ(applied(slice_op::from_onnx({most}, {least}, {}, {least}), {3}, {1}), numbers{2});
    EXPECT_EQ(applied(slice_op::from_tensorflow({most}, {least}, {least}), {3}, {1}), numbers{2});
    const slice_op last({range{.step = least}});
    EXPECT_EQ(applied(last | last, {3, 2}, {1, 2}), (numbers{4, 5}));
}

TEST(Pitfalls, ClampingDependsOnTheStepsSign) {
    EXPECT_EQ(applied(slice_op::from_onnx({5}, {0}, {}, {-1}), {3}, {2}), (numbers{2, 1}));
}

TEST(Pitfalls, ShrinkingAtANegativeIndex) {
    EXPECT_EQ(applied(slice_op::from_tensorflow({-1}, {0}, {1}, {.shrink_axis_mask = 1}), {4}, {}),
              numbers{3});
}

TEST(Pitfalls, MaskBitsAfterAnEllipsis) {
    const slice_op part = slice_op::from_tensorflow(
        {0, 0, 2}, {0, 1, 0}, {1, 1, 1}, {.begin_mask = 2, .end_mask = 4, .ellipsis_mask = 1});
    EXPECT_EQ(applied(part, {2, 2, 2, 4}, {2, 2, 1, 2}), (numbers{2, 3, 10, 11, 18, 19, 26, 27}));
}

TEST(Pitfalls, FewerChannelsThanOneBlock) {
    const numbers values = counting(35);
    const std::vector<float> src(values.begin(), values.end());
    std::vector<float> dst(40, std::nanf(""));
    EXPECT_TRUE(succeeds(copy(cpu, view<const float, nchw>(src, {1, 7, 1, 5}),
                              view<float, nChw8c>(dst, {1, 7, 1, 5}))));
    for (std::size_t i = 0; i < 40; ++i) EXPECT_EQ(dst[i], i % 8 == 7 ? 0 : src[i % 8 * 5 + i / 8]);
}

// The kernel sweep repeats this above the streaming threshold.
TEST(Pitfalls, UnalignedDestinations) {
    const numbers src = counting(125'000);
    const numbers expected = applied(permute_op({2, 1, 0}), {50, 50, 50}, {50, 50, 50});
    const guarded_buffer memory(1'000'064);
    for (const int past_a_line : {1, 2}) {
        index_t* const dst = reinterpret_cast<index_t*>(memory.front(0).data()) + past_a_line;
        EXPECT_TRUE(
            succeeds(permute<2, 1, 0>(cpu, view(src, {50, 50, 50}), view(dst, {50, 50, 50}))));
        EXPECT_TRUE(std::equal(expected.begin(), expected.end(), dst));
    }
}

TEST(Pitfalls, OverlapWithinARow) {
    numbers x = counting(9);
    EXPECT_TRUE(succeeds(run(cpu, slice_op({0, range{1, 3}}) | into_op({0, range{0, 2}}),
                             view(x, {3, 3}), view(x, {3, 3}))));
    EXPECT_EQ(x, (numbers{1, 2, 2, 3, 4, 5, 6, 7, 8}));
}

}  // namespace
}  // namespace opslib::test
