#include "support/table.hpp"

#include <algorithm>
#include <fstream>
#include <span>

#include "support/text.hpp"

namespace bench {
namespace {

struct table_column {
    std::string_view name;
    std::string problem_text::*field;
};

constexpr table_column table_columns[] = {
    {"name", &problem_text::name},           {"dtype", &problem_text::dtype},
    {"shape", &problem_text::shape},         {"slice", &problem_text::slice},
    {"broadcast", &problem_text::broadcast}, {"perm", &problem_text::perm},
    {"from", &problem_text::from},           {"to", &problem_text::to}};
constexpr std::size_t required_columns = 3;
constexpr std::size_t columns_without_formats = 6;

// A word that starts with '#' starts a comment. A spreadsheet puts quotes around cells.
std::vector<std::string_view> cells_of(std::string_view line) {
    std::vector<std::string_view> cells = split(line.substr(0, line.find(" #")), '\t');
    for (std::string_view& cell : cells) cell = unwrapped(cell, "\"\"");
    cells.erase(std::ranges::find_if(cells, [](auto cell) { return cell.starts_with('#'); }),
                cells.end());
    return cells;
}

std::vector<table_column> read_header(const std::vector<std::string_view>& cells) {
    std::vector<table_column> header;
    const auto has = [&](const table_column& column) {
        return std::ranges::count(header, column.name, &table_column::name) > 0;
    };
    for (const std::string_view cell : cells) {
        if (cell.empty()) continue;
        const auto* known = std::ranges::find(table_columns, lower_case(cell), &table_column::name);
        if (known == std::end(table_columns))
            throw std::runtime_error(in_quotes(cell) +
                                     " is not a column: the header takes name, dtype, shape, "
                                     "slice, broadcast, perm, from and to, with tabs between them");
        if (has(*known))
            throw std::runtime_error("the column " + in_quotes(cell) + " appears twice");
        header.push_back(*known);
    }
    for (const table_column& needed : std::span(table_columns, required_columns))
        if (!has(needed))
            throw std::runtime_error("the header lacks the column " + in_quotes(needed.name));
    return header;
}

problem read_row(const std::vector<table_column>& header, std::vector<std::string_view> cells) {
    // In a row of any other length, several tabs together only line the columns up.
    if (cells.size() != header.size()) std::erase(cells, "");
    if (cells.size() != header.size())
        throw std::runtime_error("the header has " + std::to_string(header.size()) +
                                 " columns, but this row has " + std::to_string(cells.size()) +
                                 ": put tabs between them, and '-' for none");
    problem_text text;
    for (std::size_t i = 0; i < cells.size(); ++i) text.*header[i].field = cells[i];
    const auto is_control = [](unsigned char c) { return std::iscntrl(c) != 0; };
    if (text.name.empty() || std::ranges::any_of(text.name, is_control))
        throw std::runtime_error("name: it is empty, or holds a control character");
    return problem(text);
}

}  // namespace

std::vector<problem> read_table(const std::string& name) {
    const bool built_in = name == "field" || name == "ttc57" || name == "moves" || name == "tiny";
    const std::string path = built_in ? OPSLIB_BENCH_TABLES "/" + name + ".tsv" : name;
    std::ifstream file(path);
    if (!file) throw std::runtime_error("cannot open the table " + in_quotes(path));
    std::vector<table_column> header;
    std::vector<problem> problems;
    std::string line;
    for (int number = 1; std::getline(file, line); ++number) {
        const std::vector<std::string_view> cells = cells_of(line);
        const auto place = path + ':' + std::to_string(number) + ": ";
        if (line.find('\0') != line.npos || trimmed(line).find('\r') != line.npos)
            throw std::runtime_error(place + "save the table as UTF-8, with LF or CRLF line ends");
        if (std::ranges::all_of(cells, &std::string_view::empty)) continue;
        try {
            if (header.empty())
                header = read_header(cells);
            else
                problems.push_back(read_row(header, cells));
        } catch (const std::runtime_error& fault) {
            throw std::runtime_error(place + fault.what());
        }
    }
    if (problems.empty()) throw std::runtime_error("the table " + in_quotes(path) + " has no rows");
    return problems;
}

std::string write_table(const std::vector<problem>& problems,
                        const std::vector<std::string>& comments) {
    const bool formats = std::ranges::any_of(problems, &problem::has_formats);
    const std::span columns(table_columns,
                            formats ? std::size(table_columns) : columns_without_formats);
    std::string table;
    for (const table_column& column : columns) table.append(column.name).append("\t");
    table.back() = '\n';
    for (std::size_t row = 0; row < problems.size(); ++row) {
        for (const table_column& column : columns)
            table.append(problems[row].text.*column.field).append("\t");
        table.append("# ").append(comments[row]).append("\n");
    }
    return table;
}

}  // namespace bench
