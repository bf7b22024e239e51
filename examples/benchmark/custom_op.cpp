// Times an op of your own beside a plain copy, with Google Benchmark.
#include <algorithm>
#include <numeric>
#include <vector>

#include <benchmark/benchmark.h>

#include <opslib/run.hpp>

using opslib::shape;
using opslib::status;
using opslib::view;

struct relu {
    static constexpr std::string_view name = "relu";

    static constexpr status infer_shapes(std::span<const shape> in, std::span<shape> out) {
        out[0] = in[0];
        return {};
    }

    static status run(opslib::reference_t, view<const float> src, view<float> dst) {
        std::transform(src.data(), src.data() + src.shape().count(), dst.data(),
                       [](float x) { return std::max(x, 0.0F); });
        return {};
    }
};

void measure(benchmark::State& state, void (*call)(view<float> src, view<float> dst),
             float first_output) {
    std::vector<float> src(static_cast<std::size_t>(state.range(0)));
    std::vector<float> dst(src.size(), 1);
    std::iota(src.begin(), src.end(), -5.0F);
    for ([[maybe_unused]] auto iteration : state) {
        call(view(src, {src.size()}), view(dst, {dst.size()}));
        benchmark::ClobberMemory();
    }
    state.SetBytesProcessed(state.iterations() * state.range(0) * opslib::index_t{sizeof(float)});
    if (dst.front() != first_output || dst.back() != src.back())
        state.SkipWithError("wrong output");
}

void run_relu(view<float> src, view<float> dst) {
    opslib::run(opslib::cpu, relu{}, src, dst).check();
}

void run_copy(view<float> src, view<float> dst) {
    std::copy_n(src.data(), src.shape().count(), dst.data());
}

BENCHMARK_CAPTURE(measure, relu, run_relu, 0)->Range(1 << 10, 1 << 22);
BENCHMARK_CAPTURE(measure, copy, run_copy, -5)->Range(1 << 10, 1 << 22);
BENCHMARK_MAIN();
