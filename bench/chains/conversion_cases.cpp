#include <cmath>

#include <opslib/opslib.hpp>

#include "chains/cases.hpp"
#include "chains/op_case.hpp"
#include "peers/peers.hpp"

namespace bench {
namespace {

using namespace opslib;
using std::int16_t, std::int8_t, std::uint8_t;

constexpr double float_rounding = 2e-6;
constexpr double half_rounding = 1e-3;

// Reads one element for each that it writes.
template <class In, class ToLayout = row_major, class Op>
chain_case conversion(const std::string& name, const Op& operation, const shape& extents,
                      double tolerance = 0) {
    chain_case call = op_case<In, ToLayout>(name, operation, extents);
    const index_t read = infer_shape(operation, extents)->count() * index_t{sizeof(In)};
    call.copy_bytes = (read + call.dst.bytes) / 2;
    call.tolerance = tolerance;
    return call;
}

chain_case also_reading_destination(chain_case call) {
    call.copy_bytes += call.dst.bytes / 2;
    return call;
}

// All differ, and hardly any is a power of two.
std::vector<float> channel_scales(index_t channels) {
    std::vector<float> scales;
    for (index_t c = 0; c < channels; ++c) scales.push_back(0.93F + 0.013F * static_cast<float>(c));
    return scales;
}

chain_case frame_case(const std::string& name, const frame_crop& crop) {
    const auto shift = [&](int c) { return -crop.means[c] * crop.scale; };
    const auto prepare =
        slice_op({range{crop.top, crop.top + crop.height}, range{crop.left, crop.left + crop.width},
                  range{.step = -1}}) |
        permute_op({2, 0, 1}) | cast_op<float>{} |
        affine_op::along(0, {crop.scale, crop.scale, crop.scale}, {shift(0), shift(1), shift(2)});
    chain_case call = conversion<uint8_t>(name, prepare, {crop.frame_height, crop.frame_width, 3},
                                          float_rounding);
#ifdef OPSLIB_BENCH_OPENCV
    call.peers = {
        {"split_convert", [=](buffers memory) { return opencv_split_runner(crop, memory); }, 1e-5},
        {"blob", [=](buffers memory) { return opencv_blob_runner(crop, memory); }, 1e-5}};
#endif
    return call;
}

}  // namespace

std::vector<chain_case> frame_cases() {
    return {frame_case("crop_640x640", {220, 640, 640, 640}),
            frame_case("crop_224x224", {428, 848, 224, 224}),
            frame_case("crop_1056x1888", {12, 16, 1056, 1888})};
}

std::vector<chain_case> conversion_cases(index_t bytes) {
    // The extents of a line and of a square in which each place stands for so many bytes.
    const auto line = [&](index_t each) { return std::max<index_t>(bytes / each, 1); };
    const auto side = [&](index_t each) { return std::lround(std::sqrt(line(each))); };
    const auto square = [&](index_t each) { return shape{side(each), side(each)}; };
    const auto pixels = [&](index_t each) { return shape{side(3 * each), side(3 * each), 3}; };
    const auto framed = [&](index_t each) { return shape{side(each) + 40, side(each) + 100}; };

    const slice_op crop({range{20, -20}, range{50, -50}});
    const permute_op transpose({1, 0});
    const permute_op to_planes({2, 0, 1});
    const permute_op to_pixels({1, 2, 0});
    const cast_op<float> to_f32;
    const cast_op<half> to_f16;
    const auto normalise = affine_op::along(-1, {0.0171, 0.0175, 0.0174}, {-2.12, -2.04, -1.8});
    const std::vector<float> scales = channel_scales(64);
    const accumulate_op blend(0.75, 0.5);

    return {
        conversion<uint8_t>("cast_u8_f32", to_f32, {line(5)}),
        conversion<float>("cast_f32_u8", cast_op<uint8_t>{}, {line(5)}),
        conversion<float>("cast_f32_f16", to_f16, {line(6)}),
        conversion<half>("cast_f16_f32", to_f32, {line(6)}),
        conversion<float>("cast_f32_bf16", cast_op<bfloat16>{}, {line(6)}),
        conversion<double>("cast_f64_f32", to_f32, {line(12)}),
        conversion<float>("quantize_f32_i8", quantize_op<int8_t>(0.93, -3), {line(5)}),
        conversion<uint8_t>("crop_u8_f32", crop | to_f32, framed(5)),
        conversion<float>("crop_f32_f16", crop | to_f16, framed(6)),
        conversion<uint8_t>("hwc_normalise_u8_f32", to_f32 | normalise, pixels(5), float_rounding),
        conversion<uint8_t>("hwc_to_chw_u8_f32", to_planes | to_f32, pixels(5)),
        conversion<uint8_t>("hwc_to_chw_normalise_u8_f16", to_f32 | normalise | to_planes | to_f16,
                            pixels(3), half_rounding),
        conversion<float>("chw_to_hwc_f32_u8", to_pixels | cast_op<uint8_t>{},
                          {3, side(15), side(15)}),
        conversion<int16_t>("stereo_split_i16_f32", transpose | dequantize_op<float>(3.05e-5),
                            {line(12), 2}),
        conversion<float>("transpose_f32_f16", transpose | to_f16, square(6)),
        conversion<half>("transpose_f16_f32", transpose | to_f32, square(6)),
        conversion<double>("transpose_f64_f32", transpose | to_f32, square(12)),
        conversion<float>("nchw_to_nhwc_f32_f16", to_pixels | to_f16, {64, side(384), side(384)}),
        conversion<float>("outer_axis_quantize_f32_i8", quantize_op<int8_t>::along(0, scales),
                          {64, line(320)}),
        conversion<int8_t>("inner_axis_dequantize_i8_f32", dequantize_op<float>::along(1, scales),
                           {line(320), 64}),
        also_reading_destination(
            conversion<float>("accumulate_f32", blend, {line(12)}, float_rounding)),
        also_reading_destination(
            conversion<double>("transpose_accumulate_f64", transpose | blend, square(24), 1e-14)),
        conversion<std::complex<float>>("transpose_conjugate_c64", transpose | conjugate_op{},
                                        square(16))};
}

std::vector<chain_case> quantize_cases() {
    const numbers shapes[] = {{1, 3, 224, 224}, {2, 24, 56, 56}, {2, 64, 56, 56},
                              {2, 250, 28, 28}, {8, 512, 7, 7},  {16, 64, 112, 112}};
    std::vector<chain_case> cases;
    for (const numbers& extents : shapes) {
        const std::vector<float> scales = channel_scales(extents[1]);
        cases.push_back(conversion<float, nChw16c>(join(extents, "x"),
                                                   quantize_op<int8_t>::along(1, scales), extents));
#ifdef OPSLIB_BENCH_ONEDNN
        // oneDNN multiplies by the reciprocal, which can round a near tie the other way.
        cases.back().peers = {
            {"onednn",
             [=](buffers memory) { return onednn_quantize_runner(extents, scales, memory); }, 1}};
#endif
    }
    return cases;
}

}  // namespace bench
