#include <algorithm>
#include <cstdio>
#include <map>

#include "cpu/random_problems.hpp"
#include "cpu/suites.hpp"
#include "support/table.hpp"

namespace bench {
namespace {

// The summary counts the large plain permutations that reach this fraction of memcpy,
constexpr double no_cliff = 0.35;
// and the problems whose regret stays under this.
constexpr double small_regret = 1.3;

double fraction_of(const measurement& row) { return fraction_of_memcpy().value(row); }

// Also every other kernel that can run the problem, under its own name.
std::vector<contender> with_all_kernels(arena& memory, const problem& task) {
    std::vector<contender> contenders = beside_memcpy(memory)(task);
    const planned chosen = plan_native(task, memory.tensors());
    for (const std::string& kernel : chosen.able_kernels)
        if (kernel != chosen.kernel && kernel != "reference")
            contenders.push_back(
                memory.ours(kernel, plan_native(task, memory.tensors(), {.kernel = kernel})));
    return contenders;
}

measurement without(const std::vector<std::string>& peers, measurement row) {
    for (const std::string& name : peers) row.seconds.erase(name);
    return row;
}

// The contender of opslib's that took least time, in a row without peers.
std::string quickest_in(const measurement& row) {
    std::string quickest = "opslib";
    for (const auto& [name, seconds] : row.seconds)
        if (name != "memcpy" && seconds < row.seconds_of(quickest)) quickest = name;
    return quickest;
}

double regret_of(const measurement& row) {
    return row.seconds_of("opslib") / row.seconds_of(quickest_in(row));
}

template <class Key>
void print_means_by(const char* title, const measurements& rows, const Key& key_of) {
    std::map<std::string, measurements> groups;
    for (const measurement& row : rows) groups[key_of(row)].push_back(row);
    std::printf("\nBy %s:\n", title);
    for (const auto& [key, group] : groups)
        print_summary("  " + key + " (" + std::to_string(group.size()) + ')', fraction_of_memcpy(),
                      group);
}

void print_first_ten(const char* title, const measurements& rows) {
    std::vector<problem> problems;
    std::vector<std::string> comments;
    for (const measurement& row : rows) {
        char comment[80];
        std::snprintf(comment, sizeof comment, "%.3f, %s, %.0f KiB", fraction_of(row),
                      row.kernel.c_str(), static_cast<double>(row.task.dst_bytes) / kibibyte);
        problems.push_back(row.task);
        comments.emplace_back(comment);
        if (regret_of(row) >= small_regret) {
            std::snprintf(comment, sizeof comment, "; %s is %.2f times as fast",
                          quickest_in(row).c_str(), regret_of(row));
            comments.back() += comment;
        }
        if (problems.size() == 10) break;
    }
    std::printf("\n# The worst %s\n%s", title, write_table(problems, comments).c_str());
}

void print_regrets(measurements rows) {
    const std::size_t all = rows.size();
    std::ranges::sort(rows, std::greater{}, regret_of);
    const double most = regret_of(rows[0]);
    std::erase_if(rows, [](const measurement& row) { return regret_of(row) < small_regret; });
    if (!rows.empty()) print_first_ten("choices of a kernel", rows);
    std::printf("\nregret: under %.1f in %zu of %zu problems, at most %.2f\n", small_regret,
                all - rows.size(), all, most);
}

void summarise_random(const measurements& rows) {
    print_distribution("Problems by fraction of memcpy", fraction_of_memcpy(), rows);
    print_means_by("element type", rows, [](const auto& row) { return row.task.text.dtype; });
    print_means_by("kernel", rows, [](const auto& row) { return row.kernel; });
    print_first_ten("problems", worst_first(fraction_of_memcpy(), rows));

    measurements large = rows;
    std::erase_if(large, [](const measurement& row) {
        return row.task.has_slice() || row.task.has_broadcast() || row.task.dst_bytes < mebibyte;
    });
    if (!large.empty())
        print_first_ten("plain permutations of 1 MiB or more",
                        worst_first(fraction_of_memcpy(), large));
    print_regrets(rows);
    print_summary("fraction of memcpy", fraction_of_memcpy(), rows);
    if (large.empty()) return;
    const auto good =
        std::ranges::count_if(large, [](const auto& row) { return fraction_of(row) >= no_cliff; });
    std::printf(
        "plain permutations of 1 MiB or more that reach %.2f of memcpy: %td of %zu (%.0f%%)\n",
        no_cliff, good, large.size(),
        100 * static_cast<double>(good) / static_cast<double>(large.size()));
}

}  // namespace

suite random_suite(arena& memory, index_t seed, index_t count, index_t largest_bytes,
                   const peer_set& peers) {
    const column size{
        "output_KiB",
        [](const measurement& row) { return static_cast<double>(row.task.dst_bytes) / kibibyte; },
        0};
    const column regret{
        "regret", [peers](const measurement& row) { return regret_of(without(peers.names, row)); },
        2};
    const column lead = lead_column(peers.names);
    std::vector<column> columns{size, speed_column("memcpy"), fraction_of_memcpy(), regret};
    if (!peers.names.empty()) columns.push_back(lead);
    return {"random",
            "speed on one thread as a fraction of memcpy's, and regret: the chosen kernel's time "
            "over the best one's",
            random_problems(seed, count, largest_bytes),
            [&memory, peers](const problem& task) {
                std::vector<contender> contenders = with_all_kernels(memory, task);
                peers.add_to(contenders, memory, task);
                return contenders;
            },
            columns,
            [peers, lead](const measurements& rows) {
                measurements ours;
                for (const measurement& row : rows) ours.push_back(without(peers.names, row));
                summarise_random(ours);
                print_summary("lead over the best peer", lead, rows);
                print_peer_wins(peers.names, rows);
            }};
}

}  // namespace bench
