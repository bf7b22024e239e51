// Keeps a test from compiling the engine: it comes from the library that kernels.cpp builds.
#pragma once

#include <opslib/any.hpp>

#include "support/element.hpp"

extern template class opslib::host_engine<opslib::cpu_t>;
extern template class opslib::host_engine<opslib::reference_t>;
