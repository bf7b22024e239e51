#include "kernels.hpp"

template class opslib::plan<opslib::cpu_t, float>;
template class opslib::plan<opslib::cpu_t, std::int32_t>;
