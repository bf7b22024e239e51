#pragma once

#include <memory>

#include "header.hpp"

namespace example {

/// A tensor in memory of its own.
struct loaded_tensor {
    std::string form;  ///< What became of it, in words.
    std::size_t size;
    // Not zeroed, which would be one more pass over it.
    std::unique_ptr<std::byte[]> bytes = std::make_unique_for_overwrite<std::byte[]>(size);
};

/// Transposes a matrix, and casts it to `narrow` if it has floats of 16 bits or more.
/// Other tensors are copied.
loaded_tensor load_transposed(const mapped_file& file, const stored_tensor& source,
                              opslib::dtype narrow);

/// Quantises a matrix of such floats to `int4`, with a `bfloat16` scale for every 32 elements of a
/// row. The result has the scales and then the packed rows. Other tensors are copied.
loaded_tensor load_quantized(const mapped_file& file, const stored_tensor& source);

}  // namespace example
