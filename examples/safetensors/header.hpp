#pragma once

#include <optional>
#include <string>
#include <vector>

#include <opslib/dtype.hpp>

#include "mapped_file.hpp"

namespace example {

/// A row-major tensor in a safetensors file.
struct stored_tensor {
    std::string name;
    std::string type_name;
    std::optional<opslib::dtype> type;  ///< Empty for the types of under 8 bits.
    std::vector<opslib::index_t> extents;
    byte_span bytes;  ///< As many as the extents need, at any address.
};

/// The tensors of a whole file, in the order of their data. Throws if it breaks the format.
std::vector<stored_tensor> read_header(byte_span file);

}  // namespace example
