// Any pipeline on a device, as reference/pipeline.hpp defines it: one work-item per element, back
// through the steps to where it comes from, in 64 bits. Compiled once per signature. Shares no code
// with the planner or with the other kernels.
#pragma once

#include <algorithm>

#include <opslib/call/steps.hpp>
#include <opslib/opencl/kernels/reference_indices.hpp>
#include <opslib/opencl/launch.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl::reference {

// These mirror the kernel's own types. The steps follow the `chain_record`.
struct walk_record {
    index_t axis, origin, step, stride;
};

struct tensor_record {
    index_t origin, rank, block_count;
    walk_record walks[max_rank];
    struct {
        index_t axis, size, stride;
    } blocks[max_blocks];
};

struct chain_record {
    index_t count, element_size, steps, first_field;
    index_t extents[max_rank];
    tensor_record src, dst;
};

struct step_record {
    index_t kind, mode, constant, axis, block_size, in_rank, out_rank, window_rank;
    struct {
        index_t in, out, before, origin, source, step;
    } at[max_rank];
};

struct pick_record {
    index_t index_size, is_signed, members;
    tensor_record indices;
    struct {
        index_t extent, place;
        walk_record along;
    } chosen[max_rank];
    struct {
        index_t mark, entry;
    } claim_strides[max_rank];
};

static_assert(max_rank == 32 && max_blocks == 12 && no_axis == max_rank);

inline constexpr std::string_view records_source = R"CL(
typedef struct { long axis, origin, step, stride; } walk;
typedef struct { long axis, size, stride; } block;
typedef struct { long origin, rank, block_count; walk walks[32]; block blocks[12]; } tensor_record;
typedef struct {
    long count, element_size, steps, first_field, extents[32];
    tensor_record src, dst;
} chain_record;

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

static inline long offset_in(global const tensor_record* tensor, const long* index) {
    long offset = tensor->origin;
    for (long axis = 0; axis < tensor->rank; ++axis) {
        walk along = tensor->walks[axis];
        // Where earlier axes have the same source, this one goes on from their index.
        long moved = 0;
        for (long i = 0; tensor->block_count != 0 && i < axis; ++i)
            if (tensor->walks[i].axis == along.axis) moved += index[i] * tensor->walks[i].step;
        along.origin += moved;
        offset += offset_along(along, index[axis], tensor->blocks, tensor->block_count) -
                  offset_along(along, 0, tensor->blocks, tensor->block_count);
    }
    return offset;
}

// Gives the index of the destination's window at a position. False past its end.
static inline bool unravel(global const chain_record* call, long position, long* index) {
    if (position >= call->count) return false;
    for (long axis = call->dst.rank - 1; axis >= 0; --axis) {
        index[axis] = position % call->extents[axis];
        position /= call->extents[axis];
    }
    return true;
}

// A number is one store, so that a scatter cannot tear it.
static inline void copy_element(global const uchar* from, global uchar* to, long size) {
    const size_t bits = (size_t)from | (size_t)to | size;
    if (size == 8 && bits % 8 == 0) *(global ulong*)to = *(global const ulong*)from;
    else if (size == 2 && bits % 2 == 0) *(global ushort*)to = *(global const ushort*)from;
    else if (bits % 4 == 0)
        for (long i = 0; i < size / 4; ++i) ((global uint*)to)[i] = ((global const uint*)from)[i];
    else
        for (long i = 0; i < size; ++i) to[i] = from[i];
}
)CL";

inline constexpr std::string_view steps_source = R"CL(
enum { RESHAPE, PAD, CONVERSION, REPEAT };
enum { CONSTANT, EDGE, REFLECT, WRAP, SYMMETRIC };
#define NO_AXIS 32
typedef struct {
    long kind, mode, constant_position, axis, block_size, in_rank, out_rank, window_rank;
    struct { long in, out, before, origin, source, step; } at[32];
} step_record;

// Takes an index of the window after a step to one of the step's result.
static inline void leave_window(global const step_record* last, long* index) {
    long in_window[32];
    for (long axis = 0; axis < last->window_rank; ++axis) in_window[axis] = index[axis];
    for (long axis = 0; axis < last->out_rank; ++axis) index[axis] = last->at[axis].origin;
    for (long axis = 0; axis < last->window_rank; ++axis)
        if (last->at[axis].source != NO_AXIS)
            index[last->at[axis].source] += in_window[axis] * last->at[axis].step;
}

static inline void undo_reshape(global const step_record* last, long* index) {
    long position = 0;
    for (long axis = 0; axis < last->out_rank; ++axis)
        position = position * last->at[axis].out + index[axis];
    for (long axis = last->in_rank - 1; axis >= 0; --axis) {
        index[axis] = position % last->at[axis].in;
        position /= last->at[axis].in;
    }
}

