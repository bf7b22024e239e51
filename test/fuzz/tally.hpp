// What the inputs of a run were like, printed as it ends. A rate says little without it.
#pragma once

#include "fuzz/drawn_call.hpp"

namespace opslib::fuzz {

class tally {
public:
    void count(const drawn_call& given, bool succeeded) {
        const index_t steps = std::ssize(given.chain.steps);
        ++calls_;
        steps_ += steps;
        long_chains_ += steps > 6;
        converting_ += given.chain.converts();
        refused_ += !succeeded;
        if (!succeeded) return;
        index_t elements = 0;
        for (std::size_t i = given.sources; i < given.tensors.size(); ++i)
            elements += given.tensors[i].extents.count();
        elements_ += elements;
        tiny_ += elements < 8;
        large_ += elements * given.tensors.back().type->size > index_t{2} << 20;
    }

    ~tally() {
        const auto real = [](index_t sum) { return static_cast<double>(sum); };
        const auto mean = [&](index_t sum) { return real(sum) / real(calls_); };
        std::fprintf(stderr,
                     "%.0f calls, of %.1f steps and %.0f elements on average.\n"
                     "%.0f%% have over 6 steps, %.0f%% convert, %.0f%% are refused, and %.0f%% "
                     "write under 8 elements.\n"
                     "%.0f write over 2 MiB, and work was shared among threads %.0f times.\n",
                     real(calls_), mean(steps_), mean(elements_), 100 * mean(long_chains_),
                     100 * mean(converting_), 100 * mean(refused_), 100 * mean(tiny_), real(large_),
                     real(backward_executor::uses));
    }

private:
    index_t calls_ = 0;
    index_t steps_ = 0;
    index_t elements_ = 0;
    index_t long_chains_ = 0;
    index_t converting_ = 0;
    index_t refused_ = 0;
    index_t tiny_ = 0;
    index_t large_ = 0;
};

}  // namespace opslib::fuzz
