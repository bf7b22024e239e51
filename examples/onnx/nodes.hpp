// From one ONNX node to an `any_op`.
#pragma once

#include "model.hpp"

namespace example {

/// A node as opslib runs it.
struct step {
    const onnx::NodeProto* node;
    any_op op;
    tensor output;           // by opslib's inference
    opslib::any_plan alone;  // for this node by itself
};

bool moves_data(const onnx::NodeProto& node);

opslib::any_plan plan_for(const any_op& op, const tensor& in, const tensor& out);

/// For a node that `moves_data`. Throws the reason if it cannot be folded, which is an
/// `opslib::error` if opslib refuses its parameters.
step translate(const onnx::NodeProto& node, const model& graph);

}  // namespace example
