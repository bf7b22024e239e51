// The table of speeds. For careful figures, see bench/.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <functional>
#include <string>

#include "picture.hpp"

inline double best_seconds(const std::function<void()>& call) {
    double best = HUGE_VAL;
    for (int trial = 0; trial < 20; ++trial) {
        const auto start = std::chrono::steady_clock::now();
        call();
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        best = std::min(best, taken.count());
    }
    return best;
}

inline void print_speed_header() {
    std::printf("%-26s %-13s %-13s %8s %6s %12s %10s\n", "step", "result", "kernel", "ms", "GB/s",
                "memcpy GB/s", "of memcpy");
}

// Times a memcpy of as many bytes as `output` has, and then `step`, which fills it again.
inline void print_speed(const char* name, std::string_view kernel,
                        const std::function<void()>& step, const picture& input, picture& output) {
    const std::size_t bytes = output.bytes.size();
    const double copy_seconds =
        best_seconds([&] { std::memcpy(output.bytes.data(), input.bytes.data(), bytes); });
    const double seconds = best_seconds(step);
    const std::string shape = std::to_string(output.shape[0]) + 'x' +
                              std::to_string(output.shape[1]) + 'x' +
                              std::to_string(output.shape[2]);
    const double gigabytes = static_cast<double>(bytes) / 1e9;
    std::printf("%-26s %-13s %-13s %8.3f %6.1f %12.1f %10.2f\n", name, shape.c_str(),
                std::string(kernel).c_str(), seconds * 1e3, gigabytes / seconds,
                gigabytes / copy_seconds, copy_seconds / seconds);
}
