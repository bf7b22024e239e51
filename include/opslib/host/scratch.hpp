// Temporary memory for calls whose source and destination overlap.
#pragma once

#include <cstddef>
#include <cstdint>

#include <opslib/core/status.hpp>
#include <opslib/host/owned_array.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Null when the memory was not to be had.
using scratch = owned_array<std::byte>;

inline scratch allocate_scratch(index_t bytes) { return scratch(as_size(bytes)); }

constexpr status no_scratch(index_t bytes) {
    return {
        errc::out_of_memory,
        "the source overlaps the destination, and {} bytes of scratch memory were not to be had",
        bytes};
}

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
