#include "model.hpp"

#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace example {

static_assert(std::endian::native == std::endian::little, "ONNX stores numbers little-endian.");

namespace {

// The low `width` bytes of each number, since ONNX keeps narrow types in wider fields.
template <class Field>
std::string packed(const Field& field, std::size_t width) {
    std::string bytes;
    for (const auto& number : field) bytes.append(reinterpret_cast<const char*>(&number), width);
    return bytes;
}

std::string bytes_of(const onnx::TensorProto& stored, dtype type, std::size_t size) {
    if (stored.has_raw_data()) return stored.raw_data();
    if (type == dtype::f32 || type == dtype::c64) return packed(stored.float_data(), 4);
    if (type == dtype::f64 || type == dtype::c128) return packed(stored.double_data(), 8);
    if (type == dtype::u32 || type == dtype::u64) return packed(stored.uint64_data(), size);
    if (type == dtype::i64) return packed(stored.int64_data(), size);
    return packed(stored.int32_data(), size);
}

onnx::ModelProto parse_file(const std::string& path) {
    std::ifstream in(path, std::ios::binary);
    const bool empty = in.peek() == EOF;
    if (in.fail()) fail("cannot read " + path + ": " + std::strerror(errno));
    if (empty) fail(path + " is empty");
    onnx::ModelProto file;
    // A file that ends between two fields still parses.
    if (!file.ParseFromIstream(&in) || !file.has_graph() || file.opset_import().empty())
        fail(path + " is cut short, or is not an ONNX model");
    return file;
}

}  // namespace

bool tensor::has_shape() const {
    return extents && std::count(extents->begin(), extents->end(), opslib::unknown) == 0;
}

// Saturates, so that a shape that is too large or not valid fits nowhere.
std::size_t tensor::bytes() const {
    const index_t count = opslib::shape(extents.value()).count();
    if (count == opslib::unknown || count > index_t{1} << 56) return SIZE_MAX;
    return static_cast<std::size_t>(count) * opslib::dtype_size(type).value();
}

std::string tensor::text() const {
    const std::string& onnx_name = onnx::TensorProto::DataType_Name(static_cast<int>(type));
    const std::string other =
        onnx_name.empty() ? std::to_string(static_cast<int>(type)) : onnx_name;
    const std::string name = opslib::dtype_size(type) ? to_string(type) : "type " + other;
    return name + " " + (extents ? to_string(opslib::shape(*extents)) : "of unknown rank");
}

tensor read_tensor(const onnx::TensorProto& stored, const std::string& name) {
    tensor read{static_cast<dtype>(stored.data_type()),
                numbers(stored.dims().begin(), stored.dims().end())};
    read.external = stored.data_location() == onnx::TensorProto::EXTERNAL;
    const opslib::result<std::size_t> size = opslib::dtype_size(read.type);
    if (read.external || !size) return read;
    read.data = bytes_of(stored, read.type, *size);
    const std::string what = "the tensor '" + name + "', " + read.text();
    if (read.bytes() == SIZE_MAX) fail(what + ", has a shape that is not valid or too large");
    if (read.data->size() != read.bytes())
        fail(what + ", needs " + std::to_string(read.bytes()) + " bytes but has " +
             std::to_string(read.data->size()));
    return read;
}

tensor read_type(const onnx::TypeProto& stored, const std::map<std::string, index_t>& dimensions) {
    tensor read{static_cast<dtype>(stored.tensor_type().elem_type())};
    if (!stored.tensor_type().has_shape()) return read;
    read.extents.emplace();
    for (const auto& axis : stored.tensor_type().shape().dim()) {
        const auto named = dimensions.find(axis.dim_param());
        const bool fixed = axis.has_dim_value() && axis.dim_value() >= 0;
        read.extents->push_back(fixed                       ? axis.dim_value()
                                : named != dimensions.end() ? named->second
                                                            : opslib::unknown);
    }
    return read;
}

tensor from_integers(const numbers& extents, const numbers& elements) {
    return {dtype::i64, extents, packed(elements, sizeof(index_t))};
}

model read_model(const std::string& path, const std::map<std::string, index_t>& given) {
    model read{parse_file(path), {}, {}, {}};
    onnx::GraphProto& graph = *read.file.mutable_graph();
    for (const onnx::TensorProto& stored : graph.initializer())
        read.values[stored.name()] = read_tensor(stored, stored.name());
    for (const onnx::SparseTensorProto& stored : graph.sparse_initializer())
        read.values[stored.values().name()] = {};

    for (onnx::ValueInfoProto& input : *graph.mutable_input()) {
        if (read.values.contains(input.name())) continue;  // old files list their initializers here
        for (int i = 0; i < input.type().tensor_type().shape().dim_size(); ++i) {
            auto& axis =
                *input.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim(i);
            if (axis.has_dim_value() && axis.dim_value() >= 0) continue;
            if (axis.dim_param().empty())
                axis.set_dim_param(input.name() + "." + std::to_string(i));
            const std::string& name = axis.dim_param();
            read.dimensions[name] = given.contains(name) ? given.at(name) : 1;
        }
        read.values[input.name()] = read_type(input.type(), read.dimensions);
    }
    std::string names;
    for (const auto& [name, extent] : read.dimensions) names += " '" + name + "'";
    for (const auto& [name, extent] : given)
        if (!read.dimensions.contains(name))
            fail("the inputs have no symbolic dimension '" + name + "'; they have" +
                 (names.empty() ? " none" : names));

    for (const auto* list : {&graph.value_info(), &graph.output()})
        for (const onnx::ValueInfoProto& value : *list)
            read.declared[value.name()] = read_type(value.type(), read.dimensions);
    return read;
}

const onnx::AttributeProto* find_attribute(const onnx::NodeProto& node, const std::string& name) {
    for (const onnx::AttributeProto& attribute : node.attribute())
        if (attribute.name() == name) return &attribute;
    return nullptr;
}

index_t attribute_or(const onnx::NodeProto& node, const std::string& name, index_t otherwise) {
    const onnx::AttributeProto* const attribute = find_attribute(node, name);
    return attribute ? attribute->i() : otherwise;
}

std::string name_of(const onnx::NodeProto& node) {
    return node.op_type() + " '" + (node.output().empty() ? node.name() : node.output(0)) + "'";
}

}  // namespace example
