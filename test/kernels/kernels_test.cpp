#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include <opslib/cpu/processor.hpp>

#include "kernels/families.hpp"
#include "kernels/sweep.hpp"
#include "support/architecture.hpp"
#include "support/conformance.hpp"
#include "support/random_cases.hpp"

namespace opslib::test {
namespace {

using detail::as_index;
using detail::as_size;

// A kernel that touches a guard page dies before it can be reported, so the case is kept here.
const move_case* running_case = nullptr;
std::size_t running_size = 0;

std::string running_text() {
    return case_text(*running_case) + ", " + std::to_string(running_size) + "-byte elements";
}

void report_crash(int signal) {
    if (running_case) std::fprintf(stderr, "Crashed in %s\n", running_text().c_str());
    std::signal(signal, SIG_DFL);
}

// Checks each case, or one in OPSLIB_SWEEP_EVERY, and stops reporting after a few failures.
case_sink checking(const mover& calls, const case_sink& check) {
    const char* const given = std::getenv("OPSLIB_SWEEP_EVERY");
    const unsigned long every = given ? std::max(std::stoul(given), 1UL) : 1;
    return [&calls, check, every, dice = std::mt19937_64(calls.element_size),
            failures = 0](const move_case& move) mutable {
        if (failures == 3 || dice() % every != 0) return;
        running_case = &move;
        running_size = calls.element_size;
        try {
            check(move);
        } catch (const std::exception& failure) {
            ++failures;
            ADD_FAILURE() << running_text() << ": " << failure.what();
        }
        running_case = nullptr;
    };
}

// Tiles are up to 64 bytes a side, or 64 pixels of three bytes, 32 of six and 16 of twelve.
index_t twice_the_tile(const mover& calls) {
    const index_t size = as_index(calls.element_size);
    return size > 16 ? 10 : 128 / (size & -size) + 2;
}

class SmallShapes : public testing::TestWithParam<std::size_t> {};

TEST_P(SmallShapes, MatchTheReference) {
    sweep cases;
    for (const mover& calls : movers())
        small_families()[GetParam()].generate(
            twice_the_tile(calls),
            checking(calls, [&](const move_case& move) { cases.check(move, calls); }));
}

INSTANTIATE_TEST_SUITE_P(Kernels, SmallShapes,
                         testing::Range(std::size_t{0}, small_families().size()),
                         [](const auto& tested) { return small_families()[tested.param].name; });

TEST(Kernels, MediumShapesMatchTheReferenceUnderEveryTuning) {
    sweep cases;
    for (const mover& calls : movers())
        shapes_of_size(
            400'000 / as_index(calls.element_size),
            checking(calls, [&](const move_case& move) { cases.check(move, calls, true); }));
}

TEST(Kernels, RandomShapesMatchTheReferenceUnderEveryTuning) {
    sweep cases;
    unsigned seed = 0;
    for (const mover& calls : movers())
        random_shapes(
            150'000 / as_index(calls.element_size), ++seed,
            checking(calls, [&](const move_case& move) { cases.check(move, calls, true); }));
}

TEST(Kernels, ShapesLargerThanTheCachesMatchTheReference) {
    constexpr index_t bytes = index_t{9} << 20;
    ASSERT_EQ(detail::residence_of(bytes), detail::residence::memory);
    sweep cases(2 * bytes);
    const auto check = [&](std::size_t size, int first, int every) {
        const mover& calls = mover_of_size(size);
        const case_sink sink =
            checking(calls, [&](const move_case& move) { cases.check_best(move, calls); });
        int position = 0;
        shapes_of_size(bytes / as_index(size), [&](const move_case& move) {
            if (position++ % every == first) sink(move);
        });
    };
    check(1, 0, 11);
    check(4, 1, 2);
    check(8, 0, 4);
    check(12, 2, 4);
}

TEST(Kernels, PassTheConformanceTables) {
    sweep cases;
    const std::vector<move_case> moves = conformance_moves();
    for (const mover& calls : movers())
        std::ranges::for_each(
            moves, checking(calls, [&](const move_case& move) { cases.check(move, calls); }));
}

TEST(Kernels, PassTheConformanceTablesThroughTheirOwnTag) {
    sweep cases;
    const mover& calls = mover_of_size(4);
    std::ranges::for_each(conformance_moves(), checking(calls, [&](const move_case& move) {
                              cases.check_runner(
                                  move, calls,
                                  std::bind_front(architecture_under_test().run_words, move));
                          }));
}

TEST(Kernels, RandomChainsAndLayoutsMatchTheOracle) {
    sweep cases;
    std::uint64_t seed = 0;
    for (const mover& calls : movers()) {
        const case_sink check =
            checking(calls, [&](const move_case& move) { cases.check(move, calls); });
        for (int i = 0; i < 500; ++i)
            if (const move_case move = random_case(seed++);
                move.src.storage + move.dst.storage < 40'000)
                check(move);
    }
}

// Rows lie against pages that fault, so a kernel that reads across a wide gap crashes.
TEST(Kernels, DoNotReadWideGapsBetweenRows) {
    const auto page = static_cast<index_t>(sysconf(_SC_PAGESIZE));
    constexpr index_t most_rows = 67;
    const index_t pitch = 6 * page;  // a whole number of pixels too
    const guarded_buffer memory(as_size(most_rows * pitch));
    std::byte* const pages = memory.front(0).data();
    for (index_t row = 0; row < most_rows; ++row) {
        fill_pattern({pages + row * pitch + row, as_size(page - row)});
        ASSERT_EQ(mprotect(pages + row * pitch + page, as_size(pitch - page), PROT_NONE), 0);
    }

    for (const mover& calls : movers()) {
        const index_t size = as_index(calls.element_size);
        if (pitch % size != 0) continue;
        index_t row_bytes = 0;
        const case_sink check = checking(calls, [&](const move_case& move) {
            for (const std::byte* src : {pages, pages + page - row_bytes}) {
                std::vector<std::byte> expected(as_size(move.dst.storage * size));
                calls.plan(move, "reference")(src, expected.data()).check();
                for (const std::string_view kernel : calls.kernels_for(move)) {
                    std::vector<std::byte> written(expected.size());
                    calls.plan(move, kernel)(src, written.data()).check();
                    if (!same_bytes(written, expected))
                        throw std::runtime_error(std::string(kernel));
                }
            }
        });
        for (index_t n = 1; n <= twice_the_tile(calls); ++n) {
            const auto check_copy = [&](const shape& extents, const strides& steps, index_t row) {
                row_bytes = row * size;
                check(plain_move("copy", tensor_spec::with_strides(extents, steps),
                                 tensor_spec::dense(extents)));
            };
            const index_t down = pitch / size;
            for (const index_t rows : {index_t{3}, index_t{17}, most_rows})
                check_copy({n, rows}, {1, down}, n);
            for (const index_t step : {1, -1, 2, -3, 4})
                check_copy({5, n}, {down, step}, (n - 1) * std::abs(step) + 1);
            check_copy({n, 17}, {3, down}, 3 * n - 2);
            check_copy({3, 5, n}, {1, down, 3}, 3 * n);
            check_copy({3, 5, n}, {1, down, 4}, 4 * n - 1);
            check_copy({5, n, 3}, {down, 4, -1}, 4 * n - 1);
            check_copy({n, 3, 3}, {1, down, 1}, n + 2);
            check_copy({n, 3, 3}, {2, down, 1}, 2 * n + 1);
            check_copy({n, 2, 3, 3}, {1, 3 * down, down, 1}, n + 2);
        }
    }
}

TEST(Kernels, AreAllReachedByTheSmallShapes) {
    sweep cases;
    std::set<std::string_view> listed;
    for (const mover& calls : movers()) {
        for (const detail::kernel& kernel : calls.kernels) listed.insert(kernel.name);
        std::mt19937 dice;
        for (const family& shapes : small_families())
            shapes.generate(twice_the_tile(calls), [&](const move_case& move) {
                if (dice() % 64 == 0) cases.check(move, calls);
            });
    }
    if (!architecture_under_test().shuffles_bytes) {
        listed.erase("cells");
        listed.erase("nines");
    }
    EXPECT_EQ(cases.exercised(), listed);
}

}  // namespace
}  // namespace opslib::test

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    std::signal(SIGSEGV, opslib::test::report_crash);
    return RUN_ALL_TESTS();
}
