#include <algorithm>
#include <stdexcept>

#include "chains/cases.hpp"
#include "chains/listed_chain.hpp"
#include "cpu/tuning_option.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

constexpr const char* usage = R"(Usage: bench/run SUITE... [OPTION]...

The suites are frame, conversions, quantize, rows, operators, weights, chains, usual, awkward, parts
and any.
)";

constexpr const char* of_equal_traffic =
    "speed on one thread as a fraction of a memcpy that reads and writes as many bytes in all";

struct sizes {
    index_t cached_kib = 4 * kibibyte;
    index_t large_kib = 128 * kibibyte;
    index_t seed = 1;
    index_t count = 200;

    std::vector<chain_case> at_both(std::vector<chain_case> (*cases_of)(index_t)) const {
        std::vector<chain_case> all;
        for (const auto& [suffix, kib] : {std::pair{"_cached", cached_kib}, {"_large", large_kib}})
            for (const chain_case& call : cases_of(kib * kibibyte))
                all.emplace_back(call).name += suffix;
        return all;
    }
};

std::vector<chain_case> operator_cases(index_t bytes) {
    std::vector<chain_case> all;
    for (const auto cases_of : {pick_cases, cast_cases, float8_cases, window_cases})
        std::ranges::move(cases_of(bytes), std::back_inserter(all));
    return all;
}

suite suite_named(const std::string& name, arena& memory, const sizes& given) {
    if (name == "frame") return chain_suite(memory, name, of_equal_traffic, frame_cases());
    if (name == "quantize") return chain_suite(memory, name, of_equal_traffic, quantize_cases());
    if (name == "conversions")
        return chain_suite(memory, name, of_equal_traffic, given.at_both(conversion_cases));
    if (name == "operators")
        return chain_suite(memory, name, of_equal_traffic, given.at_both(operator_cases));
    if (name == "weights")
        return chain_suite(memory, name, of_equal_traffic, given.at_both(weight_cases));
    if (name == "usual") return split_suite(memory, name, usual_chains());
    if (name == "awkward") return split_suite(memory, name, awkward_chains());
    if (name == "chains")
        return split_suite(memory, name,
                           random_chains(given.seed, given.count,
                                         std::max<index_t>(given.large_kib, 512) * kibibyte));
    if (name == "rows")
        return chain_suite(memory, name,
                           "speed on one thread as a fraction of a memcpy of the bytes written",
                           given.at_both(row_cases));
    throw std::runtime_error(in_quotes(name) +
                             " is not a suite of this group: bench/run --help lists them");
}

bool run(int argc, char** argv) {
    arena memory;
    run_settings settings;
    sizes given;
    index_t most_parts = 100'000;
    std::vector<option> options = options_for(settings);
    options.insert(
        options.end(),
        {memory.offset_option(), tuning_option(),
         integer_option("--seed", "of the random chains (1)", given.seed, 0, INT64_MAX),
         integer_option("--count", "of random chains (200)", given.count, 1, 100'000),
         integer_option("--parts", "the most of the suite parts (100000)", most_parts, 100,
                        1 << 20),
         integer_option("--cached-kib", "read and written by a cached case (4096)",
                        given.cached_kib, 1, 1 << 30),
         integer_option("--large-kib", "and by a large one, or a random one at most (131072)",
                        given.large_kib, 1, 1 << 30)});

    std::vector<suite> suites;
    const std::vector<std::string> names = parse_command_line(argc, argv, usage, options);
    if (names.empty()) throw std::runtime_error("name a suite: --help lists them");
    for (const std::string& name : names)
        if (name != "parts" && name != "any") suites.push_back(suite_named(name, memory, given));
    if (std::ranges::count(names, "parts") != 0) print_growth_with_parts(most_parts);
    if (std::ranges::count(names, "any") != 0) print_run_time_beside_typed(settings.rounds);
    return suites.empty() || run_suites(suites, settings);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    return bench::exit_code_of([&] { return bench::run(argc, argv); });
}
