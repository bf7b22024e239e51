// Tables of tab-separated values whose first line names the columns.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <opslib/core/index.hpp>

namespace opslib::test {

struct tsv_row {
    std::string label;  ///< The file and line.
    std::map<std::string, std::string> cells;

    /// A cell without its outer spaces; `-` is the empty text. Throws if there is no such column.
    std::string text(const std::string& column) const;
    /// A cell of comma-separated integers. Throws if it is anything else.
    std::vector<index_t> numbers(const std::string& column) const;
};

/// Skips blank lines. Throws if the file has no rows, or a row has the wrong number of cells.
std::vector<tsv_row> read_tsv(const std::filesystem::path& file);

}  // namespace opslib::test
