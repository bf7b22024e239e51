#include <filesystem>

#include "cpu/suites.hpp"
#include "peers/peers.hpp"
#include "support/table.hpp"

namespace bench {
namespace {

std::vector<problem> reorder_problems() {
    struct format {
        std::string name, tag;
    };
    const format formats[] = {
        {"nchw", "abcd"}, {"nhwc", "acdb"}, {"nChw8c", "aBcd8b"}, {"nChw16c", "aBcd16b"}};
    std::vector<problem> problems;
    for (const std::string dtype : {"f32", "u8"})
        for (const index_t channels : {3, 24, 64, 250})
            for (const format& from : formats)
                for (const format& to : formats)
                    if (&from != &to)
                        problems.emplace_back(problem_text{.name = dtype + "_c" +
                                                                   std::to_string(channels) + '_' +
                                                                   from.name + "_to_" + to.name,
                                                           .dtype = dtype,
                                                           .shape = join({2, channels, 56, 56}),
                                                           .from = from.tag,
                                                           .to = to.tag});
    return problems;
}

// The axes are the elements, their repeats and their bytes.
std::vector<problem> repeat_problems() {
    std::vector<problem> problems;
    for (const index_t kib : {128, 2048, 32768})
        for (index_t size = 1; size <= 8; ++size)
            for (index_t times = 2; times <= 8; ++times) {
                const index_t count = kib * kibibyte / (size * times);
                problems.emplace_back(problem_text{.name = std::to_string(size) + "_bytes_x" +
                                                           std::to_string(times) + '_' +
                                                           std::to_string(kib) + "_kib",
                                                   .dtype = "u8",
                                                   .shape = join({count, 1, size}),
                                                   .broadcast = join({count, times, size})});
            }
    return problems;
}

}  // namespace

suite peer_suite(arena& memory, const std::string& name, const std::vector<problem>& problems,
                 const peer_set& peers) {
    return {name,
            "speed on one thread as a fraction of memcpy's, and the lead over the best peer",
            problems,
            [&memory, peers](const problem& task) {
                std::vector<contender> contenders = beside_memcpy(memory)(task);
                peers.add_to(contenders, memory, task);
                return contenders;
            },
            peer_columns("memcpy", peers.names),
            [names = peers.names](const measurements& rows) {
                print_summary("fraction of memcpy", fraction_of_memcpy(), rows);
                print_summary("lead over the best peer", lead_column(names), rows);
                print_peer_wins(names, rows);
            }};
}

suite table_suite(arena& memory, const std::string& path, const peer_set& peers) {
    return peer_suite(memory, std::filesystem::path(path).stem().string(), read_table(path), peers);
}

suite reorders_suite(arena& memory) {
    suite reorders =
        peer_suite(memory, "reorders", reorder_problems(), {{"onednn"}, native_runner});
    reorders.summarise = [whole = reorders.summarise](const measurements& rows) {
        for (const std::string dtype : {"f32", "u8"})
            print_summary("lead for " + dtype, lead_column({"onednn"}), named_from(dtype, rows));
        whole(rows);
    };
    return reorders;
}

suite repeats_suite(arena& memory) {
    const auto find = [](const std::string& /*name*/, const problem& task, buffers tensors) {
        const numbers& extents = task.repeated;
        return plain_repeat_runner(extents[0], extents[1], extents[2], tensors);
    };
    return peer_suite(memory, "repeats", repeat_problems(), {{"loop"}, find});
}

suite tiny_suite(arena& memory) {
    const column plan_lead = ratio_column("plan_lead", "opslib", "eigen");
    const column direct_lead = ratio_column("direct_lead", "direct", "eigen");
    return {"tiny",
            "time per call of a plan, a direct call and Eigen's shuffle, and the leads over Eigen",
            read_table("tiny"),
            [&memory](const problem& task) {
                const buffers tensors = memory.load(task);
                return std::vector{memory.ours("opslib", plan_native(task, tensors)),
                                   memory.ours("direct", {direct_runner(task, tensors), ""}),
                                   memory.peer("eigen", native_runner("eigen", task, tensors))};
            },
            {nanosecond_column("opslib", "plan"), nanosecond_column("direct"),
             nanosecond_column("eigen"), plan_lead, direct_lead},
            [=](const measurements& rows) {
                print_summary("a plan's lead over Eigen", plan_lead, rows);
                print_summary("a direct call's lead over Eigen", direct_lead, rows);
            }};
}

}  // namespace bench
