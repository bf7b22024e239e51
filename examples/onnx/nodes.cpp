#include "nodes.hpp"

#include <cstring>

namespace example {
namespace {

// A node with its input and its parameters.
struct operands {
    const onnx::NodeProto& node;
    const model& graph;
    dtype type;
    const numbers& extents;

    index_t rank() const { return std::ssize(extents); }

    std::size_t axis(index_t given, index_t axes) const {
        if (given < -axes || given >= axes)
            fail("axis " + std::to_string(given) + " is out of range");
        return static_cast<std::size_t>(given < 0 ? given + axes : given);
    }

    std::string word(const std::string& name, const std::string& otherwise) const {
        const onnx::AttributeProto* const attribute = find_attribute(node, name);
        return attribute ? attribute->s() : otherwise;
    }

    bool has_input(int i) const { return i < node.input_size() && !node.input(i).empty(); }

    const tensor& constant(int i, const std::string& role) const {
        if (!has_input(i)) fail("it has no " + role);
        const tensor& given = graph.values.at(node.input(i));
        const std::string what = "'" + node.input(i) + "', its " + role + ", ";
        if (given.external) fail(what + "is external data, which is not read");
        if (given.type != dtype{} && !opslib::dtype_size(given.type))
            fail(what + "is " + given.text() + ", which opslib lacks");
        if (!given.data) fail(what + "is not constant");
        return given;
    }

