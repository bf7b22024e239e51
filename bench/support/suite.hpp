// Running suites. A case is one Google Benchmark; in each of its iterations every contender takes a
// turn, so that a change of clock or load touches them all alike.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/command_line.hpp"
#include "support/contender.hpp"
#include "support/report.hpp"

namespace bench {

struct suite {
    std::string name;
    std::string legend;  // what the figures mean
    std::vector<problem> problems;
    // Called as each problem's turn comes. Contenders without a `run` are left out.
    std::function<std::vector<contender>(const problem&)> contenders;
    std::vector<column> columns;
    std::function<void(const measurements&)> summarise;  // without it, no means are shown either
    // The rows that show a case, if it is not one row.
    std::function<measurements(const measurement&, const std::vector<contender>&)> rows_of = {};
    bool is_table = true;  // whether a problem, as a row of a table, says all about its case
};

struct run_settings {
    std::string match;
    std::string tsv_folder;
    std::string json_path;
    index_t every = 1;
    index_t rounds = 5;
    index_t turn_ms = 5;
};

// The options that fill `settings`.
std::vector<option> options_for(run_settings& settings);

// Checks and times the cases that the settings select, and prints each suite's table and summary.
// False if a case failed. Throws std::runtime_error if none is selected.
bool run_suites(std::vector<suite> suites, const run_settings& settings);

// The exit code of a program whose work is `body`. Prints what it throws.
int exit_code_of(const std::function<bool()>& body);

}  // namespace bench
