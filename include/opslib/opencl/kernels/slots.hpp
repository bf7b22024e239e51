// For GPUs: neighbouring work-items take neighbouring packs, and each takes several, its slots.
#pragma once

#include <opslib/opencl/kernels/packs.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// The first loop steps by packs, and `src_step` and `table_step` by their elements. The kernel
// defines SOURCE_OF(s) and DESTINATION_OF(s), the pointers that a slot's offsets add to.
inline constexpr std::string_view slot_source = R"CL(
#define SLOTS (ITEM_ELEMENTS / STORED)
#define SLOT_ARGUMENTS COMMON_ARGUMENTS, uint last_loop, uint count, uint src_step, \
                       uint table_step, uint table_offset
#define EACH_SLOT UNROLL for (uint s = 0; s < SLOTS; ++s)
#define IS_BUSY(s) (first + s * size < count)

// Defines `at`. Idle slots reread the work-item's own first pack, so that loads need no branch.
#define FIND_SLOTS(loop_count)                                           \
    GET_NEST(loop_count);                                                \
    const uint size = get_local_size(0);                                 \
    const uint first = GROUP * size * SLOTS + (uint)get_local_id(0);     \
    if (first >= count) return;                                          \
    GET_TABLES;                                                          \
    uint rest[SLOTS];                                                    \
    offsets at[SLOTS];                                                   \
    EACH_SLOT {                                                          \
        rest[s] = IS_BUSY(s) ? first + s * size : first;                 \
        at[s] = 0;                                                       \
        at[s].z = table_offset;                                          \
    }                                                                    \
    ROLLED for (uint i = 0; i < last_loop; ++i) {                        \
        const loop level = nest[i];                                      \
        EACH_SLOT at[s] += take_digit(&rest[s], level) * STRIDES(level); \
    }                                                                    \
    EACH_SLOT at[s] += rest[s] * STRIDES(nest[last_loop])

#define SLOT_IN_DESTINATION(s) (*(global STORE*)(DESTINATION_OF(s) + at[s].y))

// Defines `in` and `out`.
#define LOAD_SLOTS                                                                         \
    LOAD in[SLOTS][STORED / LOADED];                                                       \
    stored_pack out[SLOTS] = {0};                                                          \
    EACH_SLOT {                                                                            \
        UNROLL for (uint k = 0; k < STORED / LOADED; ++k)                                  \
            in[s][k] = *(global const LOAD*)(SOURCE_OF(s) + (int)(at[s].x + k * src_step)); \
        if (ACCUMULATES) out[s].all = SLOT_IN_DESTINATION(s);                              \
    }

#define CONVERT_SLOTS                                                                        \
    EACH_SLOT {                                                                              \
        pairs found;                                                                         \
        UNROLL for (uint k = 0; k < STORED; ++k) {                                           \
            if (k == 0 || PAIRS_BY_ELEMENT) found = PAIRS_AT(at[s].z + k * table_step);      \
            const loaded_pack x = {in[s][k / LOADED]};                                       \
            out[s].element[k] = converted(x.element[k % LOADED], &found, out[s].element[k]); \
        }                                                                                    \
    }

#define STORE_SLOT(s) SLOT_IN_DESTINATION(s) = out[s].all
)CL";

// Gives a launch whose packs are chosen the loops and the settings that SLOT_ARGUMENTS names.
constexpr void describe_slots(launch& task, index_t most_slots, const device_limits& limits) {
    const piece& work = task.work;
    variant& form = task.form;
    form.item_elements = elements_per_item(work, form.stored, most_slots * form.stored, limits);
    const index_t count = task.spread(form.item_elements / form.stored, limits);
    task.set({task.loop_count - 1, count, work.loops[0].src / work.element, work.tables[0],
              work.table_offset});
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
