// Loading and storing several elements at once, in the kernels for GPUs.
#pragma once

#include <opslib/opencl/kernels/loop_order.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// The two sides of a piece. Strides count elements here.
struct piece_side {
    const piece& work;
    index_t loop::*member;
    index_t size;        // of an element
    index_t first_bits;  // of the address of its lowest element

    static constexpr piece_side source(const piece& work) {
        piece_side made{work, &loop::src, work.read_size(), 0};
        index_t lowest = work.src_offset;
        for (std::size_t i = 0; i < work.loops.size(); ++i)
            lowest += std::min<index_t>(made.stride(i), 0) * (work.loops[i].extent - 1) * made.size;
        made.first_bits = work.indices.shifted(work.base).src | lowest;
        return made;
    }
    static constexpr piece_side destination(const piece& work) {
        return {work, &loop::dst, work.written_size(),
                work.indices.shifted(work.base).dst | work.dst_offset};
    }

    constexpr index_t stride(std::size_t position) const {
        return work.loops[position].*member >> std::countr_zero(as_size(work.element));
    }

    constexpr index_t widest_pack() const { return std::min(widest_word / size, longest_pack); }
    constexpr index_t narrowest_pack() const { return std::max<index_t>(bank_bytes / size, 1); }

    // Whether the loop at `position` goes up through whole, aligned packs of `count` elements.
    constexpr bool packs_along(std::size_t position, index_t count) const {
        index_t bits = work.loops[position].extent;
        for (std::size_t i = 0; i < work.loops.size(); ++i)
            if (i != position) bits |= stride(i);
        return stride(position) == 1 && alignment_of(first_bits | bits * size) >= count * size;
    }
};

// The elements that a work-item loads before it stores any, to keep enough loads in flight.
constexpr index_t elements_per_item(const piece& work, index_t least, index_t most,
                                    const device_limits& limits) {
    return std::clamp(limits.item_bytes / work.read_size(), least, most);
}

// A kernel that moves is one that converts, with nothing to do.
inline constexpr std::string_view pack_source = R"CL(
#if !CONVERSIONS
#define IN_BYTES WORD_BYTES
#define ACCUMULATES 0
#define ZERO_ELEMENT 0
#define CONVERTING_ARGUMENTS
#define GET_TABLES
#define PAIRS_AT(offset) 0
#define converted(x, given, held) (x)
typedef uint pairs;
#endif

// Compilers keep an array of structs of this size in private memory.
#if CONVERSIONS && IN_BYTES == 16
#undef LOAD
typedef double2 __attribute__((aligned(8))) LOAD;
#endif
typedef union { LOAD all; IN element[LOADED]; } loaded_pack;
typedef union { STORE all; OUT element[STORED]; } stored_pack;
#define SOURCE_PACK(at) (*(global const LOAD*)(SRC + (int)(at)))
#define DESTINATION_PACK(at) (*(global STORE*)(DST + (at)))
)CL";

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
