// Finds the runs of data-movement nodes. A runtime would do this in its graph optimiser.
#pragma once

#include "nodes.hpp"

namespace example {

/// Nodes of which each is the only reader of the one before.
struct node_run {
    const tensor* input;  // among the model's values
    std::vector<step> steps;
};

struct findings {
    std::vector<node_run> runs;
    std::vector<std::string> left_out;  // each names a node and the reason
    int on_shapes = 0;                  // nodes that only move a shape's numbers, and have been run
    int disputed = 0;                   // left out because opslib and ONNX infer differently
};

/// Adds every node's outputs to the model's values.
findings find_runs(model& graph);

}  // namespace example
