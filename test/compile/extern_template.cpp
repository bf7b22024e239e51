// Every way for a linear op to reach the kernels, under `extern template` of its plan.
#include <opslib/opslib.hpp>

extern template class opslib::plan<opslib::cpu_t, float>;

using namespace opslib;

status direct_calls(const view<const float>& src, const view<float>& dst,
                    const view<float, nChw8c>& blocks) {
    copy(cpu, src, blocks).check();
    permute<1, 0>(cpu, src, dst).check();
    permute(cpu, src, dst, {1, 0}).check();
    return slice(cpu, src, dst, {all, range{.step = -1}});
}

status planned_call(const view<const float>& src, const view<float>& dst) {
    const auto chain = slice_op({range{1}}) | permute_op({1, 0});
    const std::string_view best = kernels_for(cpu, chain, src, dst)->front();
    return make_plan(cpu, chain, src, dst, {.kernel = best})->run(src.data(), dst.data());
}
