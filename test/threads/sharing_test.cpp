// How work divides, seen by running the tasks one at a time and noting the bytes that each writes.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "support/guarded_buffer.hpp"
#include "support/kernels.hpp"
#include "support/random_cases.hpp"
#include "threads/large_moves.hpp"

namespace opslib::test {
namespace {

constexpr std::size_t line_size = 64;
constexpr std::size_t largest_unit = std::size_t{80} << 10;  // that a kernel does not divide

// An executor that owns a destination, and takes each task's bytes out of it when the task ends.
class recorder {
public:
    // The destination starts `offset` bytes into a cache line.
    recorder(std::size_t threads, std::size_t bytes, std::size_t offset)
        : threads_(threads),
          offset_(offset),
          bytes_(bytes),
          taken_((offset + bytes) / line_size + 1),
          memory_(taken_.size() * line_size),
          lines_(memory_.front(taken_.size() * line_size)),
          collected_(lines_.size(), marker) {
        std::memcpy(lines_.data(), collected_.data(), lines_.size());
    }

    std::size_t concurrency() const { return threads_; }

    template <class F>
    void parallel_for(std::size_t count, const F& body) {
        take_serial_work();
        std::vector<int> writers(taken_.size());
        std::vector<std::size_t> loads(threads_);
        for (std::size_t i = 0; i < count; ++i) {
            body(i);
            *std::ranges::min_element(loads) += take_bytes(writers);
        }
        longest_path += std::ranges::max(loads);
        for (const int tasks : writers) shared_lines += tasks > 1;
        ++rounds;
    }

    std::byte* destination() const { return &lines_[offset_]; }

    // Ends the recording.
    bool wrote(const std::vector<std::byte>& expected) {
        take_serial_work();
        return std::memcmp(&collected_[offset_], expected.data(), bytes_) == 0;
    }

    std::size_t rounds = 0;
    std::size_t longest_path = 0;  // bytes that are written one after another
    std::size_t shared_lines = 0;
    std::size_t bytes_written_twice = 0;

private:
    void take_serial_work() {
        std::vector<int> writers(taken_.size());
        longest_path += take_bytes(writers);
    }

    std::size_t take_bytes(std::vector<int>& writers) {
        static const std::vector<std::byte> blank(line_size, marker);
        std::size_t count = 0;
        for (std::size_t line = 0; line < taken_.size(); ++line) {
            std::byte* const now = &lines_[line * line_size];
            if (std::memcmp(now, blank.data(), line_size) == 0) continue;
            std::byte* const kept = &collected_[line * line_size];
            std::uint64_t written = ~std::uint64_t{0};
            if (std::memchr(now, std::to_integer<int>(marker), line_size)) {
                for (std::size_t i = 0; i < line_size; ++i)
                    if (now[i] == marker) {
                        written ^= std::uint64_t{1} << i;
                        now[i] = kept[i];
                    }
            }
            std::memcpy(kept, now, line_size);
            std::memcpy(now, blank.data(), line_size);
            count += static_cast<std::size_t>(std::popcount(written));
            bytes_written_twice += static_cast<std::size_t>(std::popcount(written & taken_[line]));
            taken_[line] |= written;
            ++writers[line];
        }
        return count;
    }

