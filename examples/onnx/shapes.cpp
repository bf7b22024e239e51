#include "shapes.hpp"

#include <onnx/shape_inference/implementation.h>
#include <unistd.h>

#include <csignal>

namespace example {
namespace {

// ONNX's inference trusts a node: a Conv with a stride of 0 divides by it. This names the node.
class crash_notice {
public:
    explicit crash_notice(const onnx::NodeProto& node) {
        text =
            "onnx: " + name_of(node) + " is malformed, and ONNX's shape inference failed on it\n";
        handle([](int) { _exit(write(STDERR_FILENO, text.data(), text.size()) < 0 ? 2 : 1); });
    }
    ~crash_notice() { handle(SIG_DFL); }

private:
    static void handle(void (*handler)(int)) {
        for (const int number : {SIGABRT, SIGFPE, SIGSEGV}) std::signal(number, handler);
    }

    static inline std::string text;
};

void add_input(onnx::GraphProto& graph, const std::string& name, const tensor& value) {
    onnx::ValueInfoProto& input = *graph.add_input();
    input.set_name(name);
    auto& type = *input.mutable_type()->mutable_tensor_type();
    type.set_elem_type(static_cast<int>(value.type));
    if (!value.extents) return;
    auto& axes = *type.mutable_shape();
    for (const index_t extent : *value.extents) {
        auto& axis = *axes.add_dim();
        if (extent != opslib::unknown) axis.set_dim_value(extent);
    }
    if (!value.data || value.data->size() > 1024) return;  // weights do not decide a shape
    onnx::TensorProto& constant = *graph.add_initializer();
    constant.set_name(name);
    constant.set_data_type(type.elem_type());
    for (const index_t extent : *value.extents) constant.add_dims(extent);
    constant.set_raw_data(*value.data);
}

// Asks about a model of this node alone. Given the whole model, ONNX would lose track at the first
// Reshape to a computed shape, and at the first node that is newer than itself.
void ask_onnx(const onnx::NodeProto& node, const model& graph, std::vector<tensor>& outputs) {
    onnx::ModelProto alone;
    alone.set_ir_version(onnx::IR_VERSION);
    *alone.mutable_opset_import() = graph.file.opset_import();
    *alone.mutable_graph()->add_node() = node;
    for (const std::string& name : node.input()) {
        if (name.empty()) continue;
        if (graph.values.at(name).type == dtype{}) return;
        add_input(*alone.mutable_graph(), name, graph.values.at(name));
    }
    try {
        const crash_notice notice(node);
        for (const onnx::OperatorSetIdProto& set : alone.opset_import()) {
            if (set.domain() != node.domain()) continue;
            const int version = static_cast<int>(set.version());
            if (const auto* schema =
                    onnx::OpSchemaRegistry::Schema(node.op_type(), version, set.domain()))
                schema->Verify(node);
        }
        onnx::shape_inference::InferShapes(alone, onnx::OpSchemaRegistry::Instance(), {true, 1});
    } catch (const std::exception&) {
        return;  // the node may only be newer than this ONNX
    }
    for (const onnx::ValueInfoProto& value : alone.graph().value_info())
        for (std::size_t i = 0; i < outputs.size(); ++i)
            if (value.name() == node.output(static_cast<int>(i)))
                outputs[i] = read_type(value.type(), {});
}

std::optional<tensor> constant_of(const onnx::NodeProto& node) {
    if (const auto* whole = find_attribute(node, "value"))
        return read_tensor(whole->t(), node.output(0));
    if (const auto* one = find_attribute(node, "value_int")) return from_integers({}, {one->i()});
    if (const auto* list = find_attribute(node, "value_ints"))
        return from_integers({list->ints_size()}, {list->ints().begin(), list->ints().end()});
    onnx::TensorProto reals;
    reals.set_data_type(onnx::TensorProto::FLOAT);
    if (const auto* one = find_attribute(node, "value_float")) {
        reals.add_float_data(one->f());
    } else if (const auto* list = find_attribute(node, "value_floats")) {
        reals.add_dims(list->floats_size());
        *reals.mutable_float_data() = list->floats();
    } else {
        return {};
    }
    return read_tensor(reals, node.output(0));
}

std::optional<tensor> shape_of(const onnx::NodeProto& node, const tensor& input) {
    if (!input.has_shape()) return {};
    const index_t rank = std::ssize(*input.extents);
    const auto bound = [&](const char* name, index_t otherwise) {
        const index_t given = attribute_or(node, name, otherwise);
        return std::clamp<index_t>(given < 0 ? given + rank : given, 0, rank);
    };
    const index_t start = bound("start", 0), end = std::max(start, bound("end", rank));
    return from_integers({end - start},
                         {input.extents->begin() + start, input.extents->begin() + end});
}

std::optional<tensor> joined(const onnx::NodeProto& node, const model& graph) {
    numbers all;
    for (const std::string& name : node.input()) {
        if (name.empty() || !is_like_a_shape(graph.values.at(name))) return {};
        for (const index_t each : elements_as<index_t>(graph.values.at(name))) all.push_back(each);
    }
    return from_integers({std::ssize(all)}, all);
}

}  // namespace

bool is_like_a_shape(const tensor& value) {
    return value.data && value.type == dtype::i64 && value.extents->size() <= 1 &&
           value.bytes() <= 2 * opslib::max_rank * sizeof(index_t);
}

std::vector<tensor> infer_outputs(const onnx::NodeProto& node, const model& graph) {
    // Exporters spell a symbolic Reshape as Shape, Gather, Unsqueeze and Concat. Once the
    // dimensions have values, those are constants.
    std::optional<tensor> known;
    if (is_standard(node.domain()) && node.output_size() == 1) {
        if (node.op_type() == "Constant") known = constant_of(node);
        if (node.op_type() == "Concat") known = joined(node, graph);
        if (node.op_type() == "Shape" && node.input_size() == 1 && !node.input(0).empty())
            known = shape_of(node, graph.values.at(node.input(0)));
    }
    if (known) return {*known};
    std::vector<tensor> outputs(static_cast<std::size_t>(node.output_size()));
    ask_onnx(node, graph, outputs);
    return outputs;
}

}  // namespace example
