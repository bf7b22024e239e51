// Built with ThreadSanitizer, which fails the program on a race.
#include <gtest/gtest.h>

#include <cstring>
#include <numeric>

#include <opslib/reshape.hpp>
#include <opslib/scatter.hpp>

#include "support/cramped_limits.hpp"
#include "threads/large_moves.hpp"
#include "threads/spawning_executor.hpp"

namespace opslib::test {
namespace {

using element = std::uint32_t;

std::vector<std::byte> patterned(std::size_t bytes) {
    std::vector<std::byte> pattern(bytes);
    fill_pattern(pattern);
    return pattern;
}

TEST(Races, TasksOfOneCall) {
    for (const large_move& move : large_moves()) {
        if (move.element_size != sizeof(element)) continue;
        const std::vector<std::byte> src = patterned(move.source_bytes());
        std::vector<std::byte> dst(move.destination_bytes());
        spawning_executor threads{3};
        EXPECT_TRUE(run(cpu.on(threads), move.operation(), move.source<element>(src.data()),
                        move.destination<element>(dst.data())));
        EXPECT_GT(threads.tasks_run, 1U) << move.text();
    }
}

// Single elements, rows, and slices that are jobs of their own.
TEST(Races, EqualIndicesOfAScatter) {
    std::vector<element> updates(200'000);
    std::iota(updates.begin(), updates.end(), 0);
    for (const auto& [places, width] :
         {std::pair<index_t, index_t>{20'000, 1}, {300, 200}, {2, 40'000}}) {
        const index_t count = std::ssize(updates) / width;
        std::vector<index_t> indices(detail::as_size(count));
        std::vector<element> dst(detail::as_size(places * width)), expected(dst.size());
        for (index_t i = 0; index_t & index : indices) {
            index = i * i % places;
            std::copy_n(updates.begin() + i++ * width, width, expected.begin() + index * width);
        }
        spawning_executor threads{3};
        EXPECT_TRUE(scatter(cpu.on(threads), view(updates, {count, width}), view(indices, {count}),
                            view(dst, {places, width}), 0));
        EXPECT_TRUE(threads.tasks_run > 1 && dst == expected) << width;
    }
}

TEST(Races, SkippedTasks) {
    spawning_executor threads{.threads = 4, .skip_period = 3};
    std::vector<int> calls(8);
    cpu.on(threads).parallel_for(calls.size(), [&](std::size_t i) { ++calls[i]; });
    EXPECT_EQ(calls, std::vector<int>(8, 1));
}

TEST(Races, CallersOfOnePlan) {
    const large_move move{sizeof(element), {400, 401}, {1, 0}};
    const std::vector<std::byte> src = patterned(move.source_bytes());
    const auto source = move.source<element>(src.data());
    std::vector<element> expected(src.size() / sizeof(element));
    const auto destination = move.destination<element>(expected.data());
    ASSERT_TRUE(run(reference, move.operation(), source, destination));

    spawning_executor threads{2};
    const auto alone = *make_plan(cpu, move.operation(), source, destination);
    const auto shared = *make_plan(cpu.on(threads), move.operation(), source, destination);
    spawning_executor{4}.parallel_for(4, [&](std::size_t caller) {
        std::vector<element> dst(expected.size());
        std::memcpy(dst.data(), src.data(), src.size());
        // Half of the callers transpose in place, through scratch memory.
        const element* from = caller < 2 ? source.data() : dst.data();
        EXPECT_TRUE(caller % 2 == 0 ? alone.run(from, dst.data())
                                    : decltype(shared)(shared).run(from, dst.data()));
        EXPECT_TRUE(dst == expected);
    });
    EXPECT_GT(threads.tasks_run, 0U);
}

TEST(Races, WorkersInPlace) {
    const cramped_limits limits(256, 4096);
    spawning_executor threads{3};
    for (const auto& [rows, columns] :
         {std::pair<index_t, index_t>{61, 61}, {61, 67}, {128, 96}, {3, 2003}}) {
        std::vector<element> array(detail::as_size(rows * columns)), expected(array.size());
        std::iota(array.begin(), array.end(), 0);
        const view from(std::as_const(array), {rows, columns});
        ASSERT_TRUE(run(cpu, permute_op({1, 0}), from, view(expected, {columns, rows})));
        threads.tasks_run = 0;
        EXPECT_TRUE(run(cpu.on(threads), permute_op({1, 0}), from, view(array, {columns, rows})));
        EXPECT_TRUE(threads.tasks_run > 1 && array == expected) << rows << " by " << columns;
    }
}

// There is room for one piece, so the other callers make one pass.
TEST(Races, CallersOfAPlanWithABuffer) {
    const permute_op transpose({1, 0});
    const auto chain =
        transpose | reshape_op({61, 40}) | transpose | reshape_op({61, 40}) | transpose;
    std::vector<element> src(std::size_t{61} * 40), expected(src.size());
    std::iota(src.begin(), src.end(), 0);
    const view from(std::as_const(src), {61, 40});
    const view to(expected, {40, 61});
    ASSERT_TRUE(run(reference, chain, from, to));

    detail::tuning cramped = detail::generic_tuning;
    cramped.staging_bytes = 64;
    detail::forced_tuning = &cramped;
    const auto plan = *make_plan(cpu, chain, from, to, {"stages"});
    detail::forced_tuning = nullptr;
    spawning_executor{4}.parallel_for(4, [&](std::size_t) {
        for (int i = 0; i < 20; ++i) {
            std::vector<element> dst(src.size());
            EXPECT_TRUE(plan.run(src.data(), dst.data()) && dst == expected);
        }
    });
}

}  // namespace
}  // namespace opslib::test
