// Slice nodes as a runtime meets them: the element type comes from the model file, the bounds from
// other tensors, and one binary serves every processor.
#include <array>
#include <vector>

#include <opslib/dispatch.hpp>
#include <opslib/opslib.hpp>

#include "expect.hpp"

using opslib::deferred;
using opslib::shape;
using opslib::slice_op;
using opslib::status;
using opslib::unknown;

struct tensor {
    opslib::dtype type;
    shape extents;
    void* data;
};

status run_node(const slice_op& node, const tensor& in, void* out) {
    const opslib::result<shape> extents = infer_shape(node, in.extents);
    if (!extents) return extents.error();
    return visit_all(in.type, [&]<class T>(std::type_identity<T>) {
        return run(opslib::dispatch, node, opslib::view(static_cast<T*>(in.data), in.extents),
                   opslib::view(static_cast<T*>(out), *extents));
    });
}

int main() {
    std::cout << "kernels for " << opslib::dispatch.instruction_set() << '\n';
    std::vector<std::int16_t> numbers{0, 1, 2, 3, 10, 11, 12, 13, 20, 21, 22, 23};
    const int onnx_int16 = 5;
    const tensor input{static_cast<opslib::dtype>(onnx_int16), {3, 4}, numbers.data()};

    // When the model loads, the axes and steps are constants, but the starts and ends are not.
    const slice_op onnx = slice_op::from_onnx({deferred}, {deferred}, {-1}, {-2});
    std::cout << onnx << " of " << input.type << input.extents << '\n';
    expect(*infer_shape(onnx, input.extents) == shape{3, unknown}, "the output's rank is known");
    std::vector<std::int16_t> columns(6);
    const status unbound = run_node(onnx, input, columns.data());
    std::cout << unbound << '\n';
    expect(unbound.code() == opslib::errc::not_known, "it does not run without its bounds");

    const std::array<std::int64_t, 1> starts{-1};
    const std::array<std::int64_t, 1> ends{INT64_MIN};
    const slice_op bound = onnx.bind(starts, ends);
    run_node(bound, input, columns.data()).check();
    expect(columns == std::vector<std::int16_t>{3, 1, 13, 11, 23, 21}, "ONNX takes x[:, ::-2]");

    const auto per_column = opslib::quantization::along(1, {0.5, 1.0, 2.0, 4.0});
    expect(infer_quantization(bound, input.extents, per_column)->scales() == std::vector{4.0, 1.0},
           "the scales follow their columns");

    // Bounds that a mask hides still come with the others.
    const slice_op tensorflow = slice_op::from_tensorflow(
        {deferred, deferred}, {deferred, deferred}, {1, 1}, {.end_mask = 2, .shrink_axis_mask = 1});
    const std::vector<std::int32_t> begin{2, 1};
    const std::vector<std::int32_t> end{3, 0};
    std::vector<std::int16_t> row(3);
    run_node(tensorflow.bind(begin, end), input, row.data()).check();
    expect(row == std::vector<std::int16_t>{21, 22, 23}, "TensorFlow takes x[2, 1:]");

    const int onnx_string = 8;
    const tensor words{static_cast<opslib::dtype>(onnx_string), input.extents, numbers.data()};
    const status refused = run_node(bound, words, columns.data());
    std::cout << refused << '\n';
    expect(refused.code() == opslib::errc::unsupported, "strings are refused");
}
