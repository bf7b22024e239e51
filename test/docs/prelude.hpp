// What the manual's fragments take for granted.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include <opslib/opslib.hpp>

// For a short check: the fragments' calls are compiled, but not the engine behind them.
extern template class opslib::host_engine<opslib::cpu_t>;
extern template class opslib::host_engine<opslib::reference_t>;
