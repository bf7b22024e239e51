#include "mixed_part.hpp"

#include <opslib/opslib.hpp>

namespace {

using namespace opslib;

struct count_elements {
    static constexpr std::string_view name = "count_elements";
    static status infer_shapes(std::span<const shape>, std::span<shape> out) {
        out[0] = {};
        return {};
    }
    static status run(reference_t, view<const double> src, view<index_t> dst) {
        dst() = src.shape().count();
        return {};
    }
};

struct serial_executor {
    static std::size_t concurrency() { return 2; }
    static void parallel_for(std::size_t count, const auto& body) {
        for (std::size_t i = 0; i < count; ++i) body(i);
    }
};

bool moves_agree(const shape& extents, const slice_op& crop) {
    std::vector<double> numbers(static_cast<std::size_t>(extents.count()));
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<double>(i);
    const view src(numbers, extents);
    const auto chain = crop | permute_op({0, 3, 2, 1}) | copy_op{};
    const shape out = *infer_shape(chain, extents);
    const blocked layout = *blocked::parse("aBcd8b");
    const auto size = static_cast<std::size_t>(view<double, nChw8c>(nullptr, out).storage_size());

    std::vector<double> expected(size);
    std::vector<double> direct(size);
    bool right = run(reference, chain, src, view<double, nChw8c>(expected, out)) &&
                 run(cpu, chain, src, view(direct, out, layout)) && direct == expected;
    serial_executor threads;
    for (const std::string_view kernel : *kernels_for(cpu, chain, src, view(direct, out, layout))) {
        std::vector<double> planned(size);
        const auto plan =
            make_plan(cpu.on(threads), chain, src, view(planned, out, layout), {kernel});
        right = right && plan->run(numbers.data(), planned.data()) && planned == expected &&
                to_string(*plan).starts_with("copy");
    }

    index_t count = 0;
    const view<double, strided> first = *view_of(slice_op({0}), src);
    return right && run(cpu, count_elements{}, src, view(&count, {})) && count == extents.count() &&
           run(cpu, slice_op({1, range{.step = -1}}) | into_op({0}), src, src) &&
           first(0, 0, 0) == src(1, extents[1] - 1, 0, 0);
}

bool values_agree(const shape& extents) {
    const slice_op late = slice_op::from_onnx({deferred}, {deferred}, {1}).bind({1}, {2});
    const slice_op masked = slice_op::from_tensorflow({0, 1}, {0, 2}, {}, {.end_mask = 1});
    const auto given = quantization::along(0, {0.5, 0.25}, {1, 2});
    quantization copied = given;
    copied = *infer_quantization(*slice_op::parse("-1"), extents, given);
    try {
        infer_shape(permute_op({0}), extents).error().check();
        return false;
    } catch (const error& failure) {
        if (failure.code() != errc::invalid_argument) return false;
    }
    return *infer_shape(late, extents) == *infer_shape(masked, extents) &&
           copied == quantization(0.25, 2) && blocked(nhwc{}) == *blocked::parse("acdb") &&
           half(extents[1]) == bfloat16(extents[1]) && *dtype_size(dtype::f16) == 2 &&
           to_string(late) == "slice[1:2 on axis 1]";
}

// The reference compiles the planner, and few kernels.
bool chains_agree(const any_op& crop) {
    const std::vector<float> numbers{1, 2, 3, 4};
    std::vector<std::int8_t> out(3);
    const any_op chain = crop | any_op::rearrange("a -> 1 a") | pad_op({0, 1}, {0, 0}) |
                         any_op::quantize(dtype::i8, quantization(0.5));
    const any_const_view src(numbers, dtype::f32, {4});
    const any_view dst(out, *infer_dtype(chain, src.type()), *infer_shape(chain, src.shape()),
                       {0, 1});
    const any_plan plan = *make_plan(reference, chain, src, dst);
    return plan.run(src.data(), dst.data()) && out == std::vector<std::int8_t>{0, 4, 6};
}

bool picks_agree(const shape& extents) {
    const std::vector<double> updates{5, 6};
    const std::vector<int> at{1, 0};
    std::vector<double> placed(2), taken(2);
    const view src(std::as_const(placed), {2});
    const view indices(at, {2});
    const shape inputs[] = {extents, {3, 4}};
    shape inferred;
    return make_scatter_plan(reference, src, indices, view(placed, {2}), 0)
               ->run(updates.data(), at.data(), placed.data()) &&
           run(reference, gather_elements_op(0), std::tie(src, indices), view(taken, {2})) &&
           taken == updates && infer_shapes(gather_nd_op(), inputs, {&inferred, 1}) &&
           inferred == shape{3} && to_string(scatter_op(1)) == "scatter(axis 1)";
}

any_op chain_of(const slice_op& crop) { return crop; }

bool is_right(const shape& extents, const slice_op& crop, const any_op& chain) {
    return moves_agree(extents, crop) && values_agree(extents) && chains_agree(chain) &&
           picks_agree(extents);
}

}  // namespace

constexpr mixed_part MIXED_PART{&chain_of, &is_right};
