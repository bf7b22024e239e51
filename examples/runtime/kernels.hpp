// Explicit instantiation. A file that includes this compiles no kernel for these element types,
// neither for plans nor for direct calls: it links those of kernels.cpp, which must have the same
// -march.
#pragma once

#include <cstdint>

#include <opslib/run.hpp>

extern template class opslib::plan<opslib::cpu_t, float>;
extern template class opslib::plan<opslib::cpu_t, std::int32_t>;
