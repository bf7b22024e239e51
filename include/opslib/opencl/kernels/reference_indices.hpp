// The part of the reference kernel that follows the indices of a gather or a scatter.
#pragma once

#include <string_view>

#include <opslib/core/config.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl::reference {

// The `pick_record` lies just before the `chain_record`.
inline constexpr std::string_view indices_source = R"CL(
#if PICKS
typedef struct {
    long index_size, is_signed, members;
    tensor_record indices;
    struct { long extent, place; walk along; } chosen[32];
    struct { long mark, entry; } claim_strides[32];
} pick_record;

// A scatter with claims runs twice, first with `claiming`. See opencl/claims.hpp.
#define INDEX_ARGUMENTS , global const uchar* index_buffer, long index_byte, global uint* claims, \
                        uint has_claims, uint claiming
#define PICK ((global const pick_record*)call - 1)

// Follows the tuple for an index of the window on the chosen tensor. Adds to an offset in that
// tensor, and gives the number of the slice, or -1 if a member is out of range.
static inline long follow_tuple(global const pick_record* pick, global const uchar* indices,
                                global const tensor_record* tensor, const long* index,
                                long* offset) {
    const long first = offset_in(&pick->indices, index);
    long slice = 0;
    for (long i = 0; i < pick->members; ++i) {
        global const uchar* const place =
            indices + (first + pick->chosen[i].place) * pick->index_size;
        const long extent = pick->chosen[i].extent;
        long value = pick->index_size == 8 ? *(global const long*)place
                     : pick->is_signed     ? (long)*(global const int*)place
                                           : (long)*(global const uint*)place;
        if (value < 0 && pick->is_signed) value += extent;
        if (value < 0 || value >= extent) return -1;
        *offset += offset_along(pick->chosen[i].along, value, tensor->blocks, tensor->block_count);
        slice = slice * extent + value;
    }
    return slice;
}

// Whether an element of the updates is to be written.
static inline bool holds_claim(global const chain_record* call, const long* index, long entry,
                               global uint* claims, bool claiming) {
    long mark = 0;
    for (long axis = 0; axis < call->dst.rank; ++axis) {
        mark += index[axis] * PICK->claim_strides[axis].mark;
        entry += index[axis] * PICK->claim_strides[axis].entry;
    }
    if (!claiming) return claims[entry] == (uint)mark;
    atomic_xchg(claims + entry, (uint)mark);
    return false;
}
#else
#define INDEX_ARGUMENTS
#endif
)CL";

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl::reference
