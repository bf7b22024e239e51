// The definition of right on a device: one work-item per element, from its logical index, in 64
// bits. Shares no code with the planner or with the other kernels.
#pragma once

#include <string_view>
#include <vector>

#include <opslib/core/transfer.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl::reference {

inline constexpr std::string_view types = R"CL(
typedef struct { long axis, origin, step, stride; } walk;
typedef struct { long extent; walk src, dst; } window_axis;
typedef struct { long axis, size, stride; } block;
typedef struct {
    long count, rank, src_blocks, dst_blocks, src_origin, dst_origin;
} transfer;

static inline long offset_along(walk along, long i, global const block* blocks, long count) {
    long index = along.origin + i * along.step;
    long offset = 0;
    for (long b = 0; b < count; ++b) {
        if (blocks[b].axis != along.axis) continue;
        offset += index % blocks[b].size * blocks[b].stride;
        index /= blocks[b].size;
    }
    return offset + index * along.stride;
}
)CL";

inline constexpr std::string_view source = R"CL(
kernel void NAME(reference)(TENSORS, long first, global const transfer* call, long words) {
    global const window_axis* axes = (global const window_axis*)(call + 1);
    global const block* src_blocks = (global const block*)(axes + call->rank);
    global const block* dst_blocks = src_blocks + call->src_blocks;
    long rest = first + (long)get_global_id(0);
    if (rest >= call->count) return;
    long from = call->src_origin, to = call->dst_origin;
    for (long axis = call->rank - 1; axis >= 0; --axis) {
        const long i = rest % axes[axis].extent;
        rest /= axes[axis].extent;
        from += offset_along(axes[axis].src, i, src_blocks, call->src_blocks);
        to += offset_along(axes[axis].dst, i, dst_blocks, call->dst_blocks);
    }
    for (long word = 0; word < words; ++word) DST[to * words + word] = SRC[from * words + word];
}
)CL";

// The offset that comes from the axes which a window does not walk along.
inline index_t fixed_offset(const geometry& tensor, const window& view) {
    auto origin = view.origin;
    for (const window_axis& axis : view.axes)
        if (axis.source != no_axis) origin[axis.source] = 0;
    index_t offset = 0;
    for (std::size_t axis = 0; axis < origin.size(); ++axis)
        offset += tensor.offset(axis, origin[axis]);
    return offset;
}

// Mirrors the kernels' `walk`.
struct walk_record {
    index_t axis, origin, step, stride;
};

inline walk_record walk_of(const geometry& tensor, const window& view, std::size_t position) {
    const window_axis& along = view.axes[position];
    if (along.source == no_axis) return {no_axis, 0, 0, 0};
    return {as_index(along.source), view.origin[along.source], along.step,
            tensor.axes[along.source].stride};
}

// A `transfer` of the kernel's, then its axes, then the blocks of each tensor.
inline std::vector<index_t> table_of(const transfer& call) {
    std::vector<index_t> table{call.count,
                               as_index(call.to.axes.size()),
                               as_index(call.src.blocks.size()),
                               as_index(call.dst.blocks.size()),
                               fixed_offset(call.src, call.from),
                               fixed_offset(call.dst, call.to)};
    const auto add_walk = [&](const geometry& tensor, const window& view, std::size_t position) {
        const walk_record along = walk_of(tensor, view, position);
        table.insert(table.end(), {along.axis, along.origin, along.step, along.stride});
    };
    for (std::size_t position = 0; position < call.to.axes.size(); ++position) {
        table.push_back(call.to.axes[position].extent);
        add_walk(call.src, call.from, position);
        add_walk(call.dst, call.to, position);
    }
    for (const geometry* tensor : {&call.src, &call.dst})
        for (const block& inner : tensor->blocks)
            for (const index_t field : {as_index(inner.axis), inner.size, inner.stride})
                table.push_back(field);
    return table;
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl::reference
