#include "support/tsv.hpp"

#include <charconv>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace opslib::test {
namespace {

std::string trimmed(const std::string& text) {
    const std::size_t first = text.find_first_not_of(" \t\r");
    if (first == std::string::npos) return {};
    return text.substr(first, text.find_last_not_of(" \t\r") + 1 - first);
}

std::vector<std::string> split(const std::string& text, char separator) {
    std::vector<std::string> parts;
    std::istringstream in(trimmed(text));
    for (std::string part; std::getline(in, part, separator);) parts.push_back(trimmed(part));
    return parts;
}

}  // namespace

std::string tsv_row::text(const std::string& column) const {
    const auto cell = cells.find(column);
    if (cell == cells.end()) throw std::runtime_error(label + ": there is no column " + column);
    return cell->second == "-" ? "" : cell->second;
}

std::vector<index_t> tsv_row::numbers(const std::string& column) const {
    std::vector<index_t> list;
    for (const std::string& part : split(text(column), ',')) {
        const char* const end = part.data() + part.size();
        const auto [stop, fault] = std::from_chars(part.data(), end, list.emplace_back());
        if (fault != std::errc() || stop != end)
            throw std::runtime_error(label + ": '" + part + "' is not an integer");
    }
    return list;
}

std::vector<tsv_row> read_tsv(const std::filesystem::path& file) {
    std::ifstream in(file);
    std::vector<std::string> columns;
    std::vector<tsv_row> rows;
    std::string line;
    for (int number = 1; std::getline(in, line); ++number) {
        const std::vector<std::string> cells = split(line, '\t');
        if (cells.empty()) continue;
        if (columns.empty()) {
            columns = cells;
            continue;
        }
        tsv_row& row = rows.emplace_back();
        row.label = file.filename().string() + ":" + std::to_string(number);
        if (cells.size() != columns.size())
            throw std::runtime_error(row.label + ": expected " + std::to_string(columns.size()) +
                                     " cells, separated by tabs");
        for (std::size_t i = 0; i < cells.size(); ++i) row.cells[columns[i]] = cells[i];
    }
    if (rows.empty()) throw std::runtime_error(file.string() + " is missing or has no rows");
    return rows;
}

}  // namespace opslib::test
