// Neighbouring work-items write neighbouring packs, and read from wherever those come. It moves as
// "rows", and converts as "convert_rows".
#pragma once

#include <opslib/opencl/kernels/slots.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl::rows {

inline constexpr std::string_view source = R"CL(
#define SOURCE_OF(s) SRC
#define DESTINATION_OF(s) DST
kernel void NAME(SLOT_ARGUMENTS, uint zeros CONVERTING_ARGUMENTS) {
    FIND_SLOTS(last_loop + 1);
#if !CONVERSIONS
    if (zeros) {
        EACH_SLOT if (IS_BUSY(s)) SLOT_IN_DESTINATION(s) = 0;
        return;
    }
#endif
    LOAD_SLOTS;
    CONVERT_SLOTS;
    EACH_SLOT if (IS_BUSY(s)) STORE_SLOT(s);
}
)CL";

inline constexpr index_t most_slots = 8;

// Elements that are loaded singly make the narrowest packs, so that a warp reads few sectors at
// once.
constexpr variant packs_of(const piece& work, variant form = {}) {
    const piece_side read = piece_side::source(work), written = piece_side::destination(work);
    const index_t widest = std::min(read.widest_pack(), written.widest_pack());
    // A move's words are already as wide as both sides allow.
    const bool loads_packs = work.converts() && read.packs_along(0, widest);
    if (written.packs_along(0, widest) && (loads_packs || read.stride(0) == 0)) {
        form.stored = widest;
        form.loaded = loads_packs ? widest : 1;
    } else if (written.packs_along(0, written.narrowest_pack())) {
        form.stored = written.narrowest_pack();
    }
    return form;
}

inline void prepare(launch& task, const device_limits& limits) {
    const piece& work = task.work;
    variant& form = task.form = packs_of(work, task.form);
    form.pairs_by_element = form.stored > 1 && work.tables[0] != 0;
    // Each element that has a load or coefficients of its own takes registers.
    const bool is_heavy = form.pairs_by_element || form.stored > 2 * form.loaded;
    describe_slots(task, is_heavy ? most_slots / 2 : most_slots, limits);
    task.set({+work.writes_zeros});
}

inline constexpr kernel entry{
    "rows", {pack_source, slot_source, source}, made_for::gpus, suits_any, prepare};
inline constexpr kernel converting_entry{"convert_rows", entry.sources, made_for::gpus, suits_any,
                                         prepare};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl::rows
