#include "support/command_line.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include <benchmark/benchmark.h>

#include "support/text.hpp"

namespace bench {
namespace {

void print_help(const std::string& usage, const std::vector<option>& options) {
    std::printf("%s\nOptions:\n", usage.c_str());
    for (const option& known : options)
        std::printf("  %-21s%s\n", (known.name + ' ' + known.value_name).c_str(),
                    known.help.c_str());
}

}  // namespace

option text_option(const std::string& name, const std::string& value_name, const std::string& help,
                   std::string& target) {
    return {name, value_name, help,
            [&target](const std::string& value) { target = trimmed(value); }};
}

option integer_option(const std::string& name, const std::string& help, index_t& target,
                      index_t least, index_t most) {
    return {name, "N", help, [=, &target](const std::string& value) {
                target = parse_integer(value, name);
                if (target < least || target > most)
                    throw std::runtime_error(name + ": " + value + " is not from " +
                                             std::to_string(least) + " to " + std::to_string(most));
            }};
}

std::vector<std::string> parse_command_line(int argc, char** argv, const std::string& usage,
                                            const std::vector<option>& options) {
    for (int i = 1; i < argc; ++i) {
        if (const std::string_view argument = argv[i]; argument == "--help" || argument == "-h") {
            print_help(usage, options);
            std::exit(EXIT_SUCCESS);
        }
    }
    benchmark::Initialize(&argc, argv);

    std::vector<std::string> others;
    for (int i = 1; i < argc; ++i) {
        const std::string argument = argv[i];
        if (!argument.starts_with('-')) {
            others.push_back(argument);
            continue;
        }
        const std::size_t equals = argument.find('=');
        const std::string name = argument.substr(0, equals);
        const auto known = std::ranges::find(options, name, &option::name);
        if (known == options.end())
            throw std::runtime_error(in_quotes(name) + " is not an option: --help lists them");
        if (equals == std::string::npos && ++i == argc)
            throw std::runtime_error(name + " needs a value");
        known->set(equals == std::string::npos ? argv[i] : argument.substr(equals + 1));
    }
    return others;
}

}  // namespace bench
