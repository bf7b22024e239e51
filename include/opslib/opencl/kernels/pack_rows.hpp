// Packing, on any device. It is "convert_rows" with two elements for each byte that it writes.
#pragma once

#include <opslib/opencl/kernels/slots.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl::pack_rows {

// The loop after the last leads to a byte's second element. Its `edge` has the high bits of `src`.
inline constexpr std::string_view source = R"CL(
#define DESTINATION_OF(s) DST
kernel void NAME(SLOT_ARGUMENTS, uint keeps_low_nibbles CONVERTING_ARGUMENTS) {
    FIND_SLOTS(last_loop + 2);
    const loop nibble = nest[last_loop + 1];
    global const IN* const seconds = SRC + (long)((ulong)nibble.edge << 32 | nibble.src);
    stored_pack out[SLOTS];
    EACH_SLOT {
        UNROLL for (uint k = 0; k < STORED; ++k) {
            const int from = at[s].x + k * src_step;
            const pairs low = PAIRS_AT(at[s].z + k * table_step);
            const pairs high = PAIRS_AT(at[s].z + k * table_step + nibble.table);
            out[s].element[k] = converted(SRC[from], &low, 0) | converted(seconds[from], &high, 0);
        }
    }
    EACH_SLOT if (IS_BUSY(s)) {
        if (keeps_low_nibbles) out[s].all |= SLOT_IN_DESTINATION(s);
        STORE_SLOT(s);
    }
}
)CL";

inline void prepare(launch& task, const device_limits& limits) {
    const piece& work = task.work;
    if (piece_side::destination(work).packs_along(0, longest_pack)) task.form.stored = longest_pack;
    describe_slots(task, 2, limits);
    task.set({+work.keeps_low_nibbles});
    task.add_loop({2, work.nibble_src, 0}, work.nibble_table, work.nibble_src >> 32);
}

inline constexpr kernel entry{
    "pack_rows", {pack_source, slot_source, source}, made_for::gpus, suits_any, prepare};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl::pack_rows
