// Run-time chains beside the same typed ones: planning, running a plan, and a direct call.
#include <chrono>
#include <cstdio>
#include <stdexcept>

#include <opslib/any.hpp>

#include "chains/cases.hpp"

namespace bench {
namespace {

// The least nanoseconds of a call of each, timed in turns.
template <class Typed, class Any>
void print_pair(index_t rounds, const Typed& typed, const Any& any) {
    const auto time = [](const auto& body, int calls) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < calls; ++i) body().check();
        const std::chrono::duration<double, std::nano> taken =
            std::chrono::steady_clock::now() - start;
        return taken.count() / calls;
    };
    const int calls = 1 + static_cast<int>(1e6 / std::min(time(typed, 1), time(typed, 1)));
    double least[2] = {1e300, 1e300};
    for (index_t round = 0; round < rounds; ++round) {
        least[0] = std::min(least[0], time(typed, calls));
        least[1] = std::min(least[1], time(any, calls));
    }
    std::printf(" %10.0f %6.2f", least[0], least[1] / least[0]);
}

template <class In, class Op>
void compare(index_t rounds, const char* name, const Op& typed, const opslib::shape& extents) {
    using namespace opslib;
    using Out = output_t<Op, In>;
    const shape result_extents = *infer_shape(typed, extents);
    std::vector<In> source(static_cast<std::size_t>(extents.count()));
    for (std::size_t i = 0; i < source.size(); ++i) source[i] = static_cast<In>(i % 101);
    std::vector<Out> target(static_cast<std::size_t>(result_extents.count()));
    const view<const In> src(source, extents);
    const view<Out> dst(target, result_extents);
    const any_op chain = typed;
    const any_const_view any_src = src;
    const any_view any_dst = dst;

    const auto typed_plan = *make_plan(cpu, typed, src, dst);
    const any_plan plan = *make_plan(cpu, chain, any_src, any_dst);
    plan.run(src.data(), dst.data()).check();
    const std::vector<Out> found = target;
    std::ranges::fill(target, Out());
    typed_plan.run(src.data(), dst.data()).check();
    if (to_string(plan) != to_string(typed_plan) || found != target)
        throw std::runtime_error(std::string(name) + " differs from the typed chain");

    std::printf("%-14s", name);
    print_pair(
        rounds, [&] { return make_plan(cpu, typed, src, dst).error(); },
        [&] { return make_plan(cpu, chain, any_src, any_dst).error(); });
    print_pair(
        rounds, [&] { return typed_plan.run(src.data(), dst.data()); },
        [&] { return plan.run(src.data(), dst.data()); });
    print_pair(
        rounds, [&] { return run(cpu, typed, src, dst); },
        [&] { return run(cpu, chain, any_src, any_dst); });
    std::printf("\n");
}

}  // namespace

void print_run_time_beside_typed(index_t rounds) {
    using namespace opslib;
    std::printf("any: nanoseconds of the typed chain, and the run-time chain's time over that\n");
    std::printf("%-14s %10s %6s %10s %6s %10s %6s\n", "name", "plan_ns", "any", "run_ns", "any",
                "direct_ns", "any");
    compare<float>(rounds, "tiny", permute_op({2, 0, 1}), {4, 6, 8});
    compare<float>(rounds, "planes", permute_op({2, 0, 1}), {224, 224, 64});
    compare<float>(rounds, "heads",
                   reshape_op({8, 128, 12, 32}) | permute_op({0, 2, 1, 3}) | cast_op<half>{},
                   {8, 128, 384});
    compare<std::uint8_t>(rounds, "frame",
                          slice_op({range{220, 860}, range{640, 1280}, range{.step = -1}}) |
                              permute_op({2, 0, 1}) | cast_op<float>{} | affine_op(1 / 255.0),
                          {1080, 1920, 3});
    compare<float>(rounds, "padded",
                   pad_op({0, 1, 1}, {0, 1, 1}) | quantize_op<std::int8_t>(0.5, 3), {64, 56, 56});
}

}  // namespace bench
