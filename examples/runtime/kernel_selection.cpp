// Asking what can run a call, and choosing the kernel.
#include <algorithm>
#include <numeric>
#include <vector>

#include <opslib/permute.hpp>

#include "expect.hpp"
#include "kernels.hpp"

using opslib::cpu;
using opslib::permute_op;
using opslib::view;

// At compile time, for element types and layouts.
static_assert(opslib::runnable<opslib::cpu_t, permute_op, view<float>, view<float, opslib::nhwc>>);
static_assert(!opslib::runnable<opslib::cpu_t, permute_op, view<float>, view<double>>);

int main() {
    std::vector<float> numbers(48UL * 80);
    std::iota(numbers.begin(), numbers.end(), 0.0F);
    std::vector<float> transposed(numbers.size());
    const view src(numbers, {48, 80});
    const view dst(transposed, {80, 48});
    const permute_op transpose({1, 0});

    // At run time, for these very shapes.
    const opslib::status misfit = can_run(cpu, transpose, src, view(transposed, {48, 80}));
    std::cout << misfit << '\n';
    expect(misfit.code() == opslib::errc::shape_mismatch, "can_run says why not");

    const std::vector<std::string_view> kernels = *kernels_for(cpu, transpose, src, dst);
    expect(make_plan(cpu, transpose, src, dst)->kernel_name() == kernels.front(),
           "the first kernel is the default");
    expect(kernels.back() == "reference", "the reference is the last resort");

    for (const std::string_view kernel : kernels) {
        const auto plan = *make_plan(cpu, transpose, src, dst, {.kernel = kernel});
        std::cout << plan << '\n';
        std::ranges::fill(transposed, -1.0F);
        plan.run(src.data(), dst.data()).check();
        bool right = plan.kernel_name() == kernel;
        for (int i = 0; i < 48; ++i)
            for (int j = 0; j < 80; ++j) right = right && dst(j, i) == src(i, j);
        expect(right, "this kernel transposes");
    }

    const opslib::status unheard_of = make_plan(cpu, transpose, src, dst, {.kernel = "x"}).error();
    std::cout << unheard_of << '\n';
    expect(unheard_of.code() == opslib::errc::unsupported, "an unknown kernel is refused");
}