    std::size_t threads_;
    std::size_t offset_;
    std::size_t bytes_;
    std::vector<std::uint64_t> taken_;  // a bit for each byte
    guarded_buffer memory_;
    std::span<std::byte> lines_;
    std::vector<std::byte> collected_;
};

template <class T>
void expect_fair_shares(const large_move& move) {
    std::vector<std::byte> src(move.source_bytes());
    fill_pattern(src);
    const auto source = move.source<T>(src.data());
    const std::size_t bytes = move.destination_bytes();
    std::vector<std::byte> expected(bytes);
    make_plan(cpu, move.operation(), source, move.destination<T>(nullptr), {.kernel = "reference"})
        ->run(source.data(), reinterpret_cast<T*>(expected.data()))
        .check();

    for (const std::size_t threads : {2U, 3U, 7U}) {
        recorder record(threads, bytes, threads == 3 ? 0 : 16);
        const auto destination = move.destination<T>(record.destination());
        const auto plan = *make_plan(cpu.on(record), move.operation(), source, destination);
        SCOPED_TRACE(move.text() + " on " + std::to_string(threads) + "\n" + to_string(plan));
        ASSERT_TRUE(threads == 2 ? plan.run(source.data(), destination.data())
                                 : run(cpu.on(record), move.operation(), source, destination));
        EXPECT_TRUE(record.wrote(expected));
        EXPECT_EQ(record.bytes_written_twice, 0U);
        EXPECT_LE(record.longest_path, bytes / threads + largest_unit);
        // Where two shares meet, a kernel that works in blocks cuts across the destination's rows.
        const bool in_blocks = to_string(plan).find("written in a row") != std::string::npos;
        EXPECT_LE(record.shared_lines / (threads - 1), bytes / line_size / (in_blocks ? 30 : 500));
    }
}

TEST(Sharing, LargeMovesDivideEvenlyAndShareFewCacheLines) {
    for (const detail::tuning& row : detail::tunings) {
        SCOPED_TRACE(row.name);
        detail::forced_tuning = &row;
        for (const large_move& move : large_moves()) {
            if (move.element_size == 1) expect_fair_shares<element<1>>(move);
            if (move.element_size == 3) expect_fair_shares<element<3>>(move);
            if (move.element_size == 4) expect_fair_shares<element<4>>(move);
            if (move.element_size == 8) expect_fair_shares<element<8>>(move);
        }
    }
    detail::forced_tuning = nullptr;
}

TEST(Sharing, SmallMovesStayOnTheCallingThread) {
    for (const index_t side : {0, 1, 4, 64, 200}) {
        const std::vector<float> src(static_cast<std::size_t>(side * side));
        recorder record(8, src.size() * sizeof(float), 0);
        const view source(src, {side, side});
        const view destination(reinterpret_cast<float*>(record.destination()), {side, side});
        EXPECT_TRUE(permute(cpu.on(record), source, destination, {1, 0}));
        EXPECT_TRUE(make_plan(cpu.on(record), permute_op({1, 0}), source, destination)
                        ->run(source.data(), destination.data()));
        EXPECT_EQ(record.rounds, 0U) << side;
    }
}

// Cuts small calls as the executor's tasks cut large ones, which reaches every ragged edge.
template <class T>
void expect_disjoint_units(const move_case& move) {
    std::vector<std::byte> src(static_cast<std::size_t>(move.src.storage) * sizeof(T));
    fill_pattern(src);
    const std::vector<std::byte> expected = expected_bytes(move, src, sizeof(T));
    const auto plans = with_null_call<T>(move, [](const auto&... call) {
        std::vector<plan<cpu_t, T>> made;
        for (const auto kernel : *kernels_for(cpu, call...))
            made.push_back(*make_plan(cpu, call..., {kernel}));
        return made;
    });
    for (const auto& plan : plans) {
        const auto* const jobs =
            static_cast<const detail::schedule<detail::host_device>&>(detail::internals::of(plan))
                .jobs();
        if (!jobs || plan.kernel_name() == "reference") continue;
        constexpr index_t shares = 5;
        recorder record(shares, expected.size(), sizeof(T));
        std::byte* const operands[] = {src.data() + move.src.origin * index_t{sizeof(T)},
                                       record.destination() + move.dst.origin * index_t{sizeof(T)}};
        record.parallel_for(shares, [&](std::size_t share) {
            jobs->run([&](std::size_t i) { return operands[i]; }, static_cast<index_t>(share),
                      shares);
        });
        ASSERT_TRUE(record.wrote(expected)) << case_text(move) << "\n" << plan;
        ASSERT_EQ(record.bytes_written_twice, 0U) << case_text(move) << "\n" << plan;
    }
}

TEST(Sharing, NoKernelWritesOutsideItsShare) {
    for (std::uint64_t seed = 0; seed < 400 && !HasFailure(); ++seed) {
        const move_case move = random_case(seed, 20000);
        expect_disjoint_units<element<1>>(move);
        expect_disjoint_units<element<4>>(move);
    }
}

}  // namespace
}  // namespace opslib::test
