#include <algorithm>
#include <cstdio>
#include <map>

#include "cpu/random_problems.hpp"
#include "cpu/suites.hpp"
#include "support/table.hpp"

namespace bench {
namespace {

// What nineteen in twenty large plain permutations should reach, as a fraction of memcpy.
constexpr double no_cliff = 0.35;

double fraction_of(const measurement& row) { return fraction_of_memcpy().value(row); }

void print_distribution(const measurements& rows) {
    constexpr std::size_t tenths = 10;
    constexpr std::size_t full_bar = 100;
    std::size_t counts[tenths + 1] = {};
    for (const measurement& row : rows)
        ++counts[std::min(static_cast<std::size_t>(fraction_of(row) * tenths), tenths)];
    std::puts("\nProblems by fraction of memcpy:");
    for (std::size_t bin = 0; bin <= tenths; ++bin)
        std::printf("  from %.1f %5zu  %s\n", static_cast<double>(bin) / tenths, counts[bin],
                    std::string(counts[bin] * full_bar / rows.size(), '#').c_str());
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

void print_ten_worst(const char* title, const measurements& rows) {
    std::vector<problem> problems;
    std::vector<std::string> comments;
    for (const measurement& row : worst_first(fraction_of_memcpy(), rows)) {
        char comment[80];
        std::snprintf(comment, sizeof comment, "%.3f, %s, %.0f KiB", fraction_of(row),
                      row.kernel.c_str(), static_cast<double>(row.task.dst_bytes) / kibibyte);
        problems.push_back(row.task);
        comments.emplace_back(comment);
        if (problems.size() == 10) break;
    }
    std::printf("\n# The worst %s\n%s", title, write_table(problems, comments).c_str());
}

void summarise_random(const measurements& rows) {
    print_distribution(rows);
    print_means_by("element type", rows, [](const auto& row) { return row.task.text.dtype; });
    print_means_by("kernel", rows, [](const auto& row) { return row.kernel; });
    print_ten_worst("problems", rows);

    measurements large = rows;
    std::erase_if(large, [](const measurement& row) {
        return row.task.has_slice() || row.task.has_broadcast() || row.task.dst_bytes < mebibyte;
    });
    if (!large.empty()) print_ten_worst("plain permutations of 1 MiB or more", large);
    std::puts("");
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

suite random_suite(arena& memory, index_t seed, index_t count, index_t largest_bytes) {
    const column size{
        "output_KiB",
        [](const measurement& row) { return static_cast<double>(row.task.dst_bytes) / kibibyte; },
        0};
    return {"random",
            "speed on one thread as a fraction of memcpy's",
            random_problems(seed, count, largest_bytes),
            beside_memcpy(memory),
            {size, speed_column("memcpy"), fraction_of_memcpy()},
            summarise_random};
}

}  // namespace bench
