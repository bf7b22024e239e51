// Where the elements of a tensor lie, in one form for every layout.
#pragma once

#include <opslib/core/shape.hpp>

namespace opslib::detail {

inline constexpr std::size_t max_blocks = 12;

// Larger tensors are refused. The margin keeps sums of a few spans from overflowing.
inline constexpr index_t max_span_bytes = max_index / 8;

using tensor_index = inline_list<index_t, max_rank>;

struct dimension {
    index_t extent;
    index_t stride;  // between the outermost blocks, if the axis has blocks
};

struct block {
    std::size_t axis;
    index_t size;
    index_t stride;
};

// Strides and offsets count elements. They mean nothing when `count` is zero.
struct geometry {
    inline_list<dimension, max_rank> axes;
    inline_list<block, max_blocks> blocks;  // innermost first
    index_t count = 0;
    index_t lowest = 0;  // the storage is [lowest, end), padding included
    index_t end = 0;

    OPSLIB_INLINE constexpr geometry() = default;
    OPSLIB_COPYABLE(geometry);

    OPSLIB_INLINE void fields(auto& visit) { visit(axes, blocks, count, lowest, end); }

    OPSLIB_INLINE constexpr shape extents() const {
        shape all;
        for (const dimension& axis : axes) all.push_back(axis.extent);
        return all;
    }

    // The part of an element's offset that its index on one axis gives.
    OPSLIB_INLINE constexpr index_t offset(std::size_t axis, index_t index) const {
        index_t inner = 0;
        for (const block& b : blocks) {
            if (b.axis != axis) continue;
            inner += index % b.size * b.stride;
            index /= b.size;
        }
        return inner + index * axes[axis].stride;
    }

    OPSLIB_INLINE constexpr index_t offset(const tensor_index& index) const {
        index_t sum = 0;
        for (std::size_t axis = 0; axis < index.size(); ++axis) sum += offset(axis, index[axis]);
        return sum;
    }

    // How many indices one outermost block of the axis holds.
    OPSLIB_INLINE constexpr index_t block_extent(std::size_t axis) const {
        index_t product = 1;
        for (const block& b : blocks)
            if (b.axis == axis) product *= b.size;
        return product;
    }

    OPSLIB_INLINE constexpr index_t padded_extent(std::size_t axis) const {
        return round_up(axes[axis].extent, block_extent(axis));
    }
};

inline namespace OPSLIB_ISA {

constexpr status size_overflows(std::size_t axis, index_t extent) {
    return {errc::overflow,
            "the size of the {text} overflows a 64-bit index: axis {} has extent {}", axis, extent};
}

[[gnu::cold]] constexpr status why_not_runnable(const shape& extents) {
    if (const status checked = check_shape(extents); !checked) return checked;
    for (std::size_t axis = 0; axis < extents.size(); ++axis)
        if (extents[axis] == unknown)
            return {errc::not_known, "the extent of axis {} of the {text} is not known", axis};
    std::size_t axis = 0;
    for (index_t product = 1; axis + 1 < extents.size() && multiply(product, extents[axis]);)
        ++axis;
    return size_overflows(axis, extents[axis]);
}

// Sets the extents and `count`, and gives the strides of a dense row-major tensor.
OPSLIB_INLINE constexpr bool set_extents(const shape& extents, geometry& out) {
    resize(out.axes, extents.size());
    index_t product = 1;
    bool valid = given_size(extents) <= max_rank && !saturation::is_in(extents);
    bool fits = true;
    bool empty = false;
    for (std::size_t axis = extents.size(); axis-- > 0;) {
        const index_t extent = extents[axis];
        out.axes[axis] = {extent, product};
        valid &= extent >= 0;
        empty |= extent == 0;
        fits &= multiply(product, extent);
    }
    out.count = out.end = product;
    return valid && (fits || empty);
}

// The rule of promise 1: by size, each stride must exceed the span of the axes before it.
constexpr status check_no_aliasing(const geometry& tensor) {
    if (tensor.count == 0) return {};
    for (std::size_t axis = 0; axis < tensor.axes.size(); ++axis) {
        if (tensor.axes[axis].extent == 1) continue;
        const index_t stride = magnitude(tensor.axes[axis].stride);
        index_t span = 0;
        for (std::size_t other = 0; other < tensor.axes.size(); ++other) {
            if (tensor.axes[other].extent == 1) continue;
            const index_t smaller = magnitude(tensor.axes[other].stride);
            if (smaller < stride || (smaller == stride && other < axis))
                span += smaller * (tensor.axes[other].extent - 1);
        }
        if (stride <= span)
            return {errc::aliased_destination,
                    "the destination may alias itself: axis {} has stride {}, but the axes with "
                    "smaller strides span {} elements",
                    axis, tensor.axes[axis].stride, span + 1};
    }
    return {};
}

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
