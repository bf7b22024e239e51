#include "support/kernel_listing.hpp"

#include <algorithm>
#include <filesystem>

#include "support/table.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

constexpr const char* listing_usage =
    R"(Usage: bench/run --shape EXTENTS [OPTION]...
       bench/run TABLE.tsv... [OPTION]...

Checks and times every kernel that can run a problem: a slice, a broadcast and then a permutation,
between two layouts. For example:
  bench/run --dtype u8 --shape 1080,1920,3 --slice '220:860, 640:1280, ::-1' --perm 2,0,1
)";

constexpr const char* chosen_mark = " (chosen)";

std::vector<option> options_for(problem_text& text) {
    return {text_option("--shape", "N,N,...", "the source's extents", text.shape),
            text_option("--dtype", "TYPE", "u8, f16, f32, f64, u8x3 and so on (f32)", text.dtype),
            text_option("--slice", "TEXT", "in NumPy's notation; applies first", text.slice),
            text_option("--broadcast", "N,N,...", "the extents that the slice is repeated to",
                        text.broadcast),
            text_option("--perm", "N,N,...", "the order of the axes; applies last", text.perm),
            text_option("--from", "LAYOUT", "of the source, as nhwc or aBcd8b", text.from),
            text_option("--to", "LAYOUT", "of the destination (both row_major)", text.to)};
}

std::vector<contender> contenders_on(const backend_bench& backend, const problem& task,
                                     const std::string& only) {
    std::vector<contender> contenders{backend.load(task)};
    const std::vector<std::string> able = backend.able_kernels(task);
    if (!only.empty() && std::ranges::count(able, only) == 0)
        throw std::runtime_error("--kernel: " + in_quotes(only) +
                                 " is not among those that can run this:" + listed(able));
    const contender chosen = backend.plan(task, "");
    for (const std::string& kernel : able) {
        if (!only.empty() && kernel != only) continue;
        contender& next =
            contenders.emplace_back(kernel == chosen.kernel ? chosen : backend.plan(task, kernel));
        next.name = kernel;
        next.kernel = kernel == chosen.kernel ? kernel + chosen_mark : kernel;
    }
    return contenders;
}

measurements row_per_kernel(const measurement& whole, const std::vector<contender>& contenders) {
    measurements rows;
    const double baseline = whole.seconds_of(contenders.front().name);
    for (const contender& entrant : contenders)
        rows.push_back({whole.task,
                        entrant.kernel.empty() ? entrant.name : entrant.kernel,
                        {{"kernel", whole.seconds_of(entrant.name)}, {"baseline", baseline}}});
    return rows;
}

suite listing(const std::string& name, const std::vector<problem>& problems,
              const backend_bench& backend, const std::string& only) {
    column speed = speed_column("kernel");
    speed.name = "GB/s";
    speed.decimals = 2;
    return {
        name,
        "every kernel on " + backend.description + "; speeds count the destination's bytes",
        problems,
        [&backend, only](const problem& task) { return contenders_on(backend, task, only); },
        {time_column("time_us", "kernel"), speed, ratio_column("of_memcpy", "kernel", "baseline")},
        {},
        row_per_kernel};
}

}  // namespace

bool asks_for_kernels(int argc, char** argv) {
    return std::any_of(argv, argv + argc,
                       [](std::string_view argument) { return argument.starts_with("--backend"); });
}

bool list_kernels(int argc, char** argv, const std::vector<std::string>& names,
                  const std::vector<option>& backend_options,
                  const std::function<backend_bench(const std::string& name)>& open) {
    const problem_text unset{.name = "problem", .dtype = "f32", .shape = ""};
    problem_text text = unset;
    std::string backend_name = names.front();
    std::string only;
    run_settings settings;
    std::vector<option> options = options_for(text);
    options.push_back(
        text_option("--backend", "NAME", "cpu, reference, dispatch or opencl (cpu)", backend_name));
    options.push_back(text_option("--kernel", "NAME", "only this kernel", only));
    for (const std::vector<option>& more : {backend_options, options_for(settings)})
        options.insert(options.end(), more.begin(), more.end());

    const std::vector<std::string> tables = parse_command_line(argc, argv, listing_usage, options);
    if (std::ranges::count(names, backend_name) == 0)
        throw std::runtime_error("--backend: " + in_quotes(backend_name) +
                                 " is not in this program, which has" + listed(names));
    if (tables.empty() && text.shape.empty())
        throw std::runtime_error("give a problem with --shape, or the file of a table");
    if (!tables.empty() && text != unset)
        throw std::runtime_error(
            in_quotes(tables.front()) +
            " would be a table, but the options describe a problem: give one or the other, and "
            "put a value that has spaces in quotes");

    std::vector<std::pair<std::string, std::vector<problem>>> groups;
    if (tables.empty()) groups.emplace_back("kernels", std::vector{problem(text)});
    for (const std::string& table : tables)
        groups.emplace_back(std::filesystem::path(table).stem().string(), read_table(table));

    const backend_bench backend = open(backend_name);
    std::vector<suite> suites;
    for (const auto& [name, problems] : groups)
        suites.push_back(listing(name, problems, backend, only));
    return run_suites(suites, settings);
}

}  // namespace bench
