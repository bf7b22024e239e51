// An operator with code of its own: two inputs, two outputs, and an overload per backend.
#include <algorithm>
#include <numeric>
#include <tuple>
#include <vector>
#include <xsimd/xsimd.hpp>

#include <opslib/run.hpp>

#include "expect.hpp"

using opslib::index_t;
using opslib::shape;
using opslib::status;
using opslib::view;

// The larger of each pair of elements, and the sum of those.
struct max_and_sum {
    static constexpr std::string_view name = "max_and_sum";

    template <class A, class B>
    using output_type = std::tuple<std::common_type_t<A, B>, double>;

    static constexpr status infer_shapes(std::span<const shape> in, std::span<shape> out) {
        if (in.size() != 2 || out.size() != 2)
            return {opslib::errc::invalid_argument, "takes two inputs and gives two outputs"};
        if (in[0].rank() != 1 || in[1].rank() != 1)
            return {opslib::errc::invalid_argument, "takes vectors, but the ranks are {} and {}",
                    in[0].rank(), in[1].rank()};
        const index_t a = in[0][0];
        const index_t b = in[1][0];
        if (a != b && a != opslib::unknown && b != opslib::unknown)
            return {opslib::errc::invalid_argument, "the lengths {} and {} differ", a, b};
        out[0] = {a == opslib::unknown ? b : a};
        out[1] = {};
        return {};
    }

    // Every backend on host memory falls back to this.
    template <class A, class B, class Out>
    static status run(opslib::reference_t, view<const A> a, view<const B> b, view<Out> larger,
                      view<double> sum) {
        sum() = 0;
        for (index_t i = 0; i < a.shape()[0]; ++i) {
            larger(i) = std::max<Out>(a(i), b(i));
            sum() += larger(i);
        }
        return {};
    }

    // Taken for floats by `cpu`, `cpu.on(...)`, `dispatch` and each `simd<Arch>`.
    template <class Arch>
    static status run(opslib::simd<Arch>, view<const float> a, view<const float> b,
                      view<float> larger, view<double> sum) {
        using batch = xsimd::batch<float, Arch>;
        constexpr index_t lanes = batch::size;
        const index_t length = a.shape()[0];
        index_t i = 0;
        for (; i + lanes <= length; i += lanes)
            xsimd::max(batch::load_unaligned(&a(i)), batch::load_unaligned(&b(i)))
                .store_unaligned(&larger(i));
        for (; i < length; ++i) larger(i) = std::max(a(i), b(i));
        sum() = std::accumulate(larger.data(), larger.data() + length, 0.0);
        return {};
    }
};

static_assert(opslib::op<max_and_sum>);
static_assert(std::same_as<opslib::output_t<max_and_sum, short, int>, std::tuple<int, double>>);

template <class T>
void check_for(const char* claim) {
    constexpr int length = 21;
    std::vector<T> rising(length);
    std::iota(rising.begin(), rising.end(), T{0});
    const std::vector<T> falling(rising.rbegin(), rising.rend());
    std::vector<T> larger(length);
    double sum = 0;
    const view a(rising, {length});
    const view b(falling, {length});
    const view out(larger, {length});
    const view total(&sum, {});
    opslib::run(opslib::cpu, max_and_sum{}, std::tie(a, b), std::tie(out, total)).check();
    expect(larger[0] == 20 && larger[10] == 10 && larger[20] == 20 && sum == 320, claim);
}

int main() {
    check_for<float>("floats take the simd overload");
    check_for<int>("ints fall back to the reference");

    const shape in[] = {{3}, {4}};
    shape out[2];
    const status refused = opslib::infer_shapes(max_and_sum{}, in, out);
    std::cout << refused << '\n';
    expect(refused.message() == "max_and_sum: the lengths 3 and 4 differ",
           "a failure carries the op's name and its numbers");
}
