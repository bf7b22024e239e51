// Measurements, the figures that follow from them, and their tables.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "support/problem.hpp"

namespace bench {

struct measurement {
    problem task;
    std::string kernel = {};
    std::map<std::string, double> seconds = {};  // per call, by contender
    std::string leader = {};                     // the contender that ran `kernel`

    // NaN, as is every figure that follows from it, if the contender did not run.
    double seconds_of(const std::string& contender) const;
};
using measurements = std::vector<measurement>;

struct column {
    std::string name;
    std::function<double(const measurement&)> value;
    int decimals = 3;
    int width = 7;
};

// "<contender>_GB/s", counting the bytes of the destination.
column speed_column(const std::string& contender);

// Microseconds per call.
column time_column(const std::string& name, const std::string& contender);

// Nanoseconds per call, as "<label>_ns" or else "<contender>_ns".
column nanosecond_column(const std::string& contender, const std::string& label = "");

// How many times as fast as `other` the contender is.
column ratio_column(const std::string& name, const std::string& contender,
                    const std::string& other);

// How many times as fast as the best of the peers "opslib" is.
column lead_column(const std::vector<std::string>& peers);

// The baseline's speed; "opslib", each peer and the best peer as fractions of it; and the lead.
std::vector<column> peer_columns(const std::string& baseline,
                                 const std::vector<std::string>& peers);

// These two leave out the rows that lack the figure.
double geometric_mean(const column& figure, const measurements& rows);
measurements worst_first(const column& figure, const measurements& rows);

// The rows whose names start with the prefix.
measurements named_from(const std::string& prefix, measurements rows);

// Prints "<label>: geometric mean 0.71, worst 0.40 (<case>)", or nothing if no row has the figure.
void print_summary(const std::string& label, const column& figure, const measurements& rows);

// The same for a figure whose worst is its largest.
void print_cost_summary(const std::string& label, const column& figure, const measurements& rows);

// Prints "<label>: under 0.90 in 6 of 75".
void print_count_under(const std::string& label, const column& figure, double limit,
                       const measurements& rows);

// Prints each case in which a peer is faster than "opslib", the worst first.
void print_peer_wins(const std::vector<std::string>& peers, const measurements& rows);

// Prints how many rows have the figure in each tenth up to 1.
void print_distribution(const std::string& title, const column& figure, const measurements& rows);

// Prints a table a row at a time, so that it shows the progress too.
class table_printer {
public:
    table_printer(std::vector<column> columns, const std::vector<problem>& problems);

    void print_header() const;
    void print_row(const measurement& row, std::size_t number) const;
    void print_means(const measurements& rows) const;

private:
    void print_line(const std::string& progress, const std::vector<std::string>& cells,
                    const std::string& kernel) const;

    std::vector<column> columns_;
    std::size_t row_count_;
    std::size_t name_width_ = 7;
};

// The same table with tabs, as chart.py reads it.
void write_tsv(const std::string& path, const std::vector<column>& columns,
               const measurements& rows, bool with_means);

}  // namespace bench
