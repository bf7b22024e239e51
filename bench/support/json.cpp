#include "support/json.hpp"

#include "support/text.hpp"

namespace bench {

json_file::json_file(const std::string& path) : path_(path), file_(path) {
    reporter_.SetOutputStream(&file_);
    reporter_.ReportContext({});
    flush();
}

void json_file::add(const benchmark::BenchmarkReporter::Run& run, const measurement& row) {
    for (const auto& [contender, seconds] : row.seconds) {
        benchmark::BenchmarkReporter::Run part = run;
        part.run_name = {};
        part.run_name.function_name = run.run_name.function_name + '/' + contender;
        if (contender != row.leader) part.report_label.clear();
        part.family_index = entries_++;
        part.real_accumulated_time = seconds * static_cast<double>(run.iterations);
        part.cpu_accumulated_time = part.real_accumulated_time;
        part.counters = {{"bytes_per_second", static_cast<double>(row.task.dst_bytes) / seconds}};
        reporter_.ReportRuns({part});
    }
}

void json_file::finish() {
    reporter_.Finalize();
    flush();
}

void json_file::flush() {
    if (!file_.flush()) throw std::runtime_error("cannot write " + in_quotes(path_));
}

}  // namespace bench
