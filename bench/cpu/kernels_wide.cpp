#include "cpu/planning.hpp"

template class opslib::plan<opslib::cpu_t, bench::element<4>>;
template class opslib::plan<opslib::cpu_t, bench::element<8>>;

bench::planned bench::plan_wide(const problem& task, buffers memory, const plan_request& request) {
    return plan_on<4, 8, 12, 16>(opslib::cpu, task, memory, request);
}

std::string bench::native_instruction_set() { return xsimd::default_arch::name(); }

std::string bench::tuning_name() { return std::string(opslib::detail::current_tuning().name); }
