#include "support/report.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <limits>
#include <utility>

#include "support/text.hpp"

namespace bench {
namespace {

constexpr double absent = std::numeric_limits<double>::quiet_NaN();

double best_seconds(const measurement& row, const std::vector<std::string>& contenders) {
    double best = absent;
    for (const std::string& name : contenders) best = std::fmin(best, row.seconds_of(name));
    return best;
}

std::string cell_of(double value, const column& figure) {
    if (std::isnan(value)) return "-";
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.*f", figure.decimals, value);
    return digits;
}

std::vector<std::string> header_cells(const std::vector<column>& columns) {
    std::vector<std::string> cells{"name"};
    for (const column& figure : columns) cells.push_back(figure.name);
    return cells;
}

std::vector<std::string> row_cells(const std::vector<column>& columns, const measurement& row) {
    std::vector<std::string> cells{row.task.text.name};
    for (const column& figure : columns) cells.push_back(cell_of(figure.value(row), figure));
    return cells;
}

std::vector<std::string> mean_cells(const std::vector<column>& columns, const measurements& rows) {
    std::vector<std::string> cells{"geomean"};
    for (const column& figure : columns)
        cells.push_back(cell_of(geometric_mean(figure, rows), figure));
    return cells;
}

void print_mean_and_first(const std::string& label, const column& figure,
                          const measurements& ranked) {
    if (ranked.empty()) return;
    std::printf("%s: geometric mean %.2f, worst %.2f (%s)\n", label.c_str(),
                geometric_mean(figure, ranked), figure.value(ranked[0]),
                ranked[0].task.text.name.c_str());
}

}  // namespace

double measurement::seconds_of(const std::string& contender) const {
    const auto found = seconds.find(contender);
    return found == seconds.end() ? absent : found->second;
}

column speed_column(const std::string& contender) {
    return {contender + "_GB/s",
            [=](const measurement& row) {
                return static_cast<double>(row.task.dst_bytes) / row.seconds_of(contender) / 1e9;
            },
            1};
}

column time_column(const std::string& name, const std::string& contender) {
    return {name, [=](const measurement& row) { return row.seconds_of(contender) * 1e6; }, 3, 12};
}

column nanosecond_column(const std::string& contender, const std::string& label) {
    return {(label.empty() ? contender : label) + "_ns",
            [=](const measurement& row) { return row.seconds_of(contender) * 1e9; }, 1};
}

column ratio_column(const std::string& name, const std::string& contender,
                    const std::string& other) {
    return {name, [=](const measurement& row) {
                return row.seconds_of(other) / row.seconds_of(contender);
            }};
}

column lead_column(const std::vector<std::string>& peers) {
    return {"lead", [=](const measurement& row) {
                return best_seconds(row, peers) / row.seconds_of("opslib");
            }};
}

std::vector<column> peer_columns(const std::string& baseline,
                                 const std::vector<std::string>& peers) {
    std::vector<column> columns{speed_column(baseline), ratio_column("opslib", "opslib", baseline)};
    for (const std::string& peer : peers) columns.push_back(ratio_column(peer, peer, baseline));
    columns.push_back({"best_peer", [=](const measurement& row) {
                           return row.seconds_of(baseline) / best_seconds(row, peers);
                       }});
    columns.push_back(lead_column(peers));
    return columns;
}

double geometric_mean(const column& figure, const measurements& rows) {
    double sum = 0;
    int count = 0;
    for (const measurement& row : rows) {
        const double value = figure.value(row);
        if (std::isnan(value)) continue;
        sum += std::log(value);
        ++count;
    }
    return count == 0 ? absent : std::exp(sum / count);
}

measurements worst_first(const column& figure, const measurements& rows) {
    std::multimap<double, const measurement*> ranking;
    for (const measurement& row : rows)
        if (const double value = figure.value(row); !std::isnan(value))
            ranking.emplace(value, &row);
    measurements ranked;
    for (const auto& [value, row] : ranking) ranked.push_back(*row);
    return ranked;
}

measurements named_from(const std::string& prefix, measurements rows) {
    std::erase_if(rows, [&](const auto& row) { return !row.task.text.name.starts_with(prefix); });
    return rows;
}

void print_summary(const std::string& label, const column& figure, const measurements& rows) {
    print_mean_and_first(label, figure, worst_first(figure, rows));
}

void print_cost_summary(const std::string& label, const column& figure, const measurements& rows) {
    const measurements rising = worst_first(figure, rows);
    print_mean_and_first(label, figure, {rising.rbegin(), rising.rend()});
}

void print_count_under(const std::string& label, const column& figure, double limit,
                       const measurements& rows) {
    const measurements ranked = worst_first(figure, rows);
    if (ranked.empty()) return;
    std::printf(
        "%s: under %.2f in %td of %zu\n", label.c_str(), limit,
        std::ranges::count_if(ranked, [&](const auto& row) { return figure.value(row) < limit; }),
        ranked.size());
}

void print_peer_wins(const std::vector<std::string>& peers, const measurements& rows) {
    const column lead = lead_column(peers);
    measurements lost = worst_first(lead, rows);
    const std::size_t contested = lost.size();
    if (contested == 0) return;
    std::erase_if(lost, [&](const measurement& row) { return lead.value(row) >= 1; });
    std::printf("a peer wins %zu of %zu cases%s\n", lost.size(), contested,
                lost.empty() ? "" : "; opslib's speed over that peer's:");
    for (const measurement& row : lost) {
        const auto winner =
            std::ranges::find(peers, best_seconds(row, peers),
                              [&](const std::string& name) { return row.seconds_of(name); });
        std::printf("  %-32s %-12s %.3f\n", row.task.text.name.c_str(), winner->c_str(),
                    lead.value(row));
    }
}

void print_distribution(const std::string& title, const column& figure, const measurements& rows) {
    constexpr std::size_t tenths = 10;
    constexpr std::size_t full_bar = 100;
    std::size_t counts[tenths + 1] = {};
    for (const measurement& row : rows)
        ++counts[std::min(static_cast<std::size_t>(figure.value(row) * tenths), tenths)];
    std::printf("\n%s:\n", title.c_str());
    for (std::size_t bin = 0; bin <= tenths; ++bin)
        std::printf("  from %.1f %5zu  %s\n", static_cast<double>(bin) / tenths, counts[bin],
                    std::string(counts[bin] * full_bar / rows.size(), '#').c_str());
}

table_printer::table_printer(std::vector<column> columns, const std::vector<problem>& problems)
    : columns_(std::move(columns)), row_count_(problems.size()) {
    for (const problem& task : problems) name_width_ = std::max(name_width_, task.text.name.size());
}

void table_printer::print_header() const { print_line("", header_cells(columns_), "kernel"); }

void table_printer::print_row(const measurement& row, std::size_t number) const {
    print_line(std::to_string(number) + '/' + std::to_string(row_count_), row_cells(columns_, row),
               row.kernel);
}

void table_printer::print_means(const measurements& rows) const {
    print_line("", mean_cells(columns_, rows), "");
}

void table_printer::print_line(const std::string& progress, const std::vector<std::string>& cells,
                               const std::string& kernel) const {
    std::printf("%7s  %-*s", progress.c_str(), static_cast<int>(name_width_), cells[0].c_str());
    for (std::size_t i = 0; i < columns_.size(); ++i)
        std::printf("  %*s", std::max(columns_[i].width, static_cast<int>(columns_[i].name.size())),
                    cells[i + 1].c_str());
    std::printf("  %s\n", kernel.c_str());
    std::fflush(stdout);
}

void write_tsv(const std::string& path, const std::vector<column>& columns,
               const measurements& rows, bool with_means) {
    std::ofstream file(path);
    const auto write_line = [&](const std::vector<std::string>& cells, const std::string& kernel) {
        for (const std::string& cell : cells) file << cell << '\t';
        file << kernel << '\n';
    };
    write_line(header_cells(columns), "kernel");
    for (const measurement& row : rows) write_line(row_cells(columns, row), row.kernel);
    if (with_means) write_line(mean_cells(columns, rows), "-");
    if (!file.flush()) throw std::runtime_error("cannot write " + in_quotes(path));
}

}  // namespace bench