static inline void undo_repeat(global const step_record* last, long* index) {
    for (long axis = 0; axis < last->in_rank; ++axis)
        index[axis] /= last->at[axis].out / last->at[axis].in;
}

// False if the constant is there.
static inline bool undo_pad(global const step_record* last, long* index) {
    for (long axis = 0; axis < last->in_rank; ++axis) {
        const long extent = last->at[axis].in;
        long i = index[axis] - last->at[axis].before;
        if (i < 0 || i >= extent) {
            if (last->mode == CONSTANT) return false;
            if (last->mode == EDGE || extent == 1) {
                i = i < 0 ? 0 : extent - 1;
            } else if (last->mode == WRAP) {
                i = (i % extent + extent) % extent;
            } else if (last->mode == SYMMETRIC) {
                i = (i < 0 ? -1 - i : i) % (2 * extent);
                if (i >= extent) i = 2 * extent - 1 - i;
            } else {
                i = (i < 0 ? -i : i) % (2 * extent - 2);
                if (i >= extent) i = 2 * extent - 2 - i;
            }
        }
        index[axis] = i;
    }
    return true;
}

#if !CONVERSIONS
#define SCALE_ARGUMENTS
#define BLOCKED -1
#define PACKING -1
#endif

// Those of the scales and the zero points lie just before the `chain_record`.
#define SCALE_RECORDS ((global const tensor_record*)call - 2)

// Takes an index of the result back to the source, or only to a pad whose constant is there, and
// gives the position of that or -1. The conversions from `skipped` on apply, each with the pair at
// its own index. The last of those is that of any zero point.
static inline long walk_back(global const chain_record* call, long nibble, long* index,
                             long* pair_index, uint* skipped) {
    for (long i = call->steps - 1; i >= 0; --i) {
        global const step_record* const last = (global const step_record*)(call + 1) + i;
        leave_window(last, index);
        if (last->kind == RESHAPE) undo_reshape(last, index);
        if (last->kind == REPEAT) undo_repeat(last, index);
        if (last->kind == PAD && !undo_pad(last, index)) return last->constant_position;
        if (last->kind != CONVERSION) continue;
        const int k = --*skipped;
        if (k == PACKING) index[last->axis] = nibble;
        const long along = pair_index[k] = last->axis == NO_AXIS ? 0 : index[last->axis];
        if (BLOCKED < 0 || k != BLOCKED) continue;
        index[last->axis] /= last->block_size;
        pair_index[k] = offset_in(SCALE_RECORDS, index);
        pair_index[CONVERSIONS] = offset_in(SCALE_RECORDS + 1, index);
        index[last->axis] = along;
    }
    return -1;
}

kernel void NAME(TENSORS, long first, global const uchar* constants, long position
                 INDEX_ARGUMENTS SCALE_ARGUMENTS) {
    global const chain_record* const call = (global const chain_record*)(constants + position);
    const long item = first + (long)get_global_id(0);
    long index[32];
    if (!unravel(call, item, index)) return;
    long to = offset_in(&call->dst, index);
#if SCATTERS
    const long slice = follow_tuple(PICK, index_buffer + index_byte, &call->dst, index, &to);
    if (slice < 0 || (has_claims && !holds_claim(call, index, slice, claims, claiming))) return;
#endif

    // The second time through has both nibbles to go on with.
    const long last_nibble = PACKING < 0 ? 0 : 1;
    uchar low_nibble = 0;
    for (long nibble = 0; nibble <= last_nibble; ++nibble) {
        if (nibble != 0) unravel(call, item, index);
        long pair_index[CONVERSIONS + 1];
        uint skipped = CONVERSIONS;
        const long constant_position = walk_back(call, nibble, index, pair_index, &skipped);
        const long size = call->element_size;
        long from = constant_position < 0 ? offset_in(&call->src, index) : 0;
        bool is_zero = false;
#if PICKS && !SCATTERS
        if (constant_position < 0)
            is_zero = follow_tuple(PICK, index_buffer + index_byte, &call->src, index, &from) < 0;
#endif
        global const uchar* const origin =
            constant_position < 0 ? src_buffer + (src_byte + from * size)
                                  : constants + constant_position;

#if CONVERSIONS == 0
        global uchar* const target = dst_buffer + (dst_byte + to * size);
        if (!is_zero) copy_element(origin, target, size);
        else for (long i = 0; i < size; ++i) target[i] = 0;
#else
        const long first_field = call->first_field;
        GET_TABLES;
        OUT held = ZERO_ELEMENT;
        if (ACCUMULATES) held = DST[to];
        IN x_0 = ZERO_ELEMENT;
        if (skipped == 0 && !is_zero) x_0 = *(global const IN*)origin;
#define TAKE_OR_CONVERT(k, next)                                                                \
    element_##next x_##next = ZERO_ELEMENT;                                                     \
    if (skipped == next) x_##next = *(global const element_##next*)origin;                      \
    if (skipped < next) {                                                                       \
        const pair_##k pair = READ_##k(all_tables, k, pair_index[k], pair_index[CONVERSIONS]);  \
        x_##next = convert_##k(x_##k, &pair, held);                                             \
        if (k == PACKING) low_nibble = *(uchar*)&x_##next |= low_nibble;                        \
    }
        EACH_CONVERSION(TAKE_OR_CONVERT)
        if (nibble == last_nibble) DST[to] = JOIN(x_, CONVERSIONS);
#endif
    }
}
)CL";

