// opslib's transposition across ranks, beside MPI_Alltoallw.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <stdexcept>

#include "mpi/alltoallw.hpp"
#include "support/command_line.hpp"

namespace bench {
namespace {

namespace mpi = opslib::mpi;
using opslib::view;

constexpr const char* usage = R"(Usage: bench/run mpi [OPTION]...

Times transpositions of doubles across ranks, beside MPI_Alltoallw. RANKS in the environment sets
their number (2).
)";

struct transposition_case {
    const char* name;
    opslib::shape whole;
    mpi::transposition how;
};

const transposition_case cases[] = {
    {"slab_16", {16, 16, 16}, {0, 1}},
    {"slab_32", {32, 32, 32}, {0, 1}},
    {"slab_64", {64, 64, 64}, {0, 1}},
    {"slab_256", {256, 256, 256}, {0, 1}},
    {"slab_256_back", {256, 256, 256}, {1, 0}},
    {"pencil_32", {32, 32, 32}, {1, 2}},
    {"pencil_64", {64, 64, 64}, {1, 2}},
    {"pencil_256", {256, 256, 256}, {1, 2}},
    {"pencil_uneven", {201, 255, 129}, {2, 1}},
    {"rows_to_columns", {4096, 4096}, {0, 1}},
    {"components", {1 << 20, 6}, {0, 1}},
    {"swap_64", {64, 64, 64}, {0, 0, {1, 0, 2}}},
    {"swap_256", {256, 256, 256}, {0, 0, {1, 0, 2}}},
    {"rotate_256", {256, 256, 256}, {0, 0, {2, 0, 1}}},
    {"reverse_uneven", {201, 255, 129}, {0, 0, {2, 1, 0}}},
    {"matrix_512", {512, 512}, {0, 0, {1, 0}}},
    {"matrix_4096", {4096, 4096}, {0, 0, {1, 0}}},
};

struct settings {
    std::string match;
    index_t rounds = 7;
    index_t turn_ms = 10;
};

// Per call, on the slowest rank.
double seconds_for(const std::function<void()>& call, index_t times) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (index_t i = 0; i < times; ++i) call();
    double seconds = (MPI_Wtime() - start) / static_cast<double>(times);
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

// The contenders take turns, so that a change of load touches them all alike.
std::vector<double> median_seconds(const std::vector<std::function<void()>>& contenders,
                                   const settings& chosen) {
    std::vector<index_t> times;
    for (const auto& call : contenders) {
        const double fitting = static_cast<double>(chosen.turn_ms) / 1e3 / seconds_for(call, 1);
        times.push_back(static_cast<index_t>(std::clamp(fitting, 1.0, 1e6)));
    }
    std::vector<std::vector<double>> turns(contenders.size());
    for (index_t round = 0; round < chosen.rounds; ++round)
        for (std::size_t i = 0; i < contenders.size(); ++i)
            turns[i].push_back(seconds_for(contenders[i], times[i]));
    std::vector<double> medians;
    for (std::vector<double>& seconds : turns) {
        std::ranges::sort(seconds);
        medians.push_back(seconds[seconds.size() / 2]);
    }
    return medians;
}

// The seconds of: a plan; a one-off call; subarrays; and, if the case permutes, subarrays followed
// by a local permute, and permuting datatypes.
std::vector<double> measure(const transposition_case& task, int rank, const settings& chosen) {
    const opslib::axes& order = task.how.order;
    const index_t to = order.empty() ? task.how.dst_axis : order[task.how.dst_axis];
    const opslib::shape before =
        mpi::part_of(task.whole, task.how.src_axis, MPI_COMM_WORLD)->extents;
    const opslib::shape between = mpi::part_of(task.whole, to, MPI_COMM_WORLD)->extents;
    const opslib::shape after =
        order.empty() ? between : *infer_shape(opslib::permute_op(order), between);

    std::vector<double> src(static_cast<std::size_t>(before.count()));
    std::iota(src.begin(), src.end(), 1e9 * rank);
    std::vector<double> dst(static_cast<std::size_t>(after.count()));
    std::vector<double> unpermuted(order.empty() ? 0 : dst.size());
    const view from(src, before);
    const view into(dst, after);

    auto plan = *mpi::make_plan(opslib::cpu, from, into, task.how, MPI_COMM_WORLD);
    const alltoallw subarrays(task.whole, task.how.src_axis, to, {});
    const alltoallw permuting(task.whole, task.how.src_axis, to, order);
    std::vector<std::function<void()>> contenders{
        [&] { plan.run(src.data(), dst.data()).check(); },
        [&] { mpi::transpose(opslib::cpu, from, into, task.how, MPI_COMM_WORLD).check(); },
        [&] { subarrays.run(src.data(), dst.data()); }};
    if (!order.empty()) {
        contenders.emplace_back([&] {
            subarrays.run(src.data(), unpermuted.data());
            run(opslib::cpu, opslib::permute_op(order), view(unpermuted, between), into).check();
        });
        contenders.emplace_back([&] { permuting.run(src.data(), dst.data()); });
    }

    std::vector<double> expected(dst.size());
    permuting.run(src.data(), expected.data());
    for (std::size_t i = 0; i < contenders.size(); ++i) {
        if (i == 2 && !order.empty()) continue;  // does not permute, and is checked in the next
        std::ranges::fill(dst, -1);
        contenders[i]();
        if (dst != expected) throw std::runtime_error(std::string(task.name) + ": outputs differ");
    }
    return median_seconds(contenders, chosen);
}

void print_row(const transposition_case& task, const std::vector<double>& seconds) {
    std::printf("%-16s%10.1f", task.name, seconds[0] * 1e6);
    for (std::size_t i = 1; i < seconds.size(); ++i) std::printf("%11.2f", seconds[i] / seconds[0]);
    std::puts("");
    std::fflush(stdout);
}

void run_cases(int argc, char** argv) {
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (rank != 0 && !std::freopen("/dev/null", "w", stdout))
        throw std::runtime_error("cannot silence the other ranks");
    settings chosen;
    const std::vector<std::string> others = parse_command_line(
        argc, argv, usage,
        {text_option("--match", "TEXT", "only cases whose name contains this", chosen.match),
         integer_option("--rounds", "turns per contender; the median counts (7)", chosen.rounds, 1,
                        10'000),
         integer_option("--turn-ms", "milliseconds of calls in a turn, one call at least (10)",
                        chosen.turn_ms, 0, 60'000)});
    for (const std::string& other : others)
        if (other != "mpi") throw std::runtime_error("'" + other + "' cannot run with mpi");
    const auto selected = [&](const transposition_case& task) {
        return std::string_view(task.name).find(chosen.match) != std::string_view::npos;
    };
    if (std::ranges::none_of(cases, selected))
        throw std::runtime_error("no case matches '" + chosen.match + "'");

    std::printf(
        "%d ranks: a plan's microseconds, then the others' times as multiples of it\n"
        "case                  plan    one-off  subarrays   +permute  permuting\n",
        ranks);
    for (const transposition_case& task : cases)
        if (selected(task)) print_row(task, measure(task, rank, chosen));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    std::atexit([] { MPI_Finalize(); });  // --help exits
    try {
        bench::run_cases(argc, argv);
    } catch (const std::exception& fault) {
        std::fprintf(stderr, "bench: %s\n", fault.what());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}
