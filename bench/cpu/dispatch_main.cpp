// Compiled without -march, as a program that ships to many processors is.
#include <filesystem>

#include <opslib/dispatch.hpp>

#include "cpu/host_backend.hpp"
#include "cpu/planning.hpp"
#include "cpu/suites.hpp"
#include "cpu/tuning_option.hpp"
#include "support/table.hpp"

namespace bench {
namespace {

constexpr const char* usage = R"(Usage: bench/run dispatch [TABLE.tsv]... [OPTION]...

Times opslib::dispatch beside a native opslib::cpu, on the field table if no other is given.
)";

planned plan_dispatched(const problem& task, buffers memory, const plan_request& request = {}) {
    return visit_element_size(task.element_size, [&](auto size) {
        return plan_on<size>(opslib::dispatch, task, memory, request);
    });
}

suite dispatch_suite(arena& memory, const std::string& path) {
    const column of_native = ratio_column("of_native", "dispatch", "opslib");
    return {
        "dispatch_" + std::filesystem::path(path).stem().string(),
        "speed of cpu and of dispatch (" + std::string(opslib::dispatch_t::instruction_set()) +
            ") as a fraction of memcpy's, and their ratio",
        read_table(path),
        [&memory](const problem& task) {
            std::vector<contender> contenders = beside_memcpy(memory)(task);
            contenders.push_back(memory.ours("dispatch", plan_dispatched(task, memory.tensors())));
            return contenders;
        },
        {speed_column("memcpy"), ratio_column("cpu", "opslib", "memcpy"),
         ratio_column("dispatch", "dispatch", "memcpy"), of_native},
        [of_native](const measurements& rows) {
            print_summary("dispatch as a fraction of native", of_native, rows);
        }};
}

bool run(int argc, char** argv) {
    if (asks_for_kernels(argc, argv))
        return list_host_kernels(argc, argv, {"dispatch"},
                                 std::string(opslib::dispatch_t::instruction_set()),
                                 plan_dispatched);
    arena memory;
    run_settings settings;
    std::vector<option> options = options_for(settings);
    options.insert(options.end(), {memory.offset_option(), tuning_option()});

    std::vector<std::string> paths = parse_command_line(argc, argv, usage, options);
    if (paths.empty()) paths = {"field"};
    std::vector<suite> suites;
    for (const std::string& path : paths) suites.push_back(dispatch_suite(memory, path));
    return run_suites(suites, settings);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    return bench::exit_code_of([&] { return bench::run(argc, argv); });
}
