// Options of the form `--name value` or `--name=value`.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/problem.hpp"

namespace bench {

struct option {
    std::string name;  // with its dashes
    std::string value_name;
    std::string help;
    std::function<void(const std::string& value)> set;
};

option text_option(const std::string& name, const std::string& value_name, const std::string& help,
                   std::string& target);
option integer_option(const std::string& name, const std::string& help, index_t& target,
                      index_t least, index_t most);

// Applies the options, Google Benchmark's among them, and gives the other arguments. Answers --help
// with `usage` and the options, and exits. Throws std::runtime_error on a bad option.
std::vector<std::string> parse_command_line(int argc, char** argv, const std::string& usage,
                                            const std::vector<option>& options);

}  // namespace bench
