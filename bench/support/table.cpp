#include "support/table.hpp"

#include <algorithm>
#include <fstream>
#include <iostream>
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

// Its other columns, such as remarks, have no field.
using table_header = std::vector<std::string problem_text::*>;

std::string problem_text::*field_named(std::string_view cell) {
    const auto* known = std::ranges::find(table_columns, lower_case(cell), &table_column::name);
    return known == std::end(table_columns) ? nullptr : known->field;
}

// A word that starts with '#' starts a comment, but not among remarks that other columns follow.
// A spreadsheet puts quotes around cells.
std::vector<std::string_view> cells_of(std::string_view line, const table_header& header) {
    if (trimmed(line).starts_with('#')) return {};
    std::vector<std::string_view> cells = split(line, '\t');
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const bool remark = i + 1 < header.size() && !header[i] && cells.size() >= header.size();
        const std::size_t comment = remark ? line.npos : cells[i].find(" #");
        cells[i] = unwrapped(cells[i].substr(0, comment), "\"\"");
        if (!remark && cells[i].starts_with('#'))
            cells.resize(i);
        else if (comment != line.npos)
            cells.resize(i + 1);
    }
    return cells;
}

// The required columns that a line does not name. Only the header has none.
std::vector<std::string_view> lacking_from(const std::vector<std::string_view>& cells) {
    std::vector<std::string_view> lacking;
    for (const table_column& needed : std::span(table_columns, required_columns))
        if (std::ranges::count(cells, needed.field, field_named) == 0)
            lacking.push_back(needed.name);
    return lacking;
}

table_header read_header(const std::vector<std::string_view>& cells, const std::string& place) {
    std::string known;
    for (const table_column& column : table_columns) known.append(" ").append(column.name);
    table_header header;
    for (const std::string_view cell : cells) {
        if (cell.empty()) continue;
        const auto field = field_named(cell);
        if (field && std::ranges::count(header, field) > 0)
            throw std::runtime_error("the column " + in_quotes(cell) + " appears twice");
        // It may be a misspelt one, without which the rows are other problems.
        if (!field)
            std::cerr << place << "ignoring the column " << in_quotes(cell) << ", which is none of"
                      << known << '\n';
        header.push_back(field);
    }
    return header;
}

problem read_row(const table_header& header, std::vector<std::string_view> cells) {
    std::size_t needed = header.size();
    while (!header[needed - 1]) --needed;
    const auto fits = [&] { return cells.size() >= needed && cells.size() <= header.size(); };
    while (cells.size() > header.size() && cells.back().empty()) cells.pop_back();
    // In a row of any other length, several tabs together only line the columns up.
    if (!fits()) std::erase(cells, "");
    if (!fits())
        throw std::runtime_error("the header has " + std::to_string(header.size()) +
                                 " columns, but this row has " + std::to_string(cells.size()) +
                                 ": put tabs between them, and '-' for none");
    problem_text text;
    for (std::size_t i = 0; i < needed; ++i)
        if (header[i]) text.*header[i] = cells[i];
    const auto is_control = [](unsigned char c) { return std::iscntrl(c) != 0; };
    if (text.name.empty() || std::ranges::any_of(text.name, is_control))
        throw std::runtime_error("name: it is empty, or holds a control character");
    return problem(text);
}

}  // namespace

std::vector<problem> read_table(const std::string& name) {
    const bool built_in = name == "field" || name == "ttc57" || name == "moves" || name == "tiny" ||
                          name == "in_place";
    const std::string path = built_in ? OPSLIB_BENCH_TABLES "/" + name + ".tsv" : name;
    std::ifstream file(path);
    if (!file) throw std::runtime_error("cannot open the table " + in_quotes(path));
    table_header header;
    std::vector<problem> problems;
    // What the line that is most like a header lacks.
    std::size_t fewest_lacking = required_columns;
    std::string no_header =
        path + ": no line names the columns name, dtype and shape, with tabs between them";
    std::string line;
    for (int number = 1; std::getline(file, line); ++number) {
        const std::vector<std::string_view> cells = cells_of(line, header);
        const auto place = path + ':' + std::to_string(number) + ": ";
        if (line.find('\0') != line.npos || trimmed(line).find('\r') != line.npos)
            throw std::runtime_error(place + "save the table as UTF-8, with LF or CRLF line ends");
        if (std::ranges::all_of(cells, &std::string_view::empty)) continue;
        try {
            if (!header.empty()) {
                problems.push_back(read_row(header, cells));
            } else if (const auto lacking = lacking_from(cells); lacking.empty()) {
                header = read_header(cells, place);
            } else if (lacking.size() < fewest_lacking) {
                fewest_lacking = lacking.size();
                no_header = place + "the header lacks the column " + in_quotes(lacking.front());
            }
        } catch (const std::runtime_error& fault) {
            throw std::runtime_error(place + fault.what());
        }
    }
    if (header.empty()) throw std::runtime_error(no_header);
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
