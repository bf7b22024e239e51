// Suites of large tensors: threads, and time per byte as the size changes.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <stdexcept>

#include "cpu/suites.hpp"

namespace bench {
namespace {

// A kind of problem at any size: each 0 of the shape stands for the same free extent.
struct scalable {
    std::string name;
    std::string dtype;
    numbers shape;
    std::string slice;
    std::string perm;

    problem sized(index_t bytes, const std::string& suffix = "") const {
        const auto with_extent = [&](index_t extent) {
            numbers extents = shape;
            std::ranges::replace(extents, 0, extent);
            return problem({name + suffix, dtype, join(extents), slice, perm});
        };
        constexpr index_t probe = 16;
        const double growth =
            static_cast<double>(bytes) / static_cast<double>(with_extent(probe).src_bytes);
        const auto free_axes = static_cast<double>(std::ranges::count(shape, 0));
        return with_extent(std::lround(probe * std::pow(growth, 1 / free_axes)));
    }
};

// Problems whose names differ only after the last '_' should take the same time per byte.
suite flatness_suite(arena& memory, const std::string& name, const std::vector<problem>& problems) {
    const column per_byte{"ps/byte",
                          [](const measurement& row) {
                              return row.seconds_of("opslib") * 1e12 /
                                     static_cast<double>(row.task.dst_bytes);
                          },
                          1};
    return {
        name,
        "time per byte on one thread, and speed as a fraction of memcpy's",
        problems,
        beside_memcpy(memory),
        {speed_column("memcpy"), fraction_of_memcpy(), per_byte},
        [per_byte](const measurements& rows) {
            print_summary("fraction of memcpy", fraction_of_memcpy(), rows);
            std::map<std::string, measurements> groups;
            for (const measurement& row : worst_first(per_byte, rows))
                groups[row.task.text.name.substr(0, row.task.text.name.rfind('_'))].push_back(row);
            for (const auto& [group, rising] : groups)
                std::printf(
                    "%s: the slowest takes %.2f times as long per byte as the fastest (%s)\n",
                    group.c_str(), per_byte.value(rising.back()) / per_byte.value(rising.front()),
                    rising.back().task.text.name.c_str());
        }};
}

}  // namespace

suite threads_suite(arena& memory, int threads, index_t bytes) {
    if (threads < 2) throw std::runtime_error("--threads: the suite threads needs 2 or more");
    const scalable kinds[] = {{"square", "f32", {0, 0}, "-", "1,0"},
                              {"square_u8", "u8", {0, 0}, "-", "1,0"},
                              {"outer_1_to_nhwc", "f32", {1, 64, 0, 0}, "-", "0,2,3,1"},
                              {"outer_2_last_two", "f32", {2, 0, 0}, "-", "0,2,1"},
                              {"outer_2_interleave", "f32", {2, 0}, "-", "1,0"},
                              {"outer_2_deinterleave", "i16", {0, 2}, "-", "1,0"},
                              {"outer_1_reversed_row", "f32", {1, 0}, ":,::-1", "-"},
                              {"outer_2_cropped_rows", "f32", {2, 0}, ":,5:-5", "-"},
                              {"rgb_to_planes", "u8", {0, 0, 3}, "-", "2,0,1"},
                              {"swap_outer", "f32", {0, 0, 96}, "-", "1,0,2"},
                              {"reverse_4_axes", "f64", {0, 0, 0, 0}, "-", "3,2,1,0"}};
    std::vector<problem> problems;
    for (const scalable& kind : kinds) problems.push_back(kind.sized(bytes));

    const std::string suffix = '_' + std::to_string(threads);
    const column one = fraction_of_memcpy();
    const column many = ratio_column("opslib" + suffix, "opslib" + suffix, "memcpy" + suffix);
    const column kept{"kept",
                      [=](const measurement& row) { return many.value(row) / one.value(row); }};
    return {"threads",
            "speed on 1 and on " + std::to_string(threads) +
                " threads as a fraction of memcpy's on as many, and their ratio",
            problems,
            [&memory, threads, suffix](const problem& task) {
                std::vector<contender> contenders = beside_memcpy(memory)(task);
                contenders.push_back(memory.plain_copy("memcpy" + suffix, threads));
                contenders.push_back(memory.ours(
                    "opslib" + suffix, plan_native(task, memory.tensors(), {.threads = threads})));
                return contenders;
            },
            {speed_column("memcpy"), speed_column("memcpy" + suffix), one, many, kept},
            [=](const measurements& rows) {
                print_summary("fraction of memcpy on 1 thread", one, rows);
                print_summary("fraction of memcpy on " + std::to_string(threads) + " threads", many,
                              rows);
                print_summary("lead over 1 thread", ratio_column("", "opslib" + suffix, "opslib"),
                              rows);
                print_summary("share of the fraction that is kept", kept, rows);
            }};
}

suite scaling_suite(arena& memory, index_t largest_bytes) {
    const scalable kinds[] = {{"square", "f32", {0, 0}, "-", "1,0"},
                              {"square_u8", "u8", {0, 0}, "-", "1,0"},
                              {"reverse_4_axes", "f32", {0, 0, 0, 0}, "-", "3,2,1,0"},
                              {"rgb_to_planes", "u8", {0, 0, 3}, "-", "2,0,1"}};
    std::vector<problem> problems;
    for (const scalable& kind : kinds)
        for (const index_t bytes :
             {largest_bytes / 10, largest_bytes / 4, largest_bytes / 2, largest_bytes})
            problems.push_back(kind.sized(bytes, '_' + std::to_string(bytes / mebibyte) + "MiB"));
    return flatness_suite(memory, "scaling", problems);
}

suite cliffs_suite(arena& memory) {
    std::vector<problem> problems;
    for (const index_t power : {1024, 4096})
        for (const index_t side : {power - 1, power, power + 1})
            problems.emplace_back(
                problem_text{.name = "near" + std::to_string(power) + '_' + std::to_string(side),
                             .dtype = "f32",
                             .shape = join({side, side}),
                             .perm = "1,0"});
    return flatness_suite(memory, "cliffs", problems);
}

}  // namespace bench
