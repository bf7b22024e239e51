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
    {"name", &problem_text::name},   {"dtype", &problem_text::dtype},
    {"shape", &problem_text::shape}, {"slice", &problem_text::slice},
    {"perm", &problem_text::perm},   {"from", &problem_text::from},
    {"to", &problem_text::to}};
constexpr std::size_t required_columns = 3;
constexpr std::size_t columns_without_formats = 5;

// Several tabs in a row only line the columns up, and '#' starts a comment.
std::vector<std::string_view> cells_of(std::string_view line) {
    std::vector<std::string_view> cells = split(line.substr(0, line.find('#')), '\t');
    std::erase(cells, "");
    return cells;
}

std::vector<table_column> read_header(const std::vector<std::string_view>& cells) {
    std::vector<table_column> header;
    for (const std::string_view cell : cells) {
        const auto* known = std::ranges::find(table_columns, cell, &table_column::name);
        if (known == std::end(table_columns))
            throw std::runtime_error(in_quotes(cell) +
                                     " is not a column: the header takes name, dtype, shape, "
                                     "slice, perm, from and to, with tabs between them");
        if (std::ranges::count(cells, cell) > 1)
            throw std::runtime_error("the column " + in_quotes(cell) + " appears twice");
        header.push_back(*known);
    }
    for (const table_column& needed : std::span(table_columns, required_columns))
        if (std::ranges::count(cells, needed.name) == 0)
            throw std::runtime_error("the header lacks the column " + in_quotes(needed.name));
    return header;
}

problem read_row(const std::vector<table_column>& header,
                 const std::vector<std::string_view>& cells) {
    if (cells.size() != header.size())
        throw std::runtime_error("the header has " + std::to_string(header.size()) +
                                 " columns, but this row has " + std::to_string(cells.size()) +
                                 ": put tabs between them, and '-' for none");
    problem_text text;
    for (std::size_t i = 0; i < cells.size(); ++i) text.*header[i].field = cells[i];
    return problem(text);
}

}  // namespace

std::string built_in_table(const std::string& name) {
    return OPSLIB_BENCH_TABLES "/" + name + ".tsv";
}

std::vector<problem> read_table(const std::string& path) {
    std::ifstream file(path);
    if (!file) throw std::runtime_error("cannot open the table " + in_quotes(path));
    std::vector<table_column> header;
    std::vector<problem> problems;
    std::string line;
    for (int number = 1; std::getline(file, line); ++number) {
        const std::vector<std::string_view> cells = cells_of(line);
        if (cells.empty()) continue;
        try {
            if (header.empty())
                header = read_header(cells);
            else
                problems.push_back(read_row(header, cells));
        } catch (const std::runtime_error& fault) {
            throw std::runtime_error(path + ':' + std::to_string(number) + ": " + fault.what());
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
