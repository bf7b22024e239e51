#include "support/suite.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <utility>

#include "support/json.hpp"
#include "support/table.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

double seconds_for(const runner& run, index_t times) {
    const auto start = std::chrono::steady_clock::now();
    run(times);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// A contender whose output was right, and its times so far.
class timed_contender {
public:
    timed_contender(contender entrant, double first_seconds, double turn_seconds)
        : entrant_(std::move(entrant)) {
        // The first call was cold, so a short one says little about the next.
        double seconds = first_seconds;
        while (seconds < turn_seconds / 4) seconds = seconds_for(entrant_.run, calls_ *= 4);
        const double fitting = static_cast<double>(calls_) * turn_seconds / seconds;
        calls_ = fitting > 1 ? static_cast<index_t>(fitting) : 1;
    }

    const std::string& name() const { return entrant_.name; }

    double take_turn() {
        const double seconds = seconds_for(entrant_.run, calls_) / static_cast<double>(calls_);
        sorted_seconds_.insert(std::ranges::upper_bound(sorted_seconds_, seconds), seconds);
        return seconds;
    }

    double median_seconds() const { return sorted_seconds_[sorted_seconds_.size() / 2]; }

private:
    contender entrant_;
    index_t calls_ = 1;
    std::vector<double> sorted_seconds_;
};

// Says what is running whenever nothing has been shown for a while.
class progress_report {
public:
    void start(std::string subject) {
        subject_ = std::move(subject);
        last_shown_ = std::chrono::steady_clock::now();
    }

    void note(const std::string& step, const std::string& contender) {
        if (std::chrono::steady_clock::now() - last_shown_ < std::chrono::seconds(2)) return;
        std::fprintf(stderr, "    ... %s: %s, %s\n", subject_.c_str(), step.c_str(),
                     contender.c_str());
        start(subject_);
    }

private:
    std::string subject_;
    std::chrono::steady_clock::time_point last_shown_;
};

measurement measure(benchmark::State& state, const problem& task,
                    const std::vector<contender>& contenders, double turn_seconds,
                    progress_report& progress) {
    measurement row{task};
    std::vector<timed_contender> timed;
    for (const contender& entrant : contenders) {
        if (!entrant.run) continue;
        if (row.kernel.empty()) {
            row.kernel = entrant.kernel;
            row.leader = entrant.name;
        }
        progress.note("checking", entrant.name);
        double seconds = 0;
        if (entrant.check([&] { seconds = seconds_for(entrant.run, 1); }))
            timed.emplace_back(entrant, seconds, turn_seconds);
        else if (entrant.is_peer)
            std::printf("%s: the output of %s is wrong, so it is left out\n",
                        task.text.name.c_str(), entrant.name.c_str());
        else
            throw std::runtime_error("the output of " + entrant.name + " is wrong");
    }
    for (int round = 1; state.KeepRunning(); ++round) {
        const std::string step =
            "round " + std::to_string(round) + " of " + std::to_string(state.max_iterations);
        for (timed_contender& entrant : timed) {
            progress.note(step, entrant.name());
            if (const double seconds = entrant.take_turn(); entrant.name() == row.leader)
                state.SetIterationTime(seconds);
        }
    }
    for (const timed_contender& entrant : timed) {
        row.seconds[entrant.name()] = entrant.median_seconds();
        state.counters[entrant.name() + "_seconds"] = entrant.median_seconds();
    }
    state.SetLabel(row.kernel);
    return row;
}

// Runs cases as Google Benchmark calls for them, and reports them suite by suite.
class session : public benchmark::BenchmarkReporter {
public:
    explicit session(run_settings settings) : settings_(std::move(settings)) {
        if (!settings_.json_path.empty()) json_.emplace(settings_.json_path);
    }

    void run_case(benchmark::State& state, const suite& owner, std::size_t index) {
        const table_printer table(owner.columns, owner.problems);
        if (current_ != &owner) {
            end_suite();
            current_ = &owner;
            std::printf("\n%s: %s\n", owner.name.c_str(), owner.legend.c_str());
            table.print_header();
        }
        const problem& task = owner.problems[index];
        progress_.start(task.text.name);
        try {
            const std::vector<contender> contenders = owner.contenders(task);
            const measurement& whole = unreported_.emplace_back(measure(
                state, task, contenders, static_cast<double>(settings_.turn_ms) / 1e3, progress_));
            for (const measurement& row :
                 owner.rows_of ? owner.rows_of(whole, contenders) : measurements{whole})
                table.print_row(rows_.emplace_back(row), index + 1);
        } catch (const std::exception& fault) {
            state.SkipWithError(fault.what());
            std::printf("FAILED %s: %s\n", task.text.name.c_str(), fault.what());
            any_failed_ = true;
            if (!owner.is_table) return;
            failed_.push_back(task);
            causes_.emplace_back(fault.what());
        }
    }

    void end_suite() {
        if (rows_.empty()) return;
        if (current_->summarise) {
            table_printer(current_->columns, current_->problems).print_means(rows_);
            current_->summarise(rows_);
        }
        if (!settings_.tsv_folder.empty())
            write_tsv(settings_.tsv_folder + '/' + current_->name + ".tsv", current_->columns,
                      rows_, current_->summarise != nullptr);
        rows_.clear();
    }

    void finish() {
        end_suite();
        if (json_) json_->finish();
    }

    // Whether there were any.
    bool print_failures() const {
        if (!failed_.empty())
            std::printf("\nThese cases FAILED:\n%s", write_table(failed_, causes_).c_str());
        return any_failed_;
    }

    // The tables take the place of Google Benchmark's own console output.
    bool ReportContext(const Context& /*context*/) override { return true; }
    void ReportRuns(const std::vector<Run>& runs) override {
        for (std::size_t i = 0; json_ && i < std::min(runs.size(), unreported_.size()); ++i)
            json_->add(runs[i], unreported_[i]);
        unreported_.clear();
    }

private:
    run_settings settings_;
    const suite* current_ = nullptr;
    progress_report progress_;
    std::optional<json_file> json_;
    measurements unreported_;
    measurements rows_;
    bool any_failed_ = false;
    std::vector<problem> failed_;
    std::vector<std::string> causes_;
};

std::vector<problem> selected(const std::vector<problem>& problems, const run_settings& settings) {
    std::vector<problem> kept;
    index_t matches = 0;
    for (const problem& task : problems)
        if (task.text.name.find(settings.match) != std::string::npos &&
            matches++ % settings.every == 0)
            kept.push_back(task);
    return kept;
}

}  // namespace

