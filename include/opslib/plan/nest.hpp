// The form that every operator and layout lowers to, and the only one that kernels know.
#pragma once

#include <opslib/core/inline_list.hpp>

namespace opslib::detail {

// Strides are in bytes.
struct loop {
    index_t extent;
    index_t src;
    index_t dst;

    OPSLIB_INLINE friend bool operator==(const loop&, const loop&) = default;
};

// Loops of extent 1 are never kept, so 62 loops already count past `index_t`.
inline constexpr std::size_t max_loops = 64;
using loop_list = inline_list<loop, max_loops>;

// Moves `element` bytes for each index of the loops. All sizes and offsets are in bytes.
struct nest {
    loop_list loops;  // innermost first, once simplified
    index_t element = 0;
    index_t src_offset = 0;
    index_t dst_offset = 0;
    // A partial block: each `run` contiguous bytes written are followed by `padding` zero bytes.
    index_t run = 0;
    index_t padding = 0;
    bool writes_zeros = false;  // instead of reading a source

    OPSLIB_INLINE constexpr nest() {}  // NOLINT: `= default` would zero every loop
    OPSLIB_COPYABLE(nest);

    OPSLIB_INLINE constexpr index_t count() const {
        index_t product = 1;
        // It cannot overflow, but compilers would vectorise a plain product at great length.
        for (const loop& level : loops) multiply(product, level.extent);
        return product;
    }
    OPSLIB_INLINE constexpr index_t bytes() const { return count() * element; }
};

inline namespace OPSLIB_ISA {

OPSLIB_PLANNING constexpr index_t bytes_written(const nest& work) {
    return work.bytes() + (work.padding == 0 ? 0 : work.bytes() / work.run * work.padding);
}

constexpr bool only_moves(const nest& work) { return work.padding == 0 && !work.writes_zeros; }

// Whether no later loop steps through the source more finely than loop `along`.
constexpr bool reads_in_order(const nest& work, std::size_t along = 0) {
    for (std::size_t i = along + 1; i < work.loops.size(); ++i)
        if (work.loops[i].src != 0 &&
            magnitude(work.loops[i].src) < magnitude(work.loops[along].src))
            return false;
    return true;
}

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
