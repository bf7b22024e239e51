// The OpenCL C that all kernels share.
//
// Each variant of a kernel is a program, with the macros that `program_source` defines. Shapes
// arrive as arguments, never as text.
#pragma once

#include <string_view>

#include <opslib/core/config.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

inline constexpr std::string_view program_prelude = R"CL(
typedef struct { uint extent, magic, src, dst, table, edge; } loop;
typedef struct { loop at[MAX_LOOPS]; } loop_list;

#if defined(__x86_64__) || defined(__aarch64__)
#define ON_KNOWN_CPU 1
#else
#define ON_KNOWN_CPU 0
#endif

// Conversions may work in place.
#if CONVERSIONS
#define APART
#else
#define APART restrict
#define IN WORD
#define OUT WORD
#endif
#define TENSORS global const uchar* APART src_buffer, long src_byte, \
                global uchar* APART dst_buffer, long dst_byte
#define COMMON_ARGUMENTS TENSORS, uint first_group, const loop_list given
#define SRC ((global const IN*)(src_buffer + src_byte))
#define DST ((global OUT*)(dst_buffer + dst_byte))
#define GROUP (first_group + (uint)get_group_id(0))
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

// Defines `nest`, the first `count` loops. Some compilers, LLVM's for AMD GPUs among them, copy an
// argument that is indexed at run time to each work-item's slow private memory. Unless the compiler
// is known not to, or local memory is no faster, one work-item puts it there, by constant indices.
#if !HAS_LOCAL_MEMORY || defined(__NV_CL_C_VERSION) || defined(__NVPTX__)
typedef const loop* loops;
#define GET_NEST(count) const loops nest = given.at
#else
typedef local const loop* loops;
#define GET_NEST(count)                                                             \
    local loop nest[MAX_LOOPS];                                                     \
    if (get_local_id(0) == 0) {                                                     \
        UNROLL for (uint i = 0; i < MAX_LOOPS; i += 2) {                            \
            if (i < (count)) nest[i] = given.at[i], nest[i + 1] = given.at[i + 1];  \
        }                                                                           \
    }                                                                               \
    barrier(CLK_LOCAL_MEM_FENCE)
#endif

// Gives *index % extent, and leaves the quotient in *index.
static inline uint take_digit(uint* index, loop level) {
    const uint whole = *index;
    *index = (whole + (uint)((ulong)whole * level.magic >> 32)) >> (32 - clz(level.extent - 1));
    return whole - *index * level.extent;
}

// Into the source, the destination, the coefficients and any indices.
#if PICKS
typedef uint4 offsets;
#define STRIDES(level) ((uint4)((level).src, (level).dst, (level).table, (level).edge))
#else
typedef uint3 offsets;
#define STRIDES(level) ((uint3)((level).src, (level).dst, (level).table))
#endif

// Those at an index of the loops [first, end).
static inline offsets locate_all(loops nest, uint first, uint end, uint index) {
    offsets at = 0;
    for (uint i = first; i < end; ++i) {
        const loop level = nest[i];
        at += take_digit(&index, level) * STRIDES(level);
    }
    return at;
}

// The source's and the destination's.
static inline uint2 locate(loops nest, uint first, uint end, uint index) {
    return locate_all(nest, first, end, index).xy;
}
)CL";

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
