#include "cpu/program.hpp"

#include <cstdio>
#include <filesystem>
#include <stdexcept>

#include <opslib/version.hpp>

#include "cpu/suites.hpp"
#include "cpu/tuning_option.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

constexpr const char* usage = R"(Usage: bench/run [SUITE]... [OPTION]...
       bench/run peers TABLE.tsv... [OPTION]...

The suites are field, ttc57, moves, pictures, repeats, reorders, random, tiny, threads, scaling,
cliffs, in_place and python.
)";

struct suite_settings {
    index_t seed = 1;
    index_t count = 200;
    index_t threads = 0;
    index_t largest_mib = 0;
    bool wants_all_peers = false;
    const interpreter* loader = nullptr;

    const interpreter& python(const std::string& user) const {
        if (!loader) throw std::runtime_error(user + " needs Python: start it with bench/run");
        return *loader;
    }

    peer_set peers(const peer_set& usual) const {
        return wants_all_peers ? all_peers(python("--peers all")) : usual;
    }

    int threads_or(int usual) const { return threads == 0 ? usual : static_cast<int>(threads); }

    index_t largest_bytes(index_t usual_mib) const {
        return (largest_mib == 0 ? usual_mib : largest_mib) * mebibyte;
    }
};

option peers_option(bool& wants_all) {
    return {"--peers", "SET", "native, or all: also NumPy, PyTorch and ONNX Runtime (native)",
            [&wants_all](const std::string& value) {
                const std::string set = lower_case(trimmed(value));
                if (set != "native" && set != "all")
                    throw std::runtime_error("--peers: " + in_quotes(value) +
                                             " is neither native nor all");
                wants_all = set == "all";
            }};
}

void print_versions(const interpreter* python) {
    std::printf(
        "opslib %s (%s, tuned for %s)%s\n",
        join({OPSLIB_VERSION_MAJOR, OPSLIB_VERSION_MINOR, OPSLIB_VERSION_PATCH}, ".").c_str(),
        native_instruction_set().c_str(), tuning_name().c_str(), native_versions().c_str());
    if (python) std::puts(python->versions);
}

suite suite_named(const std::string& name, arena& memory, const suite_settings& given) {
    const auto table = [&] { return table_suite(memory, name, given.peers(native_peers())); };
    if (name == "field" || name == "ttc57" || name == "moves") return table();
    if (name == "pictures") return pictures_suite(memory);
    if (name == "repeats") return repeats_suite(memory);
    if (name == "reorders") return reorders_suite(memory);
    if (name == "random")
        return random_suite(memory, given.seed, given.count, given.largest_bytes(256),
                            given.peers({}));
    if (name == "tiny") return tiny_suite(memory);
    if (name == "threads")
        return threads_suite(memory, given.threads_or(2), given.largest_bytes(200));
    if (name == "scaling") return scaling_suite(memory, given.largest_bytes(2000));
    if (name == "cliffs") return cliffs_suite(memory);
    if (name == "in_place") return in_place_suite(memory, given.threads_or(1));
    if (std::filesystem::exists(name) && !std::filesystem::is_directory(name)) return table();
    throw std::runtime_error(
        in_quotes(name) +
        " is neither a file nor a suite of this group: bench/run --help lists them");
}

bool run(int argc, char** argv, const interpreter* python) {
    arena memory;
    run_settings settings;
    suite_settings given{.loader = python};
    std::vector<option> options = options_for(settings);
    options.insert(
        options.end(),
        {memory.offset_option(), tuning_option(), peers_option(given.wants_all_peers),
         integer_option("--seed", "of the random problems (1)", given.seed, 0, INT64_MAX),
         integer_option("--count", "of random problems (200)", given.count, 1, 100'000),
         integer_option("--threads", "of the suites threads (2) and in_place (1)", given.threads, 1,
                        1024),
         integer_option("--mib", "largest tensor of random (256), threads (200), scaling (2000)",
                        given.largest_mib, 1, 1 << 20)});

    std::vector<std::string> names = parse_command_line(argc, argv, usage, options);
    if (names.empty()) names = {"field", "ttc57"};
    std::vector<suite> suites;
    for (const std::string& name : names) {
        if (name == "python")
            suites.insert(suites.end(),
                          {python_field_suite(memory, given.python("the suite python")),
                           python_tiny_suite(memory, *python)});
        else
            suites.push_back(suite_named(name, memory, given));
    }
    print_versions(python);
    return run_suites(suites, settings);
}

}  // namespace
}  // namespace bench

int opslib_bench_main(int argc, char** argv, const bench::interpreter* python) {
    return bench::exit_code_of([&] { return bench::run(argc, argv, python); });
}
