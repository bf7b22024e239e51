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

// Tables of coefficients, or of indices, that a kernel can step through at once.
inline constexpr std::size_t max_tables = 4;

struct table_loop : loop {
    index_t table[max_tables];  // in entries
};

// Loops of extent 1 are never kept, so 62 loops already count past `index_t`.
inline constexpr std::size_t max_loops = 64;
using loop_list = inline_list<loop, max_loops>;

// Writes `element` bytes for each index of the loops. All sizes and offsets are in bytes.
template <class Loop>
struct basic_nest {
    index_t element = 0;
    index_t src_offset = 0;
    index_t dst_offset = 0;
    // A partial block: each `run` contiguous bytes written are followed by `padding` zero bytes.
    index_t run = 0;
    index_t padding = 0;
    bool writes_zeros = false;           // instead of reading a source
    inline_list<Loop, max_loops> loops;  // innermost first, once simplified

    OPSLIB_INLINE constexpr basic_nest() {}  // NOLINT: `= default` would zero every loop
    OPSLIB_COPYABLE(basic_nest);

    OPSLIB_INLINE void fields(auto& visit) {
        visit(element, src_offset, dst_offset, run, padding, writes_zeros, loops);
    }

    OPSLIB_INLINE constexpr index_t count() const {
        index_t product = 1;
        // It cannot overflow, but compilers would vectorise a plain product at great length.
        for (const loop& level : loops) multiply(product, level.extent);
        return product;
    }
    OPSLIB_INLINE constexpr index_t bytes() const { return count() * element; }
};

using nest = basic_nest<loop>;

struct table_nest : basic_nest<table_loop> {
    index_t table_offset[max_tables] = {};
    // The first step of the pipeline that applies. If not 0, the step before it is a pad, whose
    // constant takes the place of the source: its offset and all its strides are 0.
    std::size_t first_step = 0;

    OPSLIB_INLINE constexpr table_nest() {}  // NOLINT: `= default` would zero every loop
    OPSLIB_COPYABLE(table_nest);

    OPSLIB_INLINE void fields(auto& visit) {
        basic_nest::fields(visit);
        visit(table_offset, first_step);
    }
};

inline namespace OPSLIB_ISA {

// These give a loop that takes `steps` at a time.
constexpr loop scaled(const loop& level, index_t steps) {
    return {level.extent, level.src * steps, level.dst * steps};
}
constexpr table_loop scaled(table_loop level, index_t steps) {
    level.src *= steps;
    level.dst *= steps;
    for (index_t& stride : level.table) stride *= steps;
    return level;
}

// These tell whether `outer` steps by the whole of `inner`, in every stride.
constexpr bool continues(const loop& inner, const loop& outer) {
    return outer.dst == inner.dst * inner.extent && outer.src == inner.src * inner.extent;
}
constexpr bool continues(const table_loop& inner, const table_loop& outer) {
    for (std::size_t k = 0; k < max_tables; ++k)
        if (outer.table[k] != inner.table[k] * inner.extent) return false;
    return continues(static_cast<const loop&>(inner), outer);
}

// Whether every step of a loop writes the same values.
constexpr bool only_repeats(const table_loop& level) {
    for (const index_t stride : level.table)
        if (stride != 0) return false;
    return level.src == 0;
}

// Starts a nest `steps` further along a loop.
template <class Nest, class Loop>
constexpr void shift(Nest& work, const Loop& level, index_t steps) {
    work.src_offset += steps * level.src;
    work.dst_offset += steps * level.dst;
    if constexpr (requires { level.table; })
        for (std::size_t k = 0; k < max_tables; ++k) work.table_offset[k] += steps * level.table[k];
}

// The offsets, element and loops of any kind of nest: no tables, and no padding.
constexpr nest plain_nest(const auto& other) {
    nest work;
    work.element = other.element;
    work.src_offset = other.src_offset;
    work.dst_offset = other.dst_offset;
    for (const loop& level : other.loops) work.loops.push_back(level);
    return work;
}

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
