// The node tests of ONNX 1.12, from where they are installed.
#include <cmath>
#include <cstring>
#include <map>
#include <set>

#include "operators/onnx_node.hpp"

namespace opslib::test {
namespace {

// `op_of(test)` gives the op.
template <class In = float, class OpOf>
void check_ops(const std::string& type, int at_least, OpOf op_of) {
    check_nodes(type, at_least, [&](const node_test& test, const auto& backend) {
        test.check<In>(backend, op_of(test));
    });
}

TEST(OnnxNodes, Slice) {
    check_ops("Slice", 8, [](const node_test& test) {
        return slice_op::from_onnx(test.list(1), test.list(2), test.list(3), test.list(4));
    });
}

TEST(OnnxNodes, Transpose) {
    check_ops("Transpose", 7, [](const node_test& test) {
        if (test.node.attribute_size() > 0) return permute_op(test.attribute("perm").ints());
        numbers backwards = counting(std::ssize(test.input(0).extents));
        std::reverse(backwards.begin(), backwards.end());
        return permute_op(backwards);
    });
}

TEST(OnnxNodes, Reshape) {
    check_ops("Reshape", 10, [](const node_test& test) {
        return reshape_op::from_onnx(test.list(1), test.attribute("allowzero").i() != 0);
    });
}

// Until opset 13 the axes were an attribute.
numbers axes_of(const node_test& test) {
    const onnx::AttributeProto old = test.attribute("axes");
    return old.ints().empty() ? test.list(1) : numbers(old.ints().begin(), old.ints().end());
}

TEST(OnnxNodes, Squeeze) {
    check_ops("Squeeze", 2, [](const node_test& test) { return squeeze_op(axes_of(test)); });
}

TEST(OnnxNodes, Unsqueeze) {
    check_ops("Unsqueeze", 8, [](const node_test& test) { return unsqueeze_op(axes_of(test)); });
}

TEST(OnnxNodes, Flatten) {
    check_ops("Flatten", 9,
              [](const node_test& test) { return flatten_op(test.attribute("axis", 1).i()); });
}

TEST(OnnxNodes, Tile) {
    check_ops("Tile", 2, [](const node_test& test) { return tile_op(test.list(1)); });
}

TEST(OnnxNodes, Expand) {
    check_ops("Expand", 2,
              [](const node_test& test) { return broadcast_op::from_onnx(test.list(1)); });
}

TEST(OnnxNodes, DepthToSpace) {
    check_ops("DepthToSpace", 4, [](const node_test& test) {
        return depth_to_space_op(
            test.attribute("blocksize").i(),
            test.attribute("mode").s() == "CRD" ? depth_order::crd : depth_order::dcr);
    });
}

TEST(OnnxNodes, SpaceToDepth) {
    check_ops("SpaceToDepth", 2, [](const node_test& test) {
        return space_to_depth_op(test.attribute("blocksize").i());
    });
}

// Runs the cast of a test, and expects the same bits or else NaNs.
template <class In, class Out, class Backend>
void check_cast(const Backend& backend, const onnx::TensorProto& input,
                const onnx::TensorProto& output) {
    tensor<Out> expected = node_test::unpack<Out>(output), written = expected.blank();
    EXPECT_TRUE(succeeds(run(backend, cast_op<Out>(cast_mode::truncate),
                             node_test::unpack<In>(input).whole(), written.whole())));
    for (std::size_t i = 0; i < expected.values.size(); ++i) {
        const double found = written.values[i], right = expected.values[i];
        EXPECT_TRUE(std::isnan(right)
                        ? std::isnan(found)
                        : found == right && std::signbit(found) == std::signbit(right))
            << "element " << i << " is " << found << ", not " << right;
    }
}

// The data of ONNX 1.12 labels a bfloat16 as u16, and expects the high half of a float. That
// of 1.22 rounds, as opslib does. So this adds 1 where the low half is past a tie.
void round_old_bfloat16(const onnx::TensorProto& floats, onnx::TensorProto& narrowed) {
    const std::string& given = floats.raw_data();
    std::string& high_halves = *narrowed.mutable_raw_data();
    for (std::size_t i = 0; i < high_halves.size() / 2; ++i) {
        std::uint32_t bits = 0;
        std::memcpy(&bits, &given[4 * i], 4);
        ASSERT_EQ(high_halves.substr(2 * i, 2), given.substr(4 * i + 2, 2));
        ASSERT_NE(bits & 0xffff, 0x8000U);
        const auto rounded = static_cast<std::uint16_t>((bits >> 16) + (bits >> 15 & 1));
        std::memcpy(&high_halves[2 * i], &rounded, 2);
    }
}

TEST(OnnxNodes, CastAndCastLike) {
    const auto check = [](const node_test& test, const auto& backend) {
        using enum dtype;
        onnx::TensorProto input = test.stored("input_", 0), output = test.stored("output_", 0);
        if (input.data_type() == input.STRING || output.data_type() == output.STRING) return;
        if (output.data_type() == output.UINT16) round_old_bfloat16(input, output);
        for (onnx::TensorProto* side : {&input, &output})
            if (side->data_type() == side->UINT16) side->set_data_type(side->BFLOAT16);
        const std::pair types{dtype{input.data_type()}, dtype{output.data_type()}};
        if (types == std::pair{f32, f16}) return check_cast<float, half>(backend, input, output);
        if (types == std::pair{f32, f64}) return check_cast<float, double>(backend, input, output);
        if (types == std::pair{f16, f32}) return check_cast<half, float>(backend, input, output);
        if (types == std::pair{f16, f64}) return check_cast<half, double>(backend, input, output);
        if (types == std::pair{f64, f16}) return check_cast<double, half>(backend, input, output);
        if (types == std::pair{f64, f32}) return check_cast<double, float>(backend, input, output);
        if (types == std::pair{f32, bf16})
            return check_cast<float, bfloat16>(backend, input, output);
        check_cast<bfloat16, float>(backend, input, output);
    };
    check_nodes("Cast", 20, check);
    check_nodes("CastLike", 10, check);
}

template <class Op>
Op with_scales(const node_test& test) {
    const tensor<float> scales = test.input(1);
    const tensor<std::uint8_t> zero_points = test.input<std::uint8_t>(2);
    if (scales.extents.empty()) return Op(scales.values.at(0), zero_points.values.at(0));
    return Op::along(test.attribute("axis", 1).i(), scales.values, zero_points.values);
}

TEST(OnnxNodes, QuantizeLinear) {
    check_ops("QuantizeLinear", 2, with_scales<quantize_op<std::uint8_t>>);
}

TEST(OnnxNodes, DequantizeLinear) {
    check_ops<std::uint8_t>("DequantizeLinear", 2, with_scales<dequantize_op<float>>);
}

TEST(OnnxNodes, Pad) {
    check_nodes("Pad", 3, [](const node_test& test, const auto& backend) {
        const numbers pads = test.list(1), on_axes = test.list(3);
        const std::string mode = test.attribute("mode").s();
        if (mode == "constant")
            return test.check(backend, pad_op::from_onnx(pads, on_axes, pad_mode::constant,
                                                         test.input(2).values.at(0)));
        const std::map<std::string, pad_mode> modes{
            {"edge", pad_mode::edge}, {"reflect", pad_mode::reflect}, {"wrap", pad_mode::wrap}};
        test.check<std::int32_t>(backend, pad_op::from_onnx(pads, on_axes, modes.at(mode)));
    });
}

TEST(OnnxNodes, Gather) {
    check_nodes("Gather", 4, [](const node_test& test, const auto& backend) {
        tensor<float> written = test.output(0).blank();
        EXPECT_TRUE(succeeds(gather(backend, test.input(0).whole(), test.input<index_t>(1).whole(),
                                    written.whole(), test.attribute("axis").i())));
        EXPECT_EQ(written, test.output(0));
    });
}

TEST(OnnxNodes, GatherElements) {
    check_nodes("GatherElements", 3, [](const node_test& test, const auto& backend) {
        tensor<float> written = test.output(0).blank();
        EXPECT_TRUE(
            succeeds(gather_elements(backend, test.input(0).whole(), test.input<index_t>(1).whole(),
                                     written.whole(), test.attribute("axis").i())));
        EXPECT_EQ(written, test.output(0));
    });
}

TEST(OnnxNodes, GatherND) {
    check_nodes("GatherND", 3, [](const node_test& test, const auto& backend) {
        const auto check = [&]<class T>(const tensor<T>& expected) {
            tensor<T> written = expected.blank();
            EXPECT_TRUE(succeeds(gather_nd(backend, test.input<T>(0).whole(),
                                           test.input<index_t>(1).whole(), written.whole(),
                                           test.attribute("batch_dims").i())));
            EXPECT_EQ(written, expected);
        };
        if (test.stored("input_", 0).data_type() == onnx::TensorProto::INT32)
            return check(test.output<std::int32_t>(0));
        check(test.output(0));
    });
}

// `call(test, backend, updates, indices, dst)` scatters. Of ONNX 1.12's tests, `plain` have no
// reduction and the others are left out.
template <class Call>
void check_scatters(const std::string& type, int at_least, std::size_t plain, Call call) {
    std::set<fs::path> checked;
    check_nodes(type, at_least, [&](const node_test& test, const auto& backend) {
        const std::string reduction = test.attribute("reduction").s();
        if (!reduction.empty() && reduction != "none") return;
        checked.insert(test.directory);
        tensor<float> written = test.input(0);
        EXPECT_TRUE(succeeds(call(test, backend, test.input(2).whole(),
                                  test.input<index_t>(1).whole(), written.whole())));
        EXPECT_EQ(written, test.output(0));
    });
    EXPECT_GE(checked.size(), plain);
}

TEST(OnnxNodes, ScatterElements) {
    const auto call = [](const node_test& test, const auto& backend, const auto&... tensors) {
        return scatter_elements(backend, tensors..., test.attribute("axis").i());
    };
    check_scatters("ScatterElements", 4, 3, call);
    check_scatters("Scatter", 2, 2, call);  // its name before opset 11
}

TEST(OnnxNodes, ScatterND) {
    check_scatters("ScatterND", 3, 1,
                   [](const node_test&, const auto& backend, const auto&... tensors) {
                       return scatter_nd(backend, tensors...);
                   });
}

TEST(OnnxNodes, Concat) {
    check_nodes("Concat", 12, [](const node_test& test, const auto& backend) {
        ASSERT_EQ(test.node.input_size(), 2);
        tensor<float> written = test.output(0).blank();
        EXPECT_TRUE(succeeds(concat(backend, {test.input(0).whole(), test.input(1).whole()},
                                    written.whole(), test.attribute("axis").i())));
        EXPECT_EQ(written, test.output(0));
    });
}

TEST(OnnxNodes, Split) {
    check_nodes("Split", 7, [](const node_test& test, const auto& backend) {
        tensor<float> in = test.input(0);
        const index_t axis = test.attribute("axis").i();
        std::vector<shape> shapes(detail::as_size(test.node.output_size()));
        ASSERT_TRUE(succeeds(infer_shapes(split_op(axis, test.list(1)), {&in.extents, 1}, shapes)));
        std::vector<tensor<float>> expected, written;
        std::vector<view<float>> parts;
        written.reserve(shapes.size());
        for (const shape& extents : shapes) {
            expected.push_back(test.output(static_cast<int>(parts.size())));
            EXPECT_EQ(extents, expected.back().extents);
            parts.push_back(written.emplace_back(expected.back().blank()).whole());
        }
        EXPECT_TRUE(succeeds(split(backend, in.whole(), parts, axis)));
        EXPECT_EQ(written, expected);
    });
}

}  // namespace
}  // namespace opslib::test
