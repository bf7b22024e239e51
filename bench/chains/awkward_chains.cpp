#include <numeric>

#include "chains/listed_chain.hpp"

namespace bench {

std::vector<listed_chain> awkward_chains() {
    using namespace opslib;
    using enum dtype;
    std::vector<listed_chain> all;
    const auto add = [&](const std::string& kind, dtype type, const shape& extents,
                         const std::vector<any_op>& steps, const char* format = "") {
        const std::string size = join(numbers(extents.begin(), extents.end()), "x");
        all.push_back({kind + '_' + size, type, extents, steps, format});
    };
    const permute_op transpose({1, 0}), to_planes({2, 0, 1});
    const cast_op<half> to_f16;

    for (const index_t tokens : {500, 2000, 16000})
        add("transposed_cache", f32, {tokens, 8, 128}, {permute_op({1, 2, 0}), to_f16});

    for (const auto& [h, w] : {std::pair{240, 320}, {540, 960}, {1080, 1920}}) {
        add("nv12_chroma", u8, {h, w, 2},
            {to_planes, reshape_op({2, h, 1, w, 1}), broadcast_op({2, h, 2, w, 2}),
             reshape_op({2, 2 * h, 2 * w}), to_f16});
    }

    const auto normalise = cast_op<float>{} |
                           affine_op::along(0, {0.015625, 0.03125, 0.015625}, {-2.1, -2, -1.8}) |
                           to_f16;
    for (const auto& [h, w] : {std::pair{480, 640}, {1080, 1920}, {2160, 3840}}) {
        const any_op turn = permute_op({1, 0, 2}) | flip_op({1});
        const slice_op colours({range{}, range{}, range{0, 3}});
        add("turned_rgba", u8, {h, w, 4}, {turn, colours, to_planes, normalise});
        add("turned_with_alpha", u8, {h, w, 4}, {turn, to_planes, to_f16 | affine_op(0.25, 1)});
        add("turned_rgb", u8, {h, w, 3}, {turn, to_planes, normalise});
    }

    for (const index_t n : {200, 500, 1500})
        add("relative_positions", f32, {1, 2, n, n},
            {pad_op({0, 0, 0, 0}, {0, 0, 0, n - 1}), reshape_op({1, 2, -1}),
             pad_op({0, 0, n}, {0, 0, 0}), reshape_op({1, 2, n, 2 * n}),
             slice_op({range{}, range{}, range{}, range{.start = 1}})});

    for (const index_t n : {20, 200})
        add("six_pads", f32, {n, 100, 100},
            std::vector<any_op>(6, pad_op({1, 2, 1}, {2, 1, 1}, pad_mode::reflect)));

    const numbers ones(8, 1);
    add("wrap", f32, numbers(8, 4), {pad_op(ones, ones, pad_mode::wrap)});
    numbers every_axis(22);
    std::iota(every_axis.begin(), every_axis.end(), 0);
    add("roll", f32, numbers(22, 2), {roll_op({1}, every_axis)});
    all.back().name = "roll_on_22_axes";

    for (const auto& [h, w] : {std::pair{307, 200}, {1009, 700}, {4001, 3000}})
        add("unrelated_reshape", f32, {h, w}, {transpose, reshape_op({h, w}), transpose});

    for (const shape& extents : {shape{8, 512, 7, 7}, shape{32, 512, 14, 14}})
        add("blocked", f32, extents, {quantize_op<std::int8_t>(0.93)}, "aBcd16b");

    for (const index_t rows : {256, 9216}) {
        std::vector<float> scales;
        for (index_t i = 0; i < rows * 128; ++i)
            scales.push_back(0.93F + 0.013F * static_cast<float>(i % 29));
        add("many_scales", f32, {rows, 4096},
            {reshape_op({-1, 32}), quantize_op<std::int8_t>::along(0, scales)});
    }
    return all;
}

}  // namespace bench
