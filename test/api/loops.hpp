// A nest's loops, in a form that tests can compare.
#pragma once

#include <vector>

#include <opslib/lower/nest.hpp>

namespace opslib::detail {

using loops = std::vector<loop>;

inline loops loops_of(const nest& work) { return {work.loops.begin(), work.loops.end()}; }

}  // namespace opslib::detail
