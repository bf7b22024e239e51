// What ONNX says of a node's outputs, with no help from opslib.
#pragma once

#include "model.hpp"

namespace example {

/// One for each output, as far as the node's inputs tell. The outputs of Constant, and of Shape and
/// Concat where they put a shape together, come with their data.
std::vector<tensor> infer_outputs(const onnx::NodeProto& node, const model& graph);

/// Whether a constant could be a shape, or a part of one.
bool is_like_a_shape(const tensor& value);

}  // namespace example
