// From a logical index to an offset, in 64 bits, for the reference kernels. Shares no code with the
// planner or with the other kernels.
#pragma once

#include <string_view>

#include <opslib/core/transfer.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl::reference {

inline constexpr std::string_view types = R"CL(
typedef struct { long axis, origin, step, stride; } walk;
typedef struct { long axis, size, stride; } block;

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

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl::reference
