#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <set>

#include <opslib/cast.hpp>
#include <opslib/concat.hpp>
#include <opslib/dispatch.hpp>
#include <opslib/gather.hpp>
#include <opslib/permute.hpp>
#include <opslib/scatter.hpp>

#include "support/cramped_limits.hpp"
#include "support/element.hpp"
#include "support/random_cases.hpp"
#include "threads/spawning_executor.hpp"

namespace opslib::test {
namespace {

using numbers = std::vector<index_t>;

const std::string_view picked_before_main = dispatch.instruction_set();

// An emulator is told the answer, for it shows the host's /proc/cpuinfo.
std::string expected_instruction_set() {
    if (const char* told = std::getenv("EXPECTED_INSTRUCTION_SET")) return told;
#if defined(__x86_64__)
    std::ifstream file("/proc/cpuinfo");
    const std::set<std::string> words(std::istream_iterator<std::string>(file), {});
    if (words.contains("avx512bw")) return "avx512bw";
    if (words.contains("avx2")) return "avx2";
    return words.contains("sse4_2") ? "sse4.2" : "sse2";
#else
    return xsimd::default_arch::name();
#endif
}

TEST(Dispatch, PicksTheBestInstructionSet) {
    EXPECT_EQ(dispatch.instruction_set(), expected_instruction_set());
    EXPECT_EQ(picked_before_main, expected_instruction_set());
}

TEST(Dispatch, WeavesRows) {
    const numbers narrow{-1, -2};
    const numbers wide = counting(40);
    numbers expected = wide;
    expected.insert(expected.begin() + 20, -2);
    expected.insert(expected.begin(), -1);
    numbers joined(42);
    const std::vector parts{view(narrow, {2, 1}), view(wide, {2, 20})};
    const auto plan = make_concat_plan(dispatch, parts, view(joined, {2, 21}), 1).value();
    plan.run({narrow.data(), wide.data()}, joined.data()).check();
    EXPECT_EQ(plan.kernel_name(), "weave");
    EXPECT_EQ(joined, expected);
}

TEST(Dispatch, TransposesAndNarrowsInPlace) {
    const cramped_limits limits(256, 4096);
    constexpr index_t rows = 211, columns = 223;
    numbers array = counting(rows * columns);
    std::vector<int> expected(array.size());
    const auto operation = permute_op({1, 0}) | cast_op<int>{};
    const view src(array, {rows, columns});
    const view dst(reinterpret_cast<int*>(array.data()), {columns, rows});
    run(dispatch, operation, src, view(expected, dst.shape())).check();
    const auto plan = make_plan(dispatch, operation, src, dst).value();
    const std::size_t bytes = expected.size() * sizeof(int);
    const std::size_t scratch = plan.scratch_bytes(src.data(), dst.data());
    EXPECT_TRUE(0 < scratch && scratch < bytes / 2) << scratch;
    plan.run(src.data(), dst.data()).check();
    EXPECT_EQ(std::memcmp(array.data(), expected.data(), bytes), 0);
}

// Calls `check(way, status)` after a direct call, and after running a plan of each kernel.
template <class Op, class Src, class Dst, class Check>
void for_each_way(const Op& operation, const Src& src, const Dst& dst, Check check) {
    check("direct", run(dispatch, operation, src, dst));
    for (const std::string_view kernel : *kernels_for(dispatch, operation, src, dst))
        check(kernel,
              make_plan(dispatch, operation, src, dst, {kernel})->run(src.data(), dst.data()));
}

TEST(Dispatch, EveryKernelRunsRandomChains) {
    using T = std::uint32_t;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        const move_case move = random_case(seed);
        std::vector<std::byte> src(static_cast<std::size_t>(move.src.storage) * sizeof(T));
        fill_pattern(src);
        const std::vector<std::byte> expected = expected_bytes(move, src, sizeof(T));
        std::vector<std::byte> dst(expected.size(), marker);
        with_call(move, reinterpret_cast<const T*>(src.data()), reinterpret_cast<T*>(dst.data()),
                  [&](const auto&... call) {
                      for_each_way(call..., [&](std::string_view way, const status& outcome) {
                          EXPECT_TRUE(outcome && dst == expected) << way << ", " << case_text(move);
                          dst.assign(dst.size(), marker);
                      });
                  });
    }
}

template <std::size_t Size>
void expect_like_the_reference(const shape& extents, const char* slice, const axes& order) {
    const auto operation = *slice_op::parse(slice) | permute_op(order);
    const shape out = *infer_shape(operation, extents);
    std::vector<element<Size>> src(static_cast<std::size_t>(extents.count()));
    fill_pattern(std::as_writable_bytes(std::span(src)));
    std::vector<element<Size>> expected(static_cast<std::size_t>(out.count()));
    std::vector<element<Size>> dst = expected;
    ASSERT_TRUE(run(reference, operation, view(src, extents), view(expected, out)));
    for_each_way(operation, view(src, extents), view(dst, out),
                 [&](std::string_view way, const status& outcome) {
                     const std::size_t bytes = dst.size() * Size;
                     EXPECT_TRUE(outcome && std::memcmp(dst.data(), expected.data(), bytes) == 0)
                         << way << ", " << Size << "-byte " << extents << " " << operation;
                     std::memset(dst.data(), 0, bytes);
                 });
}

template <std::size_t... Sizes>
void expect_for_sizes(const shape& extents, const char* slice, const axes& order) {
    (expect_like_the_reference<Sizes>(extents, slice, order), ...);
}

TEST(Dispatch, OneListOfKernelsServesEveryElementSize) {
    const auto expect = expect_for_sizes<1, 2, 3, 4, 8, 12, 16>;
    expect({67, 131}, "", {1, 0});
    expect({5, 300}, "1:, 7:", {0, 1});
    expect({3, 300}, ":, ::-1", {0, 1});
    expect({3, 600}, ":, ::2", {0, 1});
    expect({4, 4}, "", {1, 0});
    expect({2, 2, 2, 2, 2, 2, 2, 2, 2, 2}, "", {9, 8, 7, 6, 5, 4, 3, 2, 1, 0});
    for (const int channels : {2, 3, 4, 7}) {
        expect({301, channels}, "", {1, 0});
        expect({channels, 301}, "", {1, 0});
        expect({301, channels}, ":, ::-1", {0, 1});
    }
}

TEST(Dispatch, RunsTunedKernelsOnAnExecutor) {
    constexpr int side = 520;
    const std::vector<index_t> src = counting(index_t{side} * side);
    std::vector<index_t> dst(src.size());
    spawning_executor threads{2};
    const auto plan = *make_plan(dispatch.on(threads), permute_op({1, 0}), view(src, {side, side}),
                                 view(dst, {side, side}));
    EXPECT_NE(plan.kernel_name(), "reference");
    ASSERT_TRUE(plan.run(src.data(), dst.data()));
    EXPECT_EQ(threads.tasks_run, 2U);
    for (std::size_t i = 0; i < dst.size(); ++i) ASSERT_EQ(dst[i], i % side * side + i / side);
}

TEST(Dispatch, Gathers) {
    const std::vector<index_t> table = counting(16);
    const std::vector<int> rows{1, -2};
    std::vector<index_t> dst(16);
    const auto plan =
        *make_gather_plan(dispatch, view(table, {2, 8}), view(rows, {2}), view(dst, {2, 8}), 0);
    EXPECT_EQ(plan.kernel_name(), "pick_rows");
    ASSERT_TRUE(plan.run(table.data(), rows.data(), dst.data()));
    for (std::size_t i = 0; i < dst.size(); ++i) ASSERT_EQ(dst[i], (i + 8) % 16);
}

TEST(Dispatch, ScattersAndGathersWithAConversion) {
    const std::vector<index_t> updates = counting(300);
    const std::vector<int> rows{1, 0, -1};
    std::vector<float> cache(200);
    const auto plan = *make_scatter_plan(dispatch, view(updates, {3, 100}), view(rows, {3}),
                                         view(cache, {2, 100}), 0, cast_op<float>{});
    EXPECT_EQ(plan.kernel_name(), "pick_convert");
    ASSERT_TRUE(plan.run(updates.data(), rows.data(), cache.data()));
    std::vector<int> picked(6);
    ASSERT_TRUE(gather(dispatch, view(cache, {2, 100}), view(rows, {3}), view(picked, {2, 3}), 1,
                       cast_op<int>{}));
    EXPECT_EQ(picked, (std::vector<int>{101, 100, 199, 201, 200, 299}));
    ASSERT_TRUE(scatter_nd(dispatch, view(rows, {1}), view(rows, {1, 2}), view(picked, {2, 3})));
    EXPECT_EQ(picked, (std::vector<int>{101, 100, 199, 1, 200, 299}));
}

struct name_the_backend {
    static constexpr std::string_view name = "name_the_backend";
    static status infer_shapes(std::span<const shape> in, std::span<shape> out) {
        out[0] = in[0];
        return {};
    }
    static status run(reference_t, view<const char>, view<char> dst) {
        return dst() = 'r', status();
    }
    static status run(cpu_t, view<const char>, view<char> dst) { return dst() = 'c', status(); }
};

TEST(Dispatch, ACustomOpFallsBackToItsCpuOverload) {
    char letter = 0;
    ASSERT_TRUE(run(dispatch, name_the_backend{}, view(&letter, {}), view(&letter, {})));
    EXPECT_EQ(letter, 'c');
}

}  // namespace
}  // namespace opslib::test
