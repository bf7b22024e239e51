#include <cstdio>
#include <cstring>
#include <map>
#include <memory>

#include "chains/listed_chain.hpp"
#include "chains/op_case.hpp"

namespace bench {
namespace {

// The tensor before a step of a chain, or after the last, and no memory.
class tensor_in_chain {
public:
    tensor_in_chain(const listed_chain& chain, std::size_t step)
        : type_(*infer_dtype(joined(chain, 0, step), chain.type)),
          extents_(*infer_shape(joined(chain, 0, step), chain.extents)) {
        if (step == chain.steps.size() && !chain.format.empty())
            layout_ = *opslib::blocked::parse(chain.format);
    }

    static opslib::any_op joined(const listed_chain& chain, std::size_t first, std::size_t end) {
        opslib::any_op all;
        for (; first < end; ++first) all |= chain.steps[first];
        return all;
    }

    opslib::any_view view() const { return {nullptr, type_, extents_, layout_}; }
    index_t count() const { return extents_.count(); }
    storage memory() const {
        storage found{};
        opslib::detail::with_type(type_, [&]<class T>(std::type_identity<T>) {
            found = storage_of<T>(view().storage_size());
        });
        return found;
    }

private:
    opslib::dtype type_;
    opslib::shape extents_;
    opslib::any_layout layout_ = opslib::row_major{};
};

// Gives a function that plans some steps.
auto planner_of(const listed_chain& chain, std::size_t first, std::size_t end) {
    return [operation = tensor_in_chain::joined(chain, first, end),
            src = tensor_in_chain(chain, first).view(), dst = tensor_in_chain(chain, end).view()] {
        return *make_plan(opslib::cpu, operation, src, dst);
    };
}

using byte_list = std::vector<std::byte>;

// One step at a time, as the reference would take minutes.
byte_list expected_of(const listed_chain& chain, const std::byte* src) {
    byte_list tensor;
    for (std::size_t step = 0; step < chain.steps.size(); ++step) {
        const storage next = tensor_in_chain(chain, step + 1).memory();
        byte_list written(static_cast<std::size_t>(next.bytes));
        fill_numbers(written.data(), next, 2);
        planner_of(chain, step, step + 1)().run(src, written.data()).check();
        tensor = std::move(written);
        src = tensor.data();
    }
    return tensor;
}

std::vector<contender> contenders_with_splits(arena& memory, const listed_chain& chain,
                                              const problem& copy) {
    const std::size_t steps = chain.steps.size();
    const storage src = tensor_in_chain(chain, 0).memory();
    const storage dst = tensor_in_chain(chain, steps).memory();
    memory.reserve(src.bytes, dst.bytes);
    const buffers ends = memory.load(copy);
    fill_numbers(ends.src, src, 1);
    const auto expected = std::make_shared<byte_list>(expected_of(chain, ends.src));
    const auto check = [=](const std::function<void()>& run_once) {
        fill_numbers(ends.dst, dst, 2);
        run_once();
        return std::memcmp(ends.dst, expected->data(), expected->size()) == 0;
    };

    const auto plan = planner_of(chain, 0, steps);
    const planned whole = planned_call(plan(), ends.src, ends.dst);
    std::vector<contender> all{{"opslib", whole.run, check, whole.kernel}};
    const auto between = std::make_shared<byte_list>();
    for (std::size_t cut = 1; cut < steps; ++cut) {
        const index_t bytes = tensor_in_chain(chain, cut).memory().bytes;
        between->resize(std::max(between->size(), static_cast<std::size_t>(bytes)));
        const auto both = [=, first = planner_of(chain, 0, cut)(),
                           second = planner_of(chain, cut, steps)()] {
            first.run(ends.src, between->data()).check();
            second.run(between->data(), ends.dst).check();
        };
        all.push_back({"split_" + std::to_string(cut), repeated(both), check});
    }
    all.push_back({"planning", repeated(plan), [=](const std::function<void()>& run_once) {
                       run_once();
                       return check([&] { plan().run(ends.src, ends.dst).check(); });
                   }});
    all.push_back(memory.plain_copy("memcpy"));
    return all;
}

// Empty for a chain of one step.
std::string best_split_in(const measurement& row) {
    std::string best;
    for (const auto& [name, seconds] : row.seconds)
        if (name.starts_with("split") && (best.empty() || seconds < row.seconds_of(best)))
            best = name;
    return best;
}

void print_worst(const std::vector<listed_chain>& chains, const char* title, const column& figure,
                 measurements rows) {
    rows = worst_first(figure, rows);
    rows.erase(rows.begin() + std::min<index_t>(std::ssize(rows), 10), rows.end());
    std::printf("\nThe worst %s:\n", title);
    for (const measurement& row : rows) {
        const listed_chain& chain =
            *std::ranges::find(chains, row.task.text.name, &listed_chain::name);
        std::printf("  %.3f %s, %s, best %s: %s %s", figure.value(row), chain.name.c_str(),
                    row.kernel.c_str(), best_split_in(row).c_str(), to_string(chain.type).c_str(),
                    to_string(chain.extents).c_str());
        for (const opslib::any_op& step : chain.steps)
            std::printf(" > %.80s", to_string(step).c_str());
        std::printf(" %s\n", chain.format.c_str());
    }
}

void print_kernel_counts(const measurements& rows) {
    std::map<std::string, int> counts;
    for (const measurement& row : rows) ++counts[row.kernel];
    std::puts("chains by kernel:");
    for (const auto& [kernel, count] : counts) std::printf("  %4d %s\n", count, kernel.c_str());
}

}  // namespace

index_t bytes_in_all(const listed_chain& chain) {
    const tensor_in_chain src(chain, 0), dst(chain, chain.steps.size());
    const index_t read = std::min(src.count(), dst.count()) * (src.memory().bytes / src.count());
    const bool accumulates = to_string(chain.steps.back()).starts_with(opslib::accumulate_op::name);
    return read + dst.memory().bytes * (accumulates ? 2 : 1);
}

suite split_suite(arena& memory, const std::string& name, const std::vector<listed_chain>& chains) {
    std::vector<problem> copies;
    for (const listed_chain& chain : chains)
        copies.emplace_back(
            problem_text{chain.name, "u8", std::to_string(bytes_in_all(chain) / 2)});

    const column size{"KiB_in_all",
                      [](const measurement& row) {
                          return 2 * static_cast<double>(row.task.dst_bytes) / kibibyte;
                      },
                      0};
    const column fraction = ratio_column("opslib", "opslib", "memcpy");
    const column over_split{"over_split", [](const measurement& row) {
                                return row.seconds_of(best_split_in(row)) /
                                       row.seconds_of("opslib");
                            }};
    const column planning = ratio_column("planning", "planning", "memcpy");
    return {
        .name = name,
        .legend =
            "speed on one thread over that of a memcpy that reads and writes as many bytes in all, "
            "and over the best split into two passes; then planning's speed over that memcpy's",
        .problems = copies,
        .contenders =
            [&memory, chains](const problem& copy) {
                return contenders_with_splits(
                    memory, *std::ranges::find(chains, copy.text.name, &listed_chain::name), copy);
            },
        .columns = {size, speed_column("memcpy"), fraction, over_split, planning},
        .summarise =
            [=](const measurements& rows) {
                measurements large = rows;
                std::erase_if(large, [](const auto& row) { return row.task.dst_bytes < mebibyte; });
                print_distribution("Chains by fraction of memcpy", fraction, rows);
                print_worst(chains, "against memcpy", fraction, rows);
                print_worst(chains, "against their best split", over_split, rows);
                print_worst(chains, "planning, from 1 MiB on", planning, large);
                std::puts("");
                print_summary("fraction of memcpy", fraction, rows);
                print_summary("lead over the best split", over_split, rows);
                print_summary("planning's speed over memcpy's, from 1 MiB on", planning, large);
                print_count_under("fraction of memcpy", fraction, 0.15, rows);
                print_count_under("lead over the best split", over_split, 0.9, rows);
                print_count_under("planning's speed over memcpy's, from 1 MiB on", planning, 1,
                                  large);
                print_kernel_counts(rows);
            },
        .is_table = false};
}

}  // namespace bench
