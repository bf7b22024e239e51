// What this example keeps of an ONNX file: its nodes, and what is known of each value.
#pragma once

#include <onnx/onnx_pb.h>

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

// With dispatch.hpp in every file that builds an any_op, no file compiles a kernel or the planner.
#include <opslib/any.hpp>
#include <opslib/dispatch.hpp>

namespace example {

using opslib::any_op;
using opslib::dtype;
using opslib::index_t;
using numbers = std::vector<index_t>;

struct tensor {
    dtype type{};  // ONNX's numbers are opslib's; 0 if it is not known
    std::optional<numbers>
        extents{};  // with `opslib::unknown` among them; none for an unknown rank
    std::optional<std::string> data{};  // of a constant
    bool external = false;              // a constant whose data is in another file

    bool has_shape() const;
    std::size_t bytes() const;
    std::string text() const;
    opslib::any_const_view view() const { return {data.value(), type, extents.value()}; }
};

struct model {
    onnx::ModelProto file;
    std::map<std::string, index_t> dimensions;  // the symbolic ones of the inputs
    std::map<std::string, tensor> values;       // the inputs, the initializers and the nodes so far
    std::map<std::string, tensor> declared;     // what the file says of the nodes' outputs
};

/// A symbolic dimension that is not given is 1.
model read_model(const std::string& path, const std::map<std::string, index_t>& given);

tensor read_tensor(const onnx::TensorProto& stored, const std::string& name);
tensor read_type(const onnx::TypeProto& stored, const std::map<std::string, index_t>& dimensions);
tensor from_integers(const numbers& extents, const numbers& elements);

/// Null if the node has none of this name.
const onnx::AttributeProto* find_attribute(const onnx::NodeProto& node, const std::string& name);
index_t attribute_or(const onnx::NodeProto& node, const std::string& name, index_t otherwise);

/// Such as "Reshape 'heads'". A node need not have a name, so this takes its output's.
std::string name_of(const onnx::NodeProto& node);

inline bool is_standard(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

inline bool is_floating(dtype type) {
    return type == dtype::f16 || type == dtype::bf16 || type == dtype::f32 || type == dtype::f64 ||
           (type >= dtype::f8_e4m3fn && type <= dtype::f8_e5m2fnuz) || type == dtype::f8_e8m0;
}

[[noreturn]] inline void fail(const std::string& why) { throw std::runtime_error(why); }

/// The elements of a constant, whichever type the model stores them in.
template <class T>
std::vector<T> elements_as(const tensor& constant) {
    const opslib::any_const_view from = constant.view();
    std::vector<T> elements(static_cast<std::size_t>(from.shape().count()));
    const opslib::any_view to = opslib::view(elements, from.shape());
    opslib::run(opslib::dispatch, any_op::cast(to.type()), from, to).check();
    return elements;
}

}  // namespace example