std::vector<option> options_for(run_settings& settings) {
    return {
        text_option("--match", "TEXT", "only cases whose name contains this", settings.match),
        integer_option("--every", "only each n-th case", settings.every, 1, 1'000'000),
        integer_option("--rounds", "turns per contender; the median counts (5)", settings.rounds, 1,
                       10'000),
        integer_option("--turn-ms", "milliseconds of calls in a turn, one call at least (5)",
                       settings.turn_ms, 0, 60'000),
        text_option("--tsv", "FOLDER", "also write each table to FOLDER/<suite>.tsv",
                    settings.tsv_folder),
        text_option("--json", "FILE", "also write Google Benchmark's JSON", settings.json_path)};
}

bool run_suites(std::vector<suite> suites, const run_settings& settings) {
    for (suite& each : suites) each.problems = selected(each.problems, settings);
    std::erase_if(suites, [](const suite& each) { return each.problems.empty(); });
    if (suites.empty()) throw std::runtime_error("no case matches " + in_quotes(settings.match));
    if (!settings.tsv_folder.empty()) std::filesystem::create_directories(settings.tsv_folder);

    session reporter(settings);
    for (const suite& owner : suites)
        for (std::size_t i = 0; i < owner.problems.size(); ++i)
            benchmark::RegisterBenchmark((owner.name + '/' + owner.problems[i].text.name).c_str(),
                                         [&reporter, &owner, i](benchmark::State& state) {
                                             reporter.run_case(state, owner, i);
                                         })
                ->Iterations(settings.rounds)
                ->UseManualTime();
    const std::size_t cases = benchmark::RunSpecifiedBenchmarks(&reporter);
    benchmark::ClearRegisteredBenchmarks();
    reporter.finish();
    return !reporter.print_failures() && cases > 0;
}

int exit_code_of(const std::function<bool()>& body) {
    try {
        return body() ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& fault) {
        std::fprintf(stderr, "bench: %s\n", fault.what());
        return EXIT_FAILURE;
    }
}

}  // namespace bench
