// Timing every kernel of one backend on the user's own problems.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/suite.hpp"

namespace bench {

struct backend_bench {
    std::string description;
    // Makes room for a problem, and gives the plain copy that kernels are held against.
    std::function<contender(const problem&)> load;
    std::function<std::vector<std::string>(const problem&)> able_kernels;
    // An empty name leaves the choice to opslib.
    std::function<contender(const problem&, const std::string& kernel)> plan;
};

// Whether the command line names a --backend, which asks a program for a listing, not its suites.
bool asks_for_kernels(int argc, char** argv);

// Reads the command line, with the backend's own options, and then opens the backend by its name,
// which is one of `names`. False if a case failed. Throws std::runtime_error on bad arguments.
bool list_kernels(int argc, char** argv, const std::vector<std::string>& names,
                  const std::vector<option>& backend_options,
                  const std::function<backend_bench(const std::string& name)>& open);

}  // namespace bench
