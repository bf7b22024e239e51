#include "cpu/planning.hpp"

template class opslib::plan<opslib::cpu_t, bench::element<1>>;

bench::planned bench::plan_narrow(const problem& task, buffers memory,
                                  const plan_request& request) {
    return plan_on<1, 2, 3, 6>(opslib::cpu, task, memory, request);
}
