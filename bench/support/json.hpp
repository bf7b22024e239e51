// Google Benchmark's JSON, with one benchmark per case and contender.
#pragma once

#include <fstream>
#include <string>

#include <benchmark/benchmark.h>

#include "support/report.hpp"

namespace bench {

class json_file {
public:
    // Throws std::runtime_error if the file cannot be written, as `finish` does.
    explicit json_file(const std::string& path);

    // `run` is Google Benchmark's record of the whole case.
    void add(const benchmark::BenchmarkReporter::Run& run, const measurement& row);
    void finish();

private:
    void flush();

    std::string path_;
    std::ofstream file_;
    benchmark::JSONReporter reporter_;
    index_t entries_ = 0;
};

}  // namespace bench
