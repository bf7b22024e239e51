// Contenders that run in the Python interpreter which has loaded the suites: see bench/python.
#pragma once

#include <string>

#include "support/buffers.hpp"
#include "support/contender.hpp"

namespace bench {

// bench/python/main.py declares the same.
struct interpreter {
    // After `failed`, the interpreter has printed the exception.
    enum outcome : int { failed, done, unable };

    const char* versions;
    // Takes the place of the contender's last plan. The problem is a JSON object.
    outcome (*plan)(const char* contender, const char* task, std::byte* src, std::byte* dst);
    outcome (*run)(const char* contender, index_t times);
};

// Empty if the contender cannot express the problem. Both this and the runner throw
// std::runtime_error if the contender raises an exception.
runner python_runner(const interpreter& python, const std::string& contender, const problem& task,
                     buffers memory);

}  // namespace bench
