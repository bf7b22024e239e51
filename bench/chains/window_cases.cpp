#include <algorithm>

#include <opslib/any.hpp>

#include "chains/cases.hpp"
#include "chains/op_case.hpp"

namespace bench {
namespace {

using namespace opslib;

// Its memcpy has half of the bytes of both tensors.
chain_case moving_case(const std::string& name, dtype type, const any_op& chain, const shape& in) {
    const any_const_view src(nullptr, type, in);
    const any_view dst(nullptr, type, *infer_shape(chain, in));
    const auto storage_for = [&](const shape& extents) {
        if (type == dtype::u8) return storage_of<std::uint8_t>(extents.count());
        if (type == dtype::f16) return storage_of<half>(extents.count());
        return storage_of<float>(extents.count());
    };
    const storage read = storage_for(in), written = storage_for(dst.shape());
    return {name, read, written, (read.bytes + written.bytes) / 2,
            [=](buffers memory, const std::string& kernel) {
                return planned_call(*make_plan(cpu, chain, src, dst, {.kernel = kernel}),
                                    memory.src, memory.dst);
            }};
}

// The same with as many of the first axis as read and write about `bytes`.
chain_case batched_case(const std::string& name, dtype type, const any_op& chain, shape in,
                        index_t bytes) {
    in[0] = std::max<index_t>(bytes / 2 / moving_case(name, type, chain, in).copy_bytes, 1);
    return moving_case(name, type, chain, in);
}

// Where the two axes of a patch go. They start as the last.
struct patch_order {
    const char* name;
    bool channels_last;
    axes order;
};

chain_case patch_case(const patch_order& kind, dtype type, index_t step, index_t pad,
                      index_t bytes) {
    constexpr index_t channels = 32, side = 56;
    const index_t rows = kind.channels_last ? 1 : 2;
    any_op chain;
    if (pad != 0) chain |= pad_op::from_onnx({pad, pad, pad, pad}, {rows, rows + 1});
    chain |= window_op(rows, 3, step);
    chain |= window_op(rows + 1, 3, step);
    chain |= permute_op(kind.order);
    const std::string name = std::string("patches_") + kind.name + '_' + to_string(type) + "_s" +
                             std::to_string(step) + 'p' + std::to_string(pad);
    return batched_case(
        name, type, chain,
        kind.channels_last ? shape{1, side, side, channels} : shape{1, channels, side, side},
        bytes);
}

}  // namespace

std::vector<chain_case> window_cases(index_t bytes) {
    any_op frames = pad_op({0, 200}, {0, 200}, pad_mode::reflect);
    frames |= window_op(1, 400, 160);
    constexpr index_t bytes_per_sample = 14;  // it is read once, and written 2.5 times
    std::vector<chain_case> cases{
        moving_case("frames_long", dtype::f32, frames,
                    {1, std::max<index_t>(bytes / bytes_per_sample, 400)}),
        batched_case("frames_30s", dtype::f32, frames, {1, 480'000}, bytes),
        batched_case("frames_1s", dtype::f32, frames, {1, 16'000}, bytes)};
    const patch_order orders[] = {{"nchw_chw33", false, {0, 1, 2, 3, 4, 5}},
                                  {"nchw_c33hw", false, {0, 1, 4, 5, 2, 3}},
                                  {"nchw_hwc33", false, {0, 2, 3, 1, 4, 5}},
                                  {"nhwc_hwc33", true, {0, 1, 2, 3, 4, 5}},
                                  {"nhwc_hw33c", true, {0, 1, 2, 4, 5, 3}}};
    for (const patch_order& kind : orders) {
        for (const index_t step : {1, 2})
            for (const index_t pad : {0, 1})
                cases.push_back(patch_case(kind, dtype::f32, step, pad, bytes));
        for (const dtype type : {dtype::f16, dtype::u8})
            cases.push_back(patch_case(kind, type, 1, 1, bytes));
    }
    for (const dtype type : {dtype::f32, dtype::u8})
        for (const index_t width : {56, 960})
            cases.push_back(batched_case("repeat_" + to_string(type) + '_' + std::to_string(width),
                                         type, repeat_op({2, 2}), {1, 56, width}, bytes));
    return cases;
}

}  // namespace bench
