// Folds a run into one plan, and checks that against its nodes one at a time.
#pragma once

#include "runs.hpp"

namespace example {

struct outcome {
    tensor output;  // of the folded plan
    std::string kernel;
    bool same_bytes;
    double folded_seconds;
    double stepwise_seconds;
};

/// The input is the model's own data if it is a constant, and seeded data otherwise.
outcome check_run(const node_run& nodes);

}  // namespace example
