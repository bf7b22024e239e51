#include <bit>
#include <cmath>
#include <memory>

#include <opslib/any.hpp>

#include "chains/cases.hpp"
#include "chains/op_case.hpp"

namespace bench {
namespace {

// A matrix, and the f16 scales of its blocks if `blocks` has a shape. Those count as read.
template <class In, class Op>
chain_case weight_case(const std::string& name, const Op& operation, const opslib::shape& in,
                       const opslib::shape& blocks) {
    using namespace opslib;
    const any_op chain = operation;
    const shape out = *infer_shape(chain, in);
    const storage src = storage_of<In>(in.count()), dst = storage_of<output_t<Op, In>>(out.count());
    const any_const_view from = view<const In>(nullptr, in);
    const any_view to = view<output_t<Op, In>>(nullptr, out);
    const index_t count = blocks.empty() ? 0 : blocks.count();
    return {name, src, dst, (src.bytes + dst.bytes) / 2 + count,
            [=](buffers memory, const std::string& kernel) -> planned {
                if (count == 0)
                    return planned_call(*make_plan(cpu, chain, from, to, {.kernel = kernel}),
                                        memory.src, memory.dst);
                const auto scales = std::make_shared<std::vector<half>>();
                for (index_t i = 0; i < count; ++i)
                    scales->push_back(12 + static_cast<float>(i * 7 % 509) / 64);
                const any_plan plan = *make_plan(
                    cpu, chain, std::tuple(from, view(*scales, blocks)), to, {.kernel = kernel});
                return {repeated([=] { plan.run(memory.src, scales->data(), memory.dst).check(); }),
                        std::string(plan.kernel_name())};
            }};
}

// Rows are a power of two long, as those of most models are.
opslib::shape matrix_of(index_t bytes, double bytes_each) {
    const double count = static_cast<double>(bytes) / bytes_each;
    const auto width =
        static_cast<index_t>(std::bit_floor(static_cast<std::uint64_t>(std::sqrt(count)) | 32));
    return {std::max<index_t>(static_cast<index_t>(count) / width / 32, 1) * 32, width};
}

template <class Real>
void add_scaled_cases(const std::string& type, index_t bytes, std::vector<chain_case>& cases) {
    using namespace opslib;
    const shape matrix = matrix_of(bytes, sizeof(Real) + 0.5625);
    const index_t n = matrix[0], k = matrix[1];
    const permute_op turn({1, 0});
    const auto load = [](index_t axis) {
        return unpack_op<int4>{} | dequantize_op<Real>::blocked(axis, 32);
    };
    const auto save = [](index_t axis) {
        return quantize_op<std::int8_t>::blocked(axis, 32) | pack_op<int4>{};
    };
    cases.insert(
        cases.end(),
        {weight_case<std::uint8_t>("int4_to_" + type, load(1), {n, k / 2}, {n, k / 32}),
         weight_case<std::uint8_t>("int4_to_" + type + "_by_columns", load(0), {n, k / 2},
                                   {n / 32, k}),
         weight_case<std::uint8_t>("int4_to_" + type + "_transposed", load(1) | turn, {n, k / 2},
                                   {n, k / 32}),
         weight_case<Real>(type + "_to_int4", save(1), {n, k}, {n, k / 32}),
         weight_case<Real>(type + "_to_int4_transposed", turn | save(1), {k, n}, {n, k / 32})});
}

}  // namespace

std::vector<chain_case> weight_cases(index_t bytes) {
    using namespace opslib;
    std::vector<chain_case> cases;
    add_scaled_cases<half>("f16", bytes, cases);
    add_scaled_cases<float>("f32", bytes, cases);
    const shape matrix = matrix_of(bytes, 3.0625);
    const index_t n = matrix[0], k = matrix[1];
    cases.insert(
        cases.end(),
        {weight_case<std::uint8_t>(
             "float4_to_bf16", unpack_op<float4_e2m1>{} | dequantize_op<bfloat16>::blocked(1, 32),
             {n, k / 2}, {n, k / 32}),
         weight_case<std::int8_t>("int8_to_f16", dequantize_op<half>::blocked(1, 32), {n, k},
                                  {n, k / 32}),
         weight_case<half>("f16_to_int8", quantize_op<std::int8_t>::blocked(1, 32), {n, k},
                           {n, k / 32}),
         weight_case<std::uint8_t>("unpack", unpack_op<int4>{}, {2 * n, k / 2}, {}),
         weight_case<std::int8_t>("pack", pack_op<int4>{}, {2 * n, k}, {})});
    return cases;
}

}  // namespace bench
