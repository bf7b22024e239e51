// One way of solving a problem, ready to be timed.
#pragma once

#include <functional>
#include <string>

#include <benchmark/benchmark.h>

#include "support/problem.hpp"

namespace bench {

// Does the work so many times, and returns when it is done. Empty if the work cannot be done.
using runner = std::function<void(index_t times)>;

struct contender {
    std::string name;
    runner run;
    // Spoils the output, calls its argument, and says whether the output is right.
    std::function<bool(const std::function<void()>& run_once)> check;
    std::string kernel = {};  // the first one that a case has is shown
    bool is_peer = false;     // a peer's wrong output is reported, but fails nothing
};

// What `once` has captured, shapes included, is hidden from the optimiser anew before each call.
template <class Call>
runner repeated(Call once) {
    return [once](index_t times) mutable {
        for (; times > 0; --times) {
            Call* hidden = &once;
            // GCC 12 can drop the value that Google Benchmark 1.7's DoNotOptimize is given.
            asm volatile("" : "+r"(hidden));
            (*hidden)();
            benchmark::ClobberMemory();
        }
    };
}

}  // namespace bench
