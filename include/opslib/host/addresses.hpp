// Comparing and checking pointers into host memory.
#pragma once

#include <cstdint>

#include <opslib/core/status.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The addresses may lie in different objects, which pointer subtraction does not allow.
inline index_t distance_between(const void* src, const void* dst) {
    return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(dst)) -
           static_cast<index_t>(reinterpret_cast<std::uintptr_t>(src));
}

constexpr status null_pointer(const char* tensor, index_t count) {
    return with_text(status(errc::invalid_argument,
                            "the {text} is a null pointer, with {} elements to move", count),
                     tensor);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
