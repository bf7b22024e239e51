// What the tuned kernels of gathers and scatters share: from the indices to a place in the tensor
// that they choose from.
#pragma once

#include <opslib/opencl/launch.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// The chosen axes follow a launch's loops, and each takes the room of one.
inline constexpr std::string_view picking_source = R"CL(
#define PICKING_ARGUMENTS , uint members, global const uchar* restrict index_buffer, \
                          long index_byte, global uint* restrict claims, uint has_claims
#define EXTENT_OF(axis) ((ulong)(axis).magic << 32 | (axis).extent)
#define STRIDE_OF(axis) ((ulong)(axis).dst << 32 | (axis).src)
#define PLACE_OF(axis) (axis).table
#define IS_WIDE(axis) (((axis).edge & 1) != 0)
#define IS_SIGNED(axis) (((axis).edge & 2) != 0)

// A work-item of a GPU loads the indices of all its slots before it uses any.
#define AT_ONCE (FOR_GPUS ? ITEM_ELEMENTS / STORED : 1)
#define EACH_TUPLE UNROLL for (uint s = 0; s < AT_ONCE; ++s)

// For the tuples at `at`: whether each is in range, the bytes by which it shifts the chosen tensor,
// and the number of its slice there.
static inline __attribute__((always_inline)) void follow_tuples(
    loops axes, uint members, global const uchar* indices, const offsets* at, bool* valid,
    ulong* shift, ulong* slice) {
    EACH_TUPLE valid[s] = true, shift[s] = slice[s] = 0;
    ROLLED for (uint member = 0; member < members; ++member) {
        const loop axis = axes[member];
        const ulong extent = EXTENT_OF(axis), wrap = IS_SIGNED(axis) ? extent : 0;
        ulong index[AT_ONCE];
        if (IS_WIDE(axis)) {
            EACH_TUPLE {
                const ulong bits = ((global const ulong*)indices)[(int)(at[s].w + PLACE_OF(axis))];
                index[s] = bits + ((int)(bits >> 32) < 0 ? wrap : 0);
            }
        } else {
            const ulong narrow_wrap = IS_SIGNED(axis) ? extent - (1ul << 32) : 0;
            EACH_TUPLE {
                const uint bits = ((global const uint*)indices)[(int)(at[s].w + PLACE_OF(axis))];
                index[s] = bits + ((int)bits < 0 ? narrow_wrap : 0);
            }
        }
        EACH_TUPLE {
            valid[s] &= index[s] < extent;
            shift[s] += index[s] * STRIDE_OF(axis);
            slice[s] = slice[s] * extent + index[s];
        }
    }
}

#define FOLLOW_TUPLES(axes, count, at)    \
    bool valid[AT_ONCE];                  \
    ulong shift[AT_ONCE], slice[AT_ONCE]; \
    follow_tuples(axes, count, index_buffer + index_byte, at, valid, shift, slice)

// What a tuple claims a slice with: its place in the indices. See opencl/claims.hpp.
#define MARK_OF(axes, at) ((at).w + PLACE_OF((axes)[0]))

// Defines `valid` and `shift`. A tuple that is out of range, or that lost its claim, shifts by 0.
#define CHOOSE(axes, count, at)                                                              \
    FOLLOW_TUPLES(axes, count, at);                                                          \
    if (SCATTERS && has_claims)                                                              \
        EACH_TUPLE valid[s] &= claims[valid[s] ? slice[s] : 0] == MARK_OF(axes, (at)[s]);    \
    EACH_TUPLE shift[s] = valid[s] ? shift[s] : 0

#define SHIFTED_SRC(s) ((global const IN*)(src_buffer + (src_byte + (SCATTERS ? 0 : (long)shift[s]))))
#define SHIFTED_DST(s) ((global OUT*)(dst_buffer + (dst_byte + (SCATTERS ? (long)shift[s] : 0))))
)CL";

// After the kernel's loops and settings, for PICKING_ARGUMENTS.
constexpr void add_chosen_axes(launch& task) {
    const index_format& format = task.work.indices;
    const std::uint32_t type = (format.is_wide ? 1U : 0U) | (format.is_signed ? 2U : 0U);
    for (const chosen_axis& axis : format.axes)
        task.loops[as_size(task.loop_count++)] = {bits_of(axis.extent),
                                                  bits_of(axis.extent >> 32),
                                                  bits_of(axis.stride),
                                                  bits_of(axis.stride >> 32),
                                                  bits_of(task.work.index_offset + axis.place),
                                                  type};
    task.set({format.axes.size()});
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
