// Tables of problems: tab-separated, with a header that names the columns.
#pragma once

#include <string>
#include <vector>

#include "support/problem.hpp"

namespace bench {

// The file of a table that comes with the project: "field" or "ttc57".
std::string built_in_table(const std::string& name);

// Throws std::runtime_error, which names the file, the line and the cause.
std::vector<problem> read_table(const std::string& path);

// A table that `read_table` reads back, with a comment on each row.
std::string write_table(const std::vector<problem>& problems,
                        const std::vector<std::string>& comments);

}  // namespace bench
