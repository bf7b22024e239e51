#pragma once

#include <cstddef>

namespace bench {

// A problem's two tensors in host memory.
struct buffers {
    std::byte* src = nullptr;
    std::byte* dst = nullptr;
};

}  // namespace bench