inline constexpr kernel entry{"reference", {records_source, indices_source, steps_source}};

// The values of the kernel's two enumerations.
constexpr index_t code_of(step_kind kind) {
    switch (kind) {
        case step_kind::reshape: return 0;
        case step_kind::pad: return 1;
        case step_kind::convert: return 2;
        case step_kind::repeat: return 3;
    }
    return -1;
}
constexpr index_t code_of(pad_mode mode) {
    switch (mode) {
        case pad_mode::constant: return 0;
        case pad_mode::edge: return 1;
        case pad_mode::reflect: return 2;
        case pad_mode::wrap: return 3;
        case pad_mode::symmetric: return 4;
    }
    return -1;
}

inline walk_record walk_of(const geometry& tensor, const window& view, std::size_t position) {
    const window_axis& along = view.axes[position];
    if (along.source == no_axis) return {no_axis, 0, 0, 0};
    return {as_index(along.source), view.origin[along.source], along.step,
            tensor.axes[along.source].stride};
}

inline tensor_record record_of(const geometry& tensor, const window& view) {
    tensor_record made{};
    for (std::size_t axis = 0; axis < view.axes.size(); ++axis)
        made.walks[made.rank++] = walk_of(tensor, view, axis);
    made.origin = tensor.offset(view.origin);
    for (const block& inner : tensor.blocks)
        made.blocks[made.block_count++] = {as_index(inner.axis), inner.size, inner.stride};
    return made;
}

// Its offsets count from the lowest element.
inline tensor_record record_of(const scale_tensor& scales) {
    window all;
    all.cover(scales.placed.extents());
    tensor_record made = scales.placed.count == 0 ? tensor_record{} : record_of(scales.placed, all);
    made.origin -= scales.placed.lowest;
    return made;
}

// `first_field` is where the `table_field` of its first conversion lies.
inline chain_record record_of(const pipeline& call, index_t first_field) {
    chain_record made{
        call.count, call.element_size,           as_index(call.steps.size()), first_field, {},
        {},         record_of(call.dst, call.to)};
    std::ranges::copy(call.to.extents(), made.extents);
    if (call.reads_source()) made.src = record_of(call.src, call.from);
    return made;
}

// Marks count along the axes that only the indices have. The claims have the chosen slices for each
// position on the axes that the indices share with the destination.
inline pick_record record_of(const pick_map& pick, const geometry& tensor, const window& view) {
    pick_record made{pick.index_size,
                     pick.is_signed,
                     as_index(pick.axes),
                     record_of(pick.indices, pick.view),
                     {},
                     {}};
    index_t marks = 1, entries = 1;
    for (std::size_t i = 0; i < pick.axes; ++i) {
        const dimension& axis = tensor.axes[pick.axis + i];
        made.chosen[i] = {
            axis.extent, pick.within_tuple(i), {as_index(pick.axis + i), 0, 1, axis.stride}};
        entries *= tensor.count == 0 ? 0 : axis.extent;
    }
    for (std::size_t i = 0; pick.scatters && i < view.axes.size(); ++i) {
        const window_axis& along = view.axes[i];
        if (along.source == no_axis)
            made.claim_strides[i].mark = std::exchange(marks, marks * along.extent);
        else if (pick.view.axes[i].source != no_axis)
            made.claim_strides[i].entry = std::exchange(entries, entries * along.extent);
    }
    return made;
}

// `constants` is where the pipeline's constants lie.
inline step_record record_of(const step& given, index_t constants) {
    step_record made{code_of(given.kind),
                     code_of(given.mode),
                     constants + as_index(given.constant),
                     as_index(given.axis),
                     given.block_size,
                     as_index(given.in.size()),
                     as_index(given.out.size()),
                     as_index(given.after.axes.size()),
                     {}};
    for (std::size_t axis = 0; axis < given.in.size(); ++axis) {
        made.at[axis].in = given.in[axis];
        if (given.kind == step_kind::pad) made.at[axis].before = given.before[axis];
    }
    for (std::size_t axis = 0; axis < given.out.size(); ++axis) {
        made.at[axis].out = given.out[axis];
        made.at[axis].origin = given.after.origin[axis];
    }
    for (std::size_t axis = 0; axis < given.after.axes.size(); ++axis) {
        made.at[axis].source = as_index(given.after.axes[axis].source);
        made.at[axis].step = given.after.axes[axis].step;
    }
    return made;
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl::reference
