#include <gtest/gtest.h>
#include <oneapi/tbb/task_group.h>

#include <numeric>

#include <opslib/accumulate.hpp>
#include <opslib/gather.hpp>
#include <opslib/openmp.hpp>
#include <opslib/permute.hpp>
#include <opslib/tbb.hpp>

#include "support/kernels.hpp"
#include "threads/spawning_executor.hpp"

namespace opslib::test {
namespace {

static_assert(executor<openmp_executor> && executor<const tbb_executor> && !executor<int>);

template <class Executor>
concept can_run_on = requires { cpu.on(std::declval<Executor>()); };
static_assert(can_run_on<openmp_executor&> && !can_run_on<openmp_executor>,
              "A temporary executor would not outlive its plans.");

template <class Executor>
void expect_working(Executor& threads) {
    for (const std::size_t count : {0U, 1U, 3U, 100U, 2500U}) {
        std::vector<int> calls(count);
        cpu.on(threads).parallel_for(count, [&](std::size_t i) { ++calls[i]; });
        EXPECT_EQ(calls, std::vector<int>(count, 1));
    }
    constexpr int rows = 700;
    constexpr int columns = 801;
    std::vector<std::int32_t> src(std::size_t{rows} * columns);
    std::iota(src.begin(), src.end(), 0);
    std::vector<std::int32_t> dst(src.size(), -1);
    ASSERT_TRUE(
        permute(cpu.on(threads), view(src, {rows, columns}), view(dst, {columns, rows}), {1, 0}));
    for (std::size_t i = 0; i < dst.size(); ++i) ASSERT_EQ(dst[i], i % rows * columns + i / rows);
}

struct by_reference_executor {
    static std::size_t concurrency() { return 2; }
    template <class Task>
    static void parallel_for(std::size_t count, Task& task) {
        for (std::size_t i = 0; i < count; ++i) task(i);
    }
};

TEST(Executors, MayTakeTheTaskByReference) {
    by_reference_executor threads;
    expect_working(threads);
}

TEST(Executors, AnyConcurrencyWorks) {
    for (const std::size_t count : {std::size_t{0}, std::size_t{1}, std::size_t{5}, SIZE_MAX}) {
        spawning_executor threads{count};
        expect_working(threads);
    }
}

TEST(Executors, SkippedTasksRunExactlyOnce) {
    for (const std::size_t period : {1U, 2U, 3U}) {
        spawning_executor threads{.threads = 4, .skip_period = period};
        expect_working(threads);

        const std::vector<float> ones(std::size_t{1} << 18, 1);
        std::vector<float> sums = ones;
        const view src(ones, {512, 512});
        const view dst(sums, {512, 512});
        ASSERT_TRUE(run(cpu.on(threads), accumulate_op(1, 1), src, dst));
        EXPECT_TRUE(sums == std::vector<float>(ones.size(), 2));

        const std::vector<int> rows(512);
        ASSERT_TRUE(gather(cpu.on(threads), src, view(rows, {512}), dst, 0));
        EXPECT_TRUE(sums == ones);
    }
}

TEST(Executors, OpenMpUsesTheThreadsThatItIsGiven) {
    const openmp_executor threads(3);
    EXPECT_EQ(threads.concurrency(), 3U);
    std::vector<int> used(3);
    threads.parallel_for(3, [&](std::size_t i) { used[i] = omp_get_thread_num(); });
    EXPECT_EQ(used, (std::vector<int>{0, 1, 2}));
    expect_working(threads);
}

TEST(Executors, OpenMpFollowsTheRuntime) {
    const openmp_executor threads;
    omp_set_num_threads(4);
    omp_set_max_active_levels(1);
    EXPECT_EQ(threads.concurrency(), 4U);
    threads.parallel_for(2, [&](std::size_t) {
        EXPECT_EQ(threads.concurrency(), 1U);
        expect_working(threads);
    });
}

TEST(Executors, TbbRunsInItsArena) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 4);
    tbb::task_arena arena(3);
    const tbb_executor threads(arena);
    EXPECT_EQ(threads.concurrency(), 3U);
    threads.parallel_for(4, [](std::size_t) { EXPECT_EQ(tbb_executor().concurrency(), 3U); });
    expect_working(threads);
}

TEST(Executors, TbbOutlastsACancelledGroup) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 4);
    tbb::task_arena(3).execute([] {
        tbb::task_group group;
        group.run_and_wait([&] {
            group.cancel();
            const tbb_executor threads;
            std::vector<int> calls(5);
            threads.parallel_for(calls.size(), [&](std::size_t i) { ++calls[i]; });
            EXPECT_EQ(calls, std::vector<int>(5, 1));
            expect_working(threads);
        });
    });
}

TEST(Executors, TbbObeysAGlobalLimit) {
    const tbb_executor threads;
    expect_working(threads);
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 1);
    EXPECT_EQ(threads.concurrency(), 1U);
}

}  // namespace
}  // namespace opslib::test
