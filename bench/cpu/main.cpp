#include <filesystem>
#include <stdexcept>

#include "cpu/suites.hpp"
#include "cpu/tuning_option.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

constexpr const char* usage = R"(Usage: bench/run [SUITE]... [OPTION]...
       bench/run peers TABLE.tsv... [OPTION]...

The suites are field, ttc57, moves, pictures, repeats, reorders, random, tiny, threads, scaling,
cliffs and in_place.
)";

struct suite_settings {
    index_t seed = 1;
    index_t count = 200;
    index_t threads = 2;
    index_t largest_mib = 0;

    index_t largest_bytes(index_t usual_mib) const {
        return (largest_mib == 0 ? usual_mib : largest_mib) * mebibyte;
    }
};

suite suite_named(const std::string& name, arena& memory, const suite_settings& given) {
    if (name == "field" || name == "ttc57" || name == "moves") return table_suite(memory, name);
    if (name == "pictures") return pictures_suite(memory);
    if (name == "repeats") return repeats_suite(memory);
    if (name == "reorders") return reorders_suite(memory);
    if (name == "random")
        return random_suite(memory, given.seed, given.count, given.largest_bytes(256));
    if (name == "tiny") return tiny_suite(memory);
    if (name == "threads")
        return threads_suite(memory, static_cast<int>(given.threads), given.largest_bytes(200));
    if (name == "scaling") return scaling_suite(memory, given.largest_bytes(2000));
    if (name == "cliffs") return cliffs_suite(memory);
    if (name == "in_place") return in_place_suite(memory);
    if (std::filesystem::exists(name) && !std::filesystem::is_directory(name))
        return table_suite(memory, name);
    throw std::runtime_error(
        in_quotes(name) +
        " is neither a file nor a suite of this group: bench/run --help lists them");
}

bool run(int argc, char** argv) {
    arena memory;
    run_settings settings;
    suite_settings given;
    std::vector<option> options = options_for(settings);
    options.insert(
        options.end(),
        {memory.offset_option(), tuning_option(),
         integer_option("--seed", "of the random problems (1)", given.seed, 0, INT64_MAX),
         integer_option("--count", "of random problems (200)", given.count, 1, 100'000),
         integer_option("--threads", "of the threads suite (2)", given.threads, 2, 1024),
         integer_option("--mib", "largest tensor of random (256), threads (200), scaling (2000)",
                        given.largest_mib, 1, 1 << 20)});

    std::vector<std::string> names = parse_command_line(argc, argv, usage, options);
    if (names.empty()) names = {"field", "ttc57"};
    std::vector<suite> suites;
    for (const std::string& name : names) suites.push_back(suite_named(name, memory, given));
    return run_suites(suites, settings);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    return bench::exit_code_of([&] { return bench::run(argc, argv); });
}
