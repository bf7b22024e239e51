// How planning, running and a plan's memory grow with the parts of a concat or a split.
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <random>
#include <stdexcept>

#include <opslib/affine.hpp>
#include <opslib/concat.hpp>
#include <opslib/pad.hpp>
#include <opslib/split.hpp>

#include "chains/cases.hpp"

namespace bench {
namespace {

using window = opslib::view<float, opslib::strided>;

constexpr index_t part_rows = 4;
constexpr index_t part_columns = 64;

template <class Body>
double least_nanoseconds(const Body& body) {
    double least = 1e300;
    for (int round = 0; round < 3; ++round) {
        const auto start = std::chrono::steady_clock::now();
        body();
        const std::chrono::duration<double, std::nano> taken =
            std::chrono::steady_clock::now() - start;
        least = std::min(least, taken.count());
    }
    return least;
}

double heap_bytes() {
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

// `make(backend)` gives a plan, and `run(plan)` runs it within `memory`.
template <class Make, class Run>
void time_parts(const char* name, index_t parts, std::vector<float>& memory, const Make& make,
                const Run& run) {
    const auto result_on = [&](const auto& backend) {
        std::iota(memory.begin(), memory.end(), 0.F);
        run(*make(backend)).check();
        return memory;
    };
    if (result_on(opslib::cpu) != result_on(opslib::reference))
        throw std::runtime_error(std::string(name) + " is wrong");
    const double planning = least_nanoseconds([&] { make(opslib::cpu).error().check(); });
    const double before = heap_bytes();
    const auto plan = *make(opslib::cpu);
    const double bytes = heap_bytes() - before;
    const double running = least_nanoseconds([&] { run(plan).check(); });
    const auto count = static_cast<double>(parts);
    std::printf("%-16s %8.0f %10.0f %10.0f %10.0f\n", name, count, planning / count,
                running / count, bytes / count);
}

// Everything lies in one array of 6 rows: the parts on the left, in a random order, and the joined
// tensor on the right.
void time_all(index_t parts) {
    const index_t pitch = parts * (2 * part_columns + 2);
    std::vector<float> memory(static_cast<std::size_t>((part_rows + 2) * pitch));
    float* const joined = memory.data() + parts * part_columns;
    std::vector<float*> pointers;
    for (index_t i = 0; i < parts; ++i) pointers.push_back(memory.data() + i * part_columns);
    std::ranges::shuffle(pointers, std::mt19937(1));  // NOLINT(cert-msc51-cpp): the same each run
    const std::vector pieces(pointers.size(),
                             window(nullptr, {part_rows, part_columns}, {pitch, 1}));
    const window whole(nullptr, {part_rows, parts * part_columns}, {pitch, 1});

    const auto time_concat = [&](const char* name, const window& dst, const auto& each) {
        time_parts(
            name, parts, memory,
            [&](const auto& backend) { return make_concat_plan(backend, pieces, dst, 1, each); },
            [&](const auto& plan) { return plan.run(pointers, joined); });
    };
    const auto time_split = [&](const char* name, float* src, const auto& first) {
        time_parts(
            name, parts, memory,
            [&](const auto& backend) { return make_split_plan(backend, whole, pieces, 1, first); },
            [&](const auto& plan) { return plan.run(src, pointers); });
    };
    time_concat("concat", whole, opslib::copy_op{});
    time_concat("concat_padded",
                window(nullptr, {part_rows + 2, parts * (part_columns + 2)}, {pitch, 1}),
                opslib::pad_op({1, 1}, {1, 1}));
    time_split("split", joined, opslib::copy_op{});
    const std::vector<float> scales(static_cast<std::size_t>(parts * part_columns), 2);
    time_split("split_scaled", joined, opslib::affine_op::along(1, scales));
    time_split("split_overlap", memory.data(), opslib::copy_op{});
}

}  // namespace

void print_growth_with_parts(index_t most_parts) {
    std::printf("parts: f32 (4, 64) on axis 1, one thread; all figures are for each part\n");
    std::printf("%-16s %8s %10s %10s %10s\n", "name", "parts", "plan_ns", "run_ns", "plan_bytes");
    for (const index_t parts : {most_parts / 100, most_parts / 10, most_parts}) time_all(parts);
}

}  // namespace bench
