#include "chains/listed_chain.hpp"

namespace bench {
namespace {

using opslib::any_op;

// Powers of two, so that a multiply-add that fuses changes nothing.
any_op normalised_along(index_t axis) {
    using namespace opslib;
    return cast_op<float>{} |
           affine_op::along(axis, {0.015625, 0.03125, 0.015625}, {-2.125, -2, -1.75});
}

// Of planes, to `h` by `w`.
any_op doubled(index_t planes, index_t h, index_t w) {
    using namespace opslib;
    return reshape_op({planes, h / 2, 1, w / 2, 1}) | broadcast_op({planes, h / 2, 2, w / 2, 2}) |
           reshape_op({planes, h, w});
}

// Each is about as large as a frame of `h` by `w`.
std::vector<listed_chain> usual_chains_for(index_t h, index_t w) {
    using namespace opslib;
    using enum dtype;
    const permute_op transpose({1, 0}), to_planes({2, 0, 1}), to_nhwc({0, 2, 3, 1});
    const cast_op<float> to_f32;
    const cast_op<half> to_f16;
    const cast_op<std::uint8_t> to_u8;
    const affine_op scale(0.5, 1);
    const pad_op mirror({3, 3, 0}, {3, 3, 0}, pad_mode::reflect),
        border({0, 0, 1, 1}, {0, 0, 1, 1});
    const space_to_depth_op to_depth(2, depth_order::dcr);
    const shape frame{h, w, 3}, chroma{h / 2, w / 2, 2}, maps{1, 32, h / 4, w / 4};
    const index_t tokens = 2 * h;
    const shape cache{tokens, 8, 128};
    const any_op share_heads =
        permute_op({1, 0, 2}) | reshape_op({8, 1, tokens, 128}) | broadcast_op({8, 4, tokens, 128});
    return {
        {"letterbox",
         u8,
         frame,
         {pad_op::constant({48, 0, 0}, {48, 0, 0}, 114), flip_op({2}), to_planes,
          normalised_along(0)}},
        {"pillarbox",
         u8,
         frame,
         {pad_op::constant({0, 20, 0}, {0, 20, 0}, 114), to_planes, normalised_along(0), to_f16}},
        {"mirrored_planes", u8, frame, {mirror, normalised_along(2), to_planes}},
        {"mirrored_pixels", u8, frame, {mirror, to_f32}},
        {"patches",
         u8,
         frame,
         {normalised_along(2), reshape_op({h / 16, 16, w / 16, 16, 3}), permute_op({0, 2, 4, 1, 3}),
          to_f16}},
        {"doubled_maps", f32, {4, h / 2, w / 2}, {doubled(4, h, w), to_f16}},
        {"doubled_frame",
         u8,
         {h / 2, w / 2, 3},
         {to_planes, doubled(3, h, w), normalised_along(0)}},
        {"chroma", u8, chroma, {to_planes, doubled(2, h, w), to_f32}},
        {"deep_chroma", u16, chroma, {to_planes, doubled(2, h, w), to_f32, scale}},
        {"grey_to_planes", u8, {h, w}, {broadcast_op({3, h, w}), normalised_along(0)}},
        {"grey_to_pixels", f32, {h, w, 1}, {to_u8, broadcast_op({h, w, 3})}},
        {"pixel_shuffle",
         f32,
         {1, 12, h / 2, w / 2},
         {depth_to_space_op(2, depth_order::crd), to_nhwc, scale, to_u8}},
        {"pixel_unshuffle", u8, {1, h, w, 3}, {permute_op({0, 3, 1, 2}), to_depth, to_f32, scale}},
        {"bayer",
         u16,
         {1, 1, h, w},
         {to_depth, to_f32, scale, pad_op({0, 0, 2, 2}, {0, 0, 2, 2}, pad_mode::reflect)}},
        {"opaque_rgba",
         f32,
         {3, h, w},
         {permute_op({1, 2, 0}), to_u8, pad_op::constant({0, 0, 0}, {0, 0, 1}, 255)}},
        {"shared_heads", f16, cache, {share_heads, to_f32}},
        {"shared_keys", f16, cache, {share_heads, permute_op({0, 1, 3, 2})}},
        {"shared_quantized", i8, cache, {dequantize_op<half>(0.5), share_heads}},
        {"shifted_windows",
         f32,
         {h / 32 * 7, w / 32 * 7, 32},
         {roll_op({-3, -3}, {0, 1}), reshape_op({h / 32, 7, w / 32, 7, 32}),
          permute_op({0, 2, 1, 3, 4}), to_f16}},
        {"padded_blocks", f32, maps, {border, quantize_op<std::int8_t>(0.5)}, "aBcd16b"},
        {"padded_nhwc", f32, maps, {border, to_nhwc, to_f16}},
        {"centred_spectrum",
         c64,
         {h, w},
         {roll_op({h / 2, w / 2}, {0, 1}), transpose, conjugate_op{}}},
        {"halo",
         f64,
         {h / 8, w / 8, 40},
         {pad_op({2, 2, 2}, {2, 2, 2}, pad_mode::wrap), permute_op({2, 1, 0}), to_f32}},
        {"padded_transpose", f32, {h, w}, {pad_op({1, 1}, {1, 1}, pad_mode::edge), transpose}},
        {"tiled_transpose", f32, {h / 2, w / 2}, {transpose, tile_op({2, 2})}}};
}

}  // namespace

std::vector<listed_chain> usual_chains() {
    std::vector<listed_chain> all;
    for (const auto& [h, w] : {std::pair{224, 320}, {544, 960}, {1088, 1920}})
        for (const listed_chain& chain : usual_chains_for(h, w))
            all.emplace_back(chain).name += '_' + std::to_string(h);
    return all;
}

}  // namespace bench
