// Warnings that depend on optimisation come where a constant reaches inlined code, so each call has
// a function to itself. No constant reaches the engine, which is compiled elsewhere.
#include "support/kernels.hpp"

namespace opslib::test {

extern const float* source;
extern void* destination;

template <class Out = float, class Op>
OPSLIB_INLINE status apply(const Op& operation, const shape& in, const shape& out) {
    return run(reference, operation, view(source, in), view(static_cast<Out*>(destination), out));
}

status patches() {
    return apply(rearrange_op<"b (h p) (w q) c -> (b h w) (p q) c">({{"p", 7}, {"q", 7}}),
                 {2, 14, 14, 3}, {8, 49, 3});
}
status reordered() { return apply(rearrange_op<"... a b -> b ... 1 a">{}, {2, 3}, {3, 1, 2}); }
status scalar() { return apply(copy_op{}, {}, {}); }
status permuted() { return apply(permute_op({1, 0}) | flip_op(0), {2, 3}, {3, 2}); }
status sliced() { return apply(slice_op({1, new_axis, range{.step = -1}}), {2, 3}, {1, 3}); }
status parsed() { return apply(*slice_op::parse("..., 1:"), {2, 3}, {2, 2}); }
status bound() { return apply(slice_op::from_onnx({deferred}, {2}).bind({1}), {3}, {1}); }
status masked() { return apply(slice_op::from_tensorflow({1}, {2}, {}, {1}), {3}, {2}); }
status placed() { return apply(into_op({range{1}}), {2}, {3}); }
status padded() { return apply(pad_op::constant({1}, {2}, 1.5) | roll_op(1, 0), {3}, {6}); }
status repeated() { return apply(tile_op({2}) | broadcast_op({2, 6}), {3}, {2, 6}); }
status reshaped() { return apply(depth_to_space_op(2) | reshape_op({-1}), {1, 4, 1, 1}, {4}); }
status scaled() { return apply(affine_op::along(0, {1, 2, 3, 4, 5}), {5}, {5}); }
status quantized() { return apply<std::int8_t>(quantize_op<std::int8_t>(2, 1), {3}, {3}); }

status blocks(const float* src, float* dst) {
    return copy(reference, view(src, {1, 3, 2, 2}), view<float, nChw8c>(dst, {1, 3, 2, 2}));
}
status joined(const float* src, float* dst) {
    return concat(reference, {view(src, {2}), view(src, {3})}, view(dst, {5}), 0);
}
status parted(const float* src, float* dst) {
    return split(reference, view(src, {5}), {view(dst, {2}), view(dst + 2, {3})}, 0);
}
status gathered(const float* src, const int* at, float* dst) {
    return gather(reference, view(src, {5}), view(at, {}), view(dst, {}), 0);
}
status looked_up(const float* src, const int* at, half* dst) {
    return gather(reference, view(src, {5, 2}), view(at, {3}), view(dst, {3, 2}), 0,
                  cast_op<half>{});
}
status scattered(const float* src, const int* at, float* dst) {
    return scatter_nd(reference, view(src, {}), view(at, {2}), view(dst, {5, 3}));
}
status filled(float* dst) { return fill(reference, view(dst, {3}), 1); }

auto viewed(float* data) { return view_of(flip_op(0) | reshape_op({2, 2}), view(data, {4})); }
auto inferred() { return infer_shape(rearrange_op<"(a b) -> b a">({{"a", 2}}), {unknown}); }
auto followed() { return infer_quantization(flip_op(0), {2}, quantization::along(0, {1, 2})); }
auto tag() { return blocked::parse("aBcd16b"); }
std::string text() {
    return to_string(rearrange_op<"(a b) -> b a">({{"a", 2}}) | pad_op({1, 1}, {0, 0}) |
                     slice_op({1}) | cast_op<half>{});
}

}  // namespace opslib::test
