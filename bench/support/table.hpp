// Tables of problems: tab-separated, with a header that names the columns.
#pragma once

#include <string>
#include <vector>

#include "support/problem.hpp"

namespace bench {

// Takes a file, or the name of one of the project's tables in bench/tables, such as "field".
// Skips what stands above the header, and other columns, which it names on stderr.
// Throws std::runtime_error, which names the file, the line and the cause.
std::vector<problem> read_table(const std::string& name);

// A table that `read_table` reads back, with a comment on each row.
std::string write_table(const std::vector<problem>& problems,
                        const std::vector<std::string>& comments);

}  // namespace bench