    // Lists that were attributes in old opsets are inputs in new ones.
    bool has_list(int i, const std::string& name) const {
        return has_input(i) || find_attribute(node, name);
    }
    numbers list(int i, const std::string& name) const {
        if (const onnx::AttributeProto* const old = find_attribute(node, name))
            return {old->ints().begin(), old->ints().end()};
        const tensor& given = constant(i, name);
        if (is_floating(given.type)) fail("its " + name + " must be integers, not " + given.text());
        return elements_as<index_t>(given);
    }
    numbers list_or_none(int i, const std::string& name) const {
        return has_list(i, name) ? list(i, name) : numbers();
    }
};

any_op identity(const operands&) { return {}; }

any_op transpose(const operands& in) {
    if (const onnx::AttributeProto* const order = find_attribute(in.node, "perm"))
        return opslib::permute_op(order->ints());
    numbers backwards;
    for (index_t axis = in.rank(); axis-- > 0;) backwards.push_back(axis);
    return opslib::permute_op(backwards);
}

any_op reshape(const operands& in) {
    return opslib::reshape_op::from_onnx(in.list(1, "shape"),
                                         attribute_or(in.node, "allowzero", 0) != 0);
}

any_op flatten(const operands& in) { return opslib::flatten_op(attribute_or(in.node, "axis", 1)); }

any_op squeeze(const operands& in) {
    if (!in.has_list(1, "axes")) return opslib::squeeze_op{};
    const numbers on_axes = in.list(1, "axes");
    return on_axes.empty() ? any_op() : opslib::squeeze_op(on_axes);
}

any_op unsqueeze(const operands& in) { return opslib::unsqueeze_op(in.list(1, "axes")); }

any_op slice(const operands& in) {
    const numbers starts = in.list(1, "starts"), ends = in.list(2, "ends");
    return opslib::slice_op::from_onnx(starts, ends, in.list_or_none(3, "axes"),
                                       in.list_or_none(4, "steps"));
}

// By one index, a Gather is a slice. By several it is `gather_op`, which cannot be chained.
any_op gather(const operands& in) {
    const numbers indices = in.list(1, "indices");
    if (indices.size() != 1) fail("it has " + std::to_string(indices.size()) + " indices, not one");
    std::vector<opslib::slice_entry> entries(in.axis(attribute_or(in.node, "axis", 0), in.rank()),
                                             opslib::all);
    entries.emplace_back(indices[0]);
    entries.resize(entries.size() + in.constant(1, "indices").extents->size(), opslib::new_axis);
    return opslib::slice_op(entries);
}

any_op pad(const operands& in) {
    const numbers pads = in.list(1, find_attribute(in.node, "paddings") ? "paddings" : "pads");
    const numbers on_axes = in.list_or_none(3, "axes");
    const auto padding = [&](opslib::pad_mode way, const auto&... value) {
        return opslib::pad_op::from_onnx(pads, on_axes, way, value...);
    };

    const std::string mode = in.word("mode", "constant");
    if (mode == "edge") return padding(opslib::pad_mode::edge);
    if (mode == "reflect") return padding(opslib::pad_mode::reflect);
    if (mode == "wrap") return padding(opslib::pad_mode::wrap);
    if (mode != "constant") fail("'" + mode + "' is not a mode");
    if (const onnx::AttributeProto* const old = find_attribute(in.node, "value"))
        return padding(opslib::pad_mode::constant, old->f());
    if (!in.has_input(2)) return padding(opslib::pad_mode::constant);

    const tensor& value = in.constant(2, "constant_value");
    if (value.type != in.type || value.view().shape().count() != 1)
        fail("its constant_value is " + value.text() + ", not one " + to_string(in.type));
    return *opslib::visit_all(in.type, [&]<class T>(std::type_identity<T>) {
        T element;
        std::memcpy(static_cast<void*>(&element), value.data->data(), sizeof(T));
        return padding(opslib::pad_mode::constant, element);
    });
}

any_op tile(const operands& in) {
    if (in.has_input(2)) fail("the form of opset 1, with an axis, is not read");
    const numbers repeats = in.list(1, "repeats");
    if (repeats.size() != in.extents.size()) fail("it needs one repeat for each axis");
    return opslib::tile_op(repeats);
}

any_op expand(const operands& in) { return opslib::broadcast_op::from_onnx(in.list(1, "shape")); }

any_op depth_to_space(const operands& in) {
    const std::string mode = in.word("mode", "DCR");
    if (mode != "DCR" && mode != "CRD") fail("'" + mode + "' is not a mode");
    return opslib::depth_to_space_op(
        attribute_or(in.node, "blocksize", 0),
        mode == "CRD" ? opslib::depth_order::crd : opslib::depth_order::dcr);
}

any_op space_to_depth(const operands& in) {
    return opslib::space_to_depth_op(attribute_or(in.node, "blocksize", 0));
}

dtype type_attribute(const operands& in, const std::string& name, dtype otherwise) {
    const tensor named{static_cast<dtype>(attribute_or(in.node, name, 0)), in.extents};
    if (named.type == dtype{} && otherwise != dtype{}) return otherwise;
    if (!opslib::dtype_size(named.type)) fail("it gives " + named.text() + ", which opslib lacks");
    return named.type;
}

any_op cast(const operands& in) {
    const dtype to = type_attribute(in, "to", {});
    if (in.type == to) return {};
    using enum opslib::e8m0_rounding;
    const std::string mode = in.word("round_mode", "up");
    if (mode != "up" && mode != "down" && mode != "nearest") fail("'" + mode + "' is not a mode");
    return any_op::cast(to, opslib::cast_mode::truncate,
                        {.saturate = attribute_or(in.node, "saturate", 1) != 0,
                         .rounding = mode == "up"     ? up
                                     : mode == "down" ? down
                                                      : nearest});
}

opslib::quantization scales_of(const operands& in) {
    if (attribute_or(in.node, "block_size", 0) != 0) fail("its scales are in blocks");
    const tensor& stored = in.constant(1, "scale");
    // ONNX computes in the type of the scale, and opslib in nothing narrower than f32.
    if (stored.type != dtype::f32) fail("its scale is " + stored.text() + ", not f32");
    const std::vector<double> scales = elements_as<double>(stored);
    const numbers zero_points = in.list_or_none(2, "zero_point");
    if (scales.size() == 1 && zero_points.size() <= 1)
        return opslib::quantization(scales[0], zero_points.empty() ? 0 : zero_points[0]);
    return opslib::quantization::along(attribute_or(in.node, "axis", 1), scales, zero_points);
}

any_op quantize(const operands& in) {
    if (attribute_or(in.node, "saturate", 1) == 0) fail("it does not saturate");
    const dtype implied = in.has_input(2) ? in.constant(2, "zero_point").type : dtype::u8;
    return any_op::quantize(type_attribute(in, "output_dtype", implied), scales_of(in));
}

any_op dequantize(const operands& in) {
    return any_op::dequantize(type_attribute(in, "output_dtype", dtype::f32), scales_of(in));
}

constexpr struct translator {
    std::string_view op_type;
    any_op (*make)(const operands&);
} translators[] = {
    {"Cast", cast},
    {"DepthToSpace", depth_to_space},
    {"DequantizeLinear", dequantize},
    {"Expand", expand},
    {"Flatten", flatten},
    {"Gather", gather},
    {"Identity", identity},
    {"Pad", pad},
    {"QuantizeLinear", quantize},
    {"Reshape", reshape},
    {"Slice", slice},
    {"SpaceToDepth", space_to_depth},
    {"Squeeze", squeeze},
    {"Tile", tile},
    {"Transpose", transpose},
    {"Unsqueeze", unsqueeze},
};

const translator* find_translator(const onnx::NodeProto& node) {
    for (const translator& each : translators)
        if (is_standard(node.domain()) && each.op_type == node.op_type()) return &each;
    return nullptr;
}

}  // namespace

bool moves_data(const onnx::NodeProto& node) { return find_translator(node) != nullptr; }

// A plan keeps no address, so a runtime can make it before it has laid out its memory.
opslib::any_plan plan_for(const any_op& op, const tensor& in, const tensor& out) {
    return opslib::make_plan(opslib::dispatch, op,
                             opslib::any_const_view(nullptr, in.type, *in.extents),
                             opslib::any_view(nullptr, out.type, *out.extents))
        .value();
}

step translate(const onnx::NodeProto& node, const model& graph) {
    if (node.input().empty() || node.input(0).empty() || node.output_size() != 1)
        fail("it needs an input and one output");
    const tensor& in = graph.values.at(node.input(0));
    const std::string what = "its input '" + node.input(0) + "'";
    if (in.type == dtype{}) fail("the element type of " + what + " is not known");
    if (!opslib::dtype_size(in.type)) fail(what + " is " + in.text() + ", which opslib lacks");
    if (!in.has_shape()) fail("the shape of " + what + " is not known: " + in.text());

    // Building an op never fails. Inference checks shapes and types, and a plan checks the rest.
    const any_op op = find_translator(node)->make({node, graph, in.type, *in.extents});
    const opslib::shape extents = opslib::infer_shape(op, *in.extents).value();
    const dtype type = opslib::infer_dtype(op, in.type).value();
    const tensor out{type, numbers(extents.begin(), extents.end())};
    return {&node, op, out, plan_for(op, in, out)};
}

}  // namespace example
