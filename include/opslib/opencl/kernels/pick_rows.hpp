// Gathers and scatters on GPUs: as "rows" and "convert_rows", with one side shifted by indices.
#pragma once

#include <opslib/opencl/kernels/picking.hpp>
#include <opslib/opencl/kernels/slots.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl::pick_rows {

// An index that is out of range reads the first slice, so that loads need no branch.
inline constexpr std::string_view source = R"CL(
#define SOURCE_OF(s) SHIFTED_SRC(s)
#define DESTINATION_OF(s) SHIFTED_DST(s)
kernel void NAME(SLOT_ARGUMENTS PICKING_ARGUMENTS CONVERTING_ARGUMENTS) {
    FIND_SLOTS(last_loop + 1 + members);
    CHOOSE(nest + last_loop + 1, members, at);
    LOAD_SLOTS;
    if (!SCATTERS) {
        const loaded_pack zeros = {0};
        EACH_SLOT if (!valid[s]) in[s][0] = zeros.all;
    }
    CONVERT_SLOTS;
    EACH_SLOT if (IS_BUSY(s) && (valid[s] || !SCATTERS)) STORE_SLOT(s);
}
)CL";

inline constexpr index_t slots = 4;

// Only a row that converts has packs, and then on both sides: a move's words are already wide.
inline void prepare(launch& task, const device_limits& limits) {
    const piece& work = task.work;
    const piece_side read = piece_side::source(work), written = piece_side::destination(work);
    const index_t widest = std::min(read.widest_pack(), written.widest_pack());
    if (work.converts() && work.index_strides[0] == 0 && read.packs_along(0, widest) &&
        written.packs_along(0, widest))
        task.form.loaded = task.form.stored = widest;
    task.form.pairs_by_element = task.form.stored > 1 && work.tables[0] != 0;
    describe_slots(task, slots, limits);
    add_chosen_axes(task);
}

inline constexpr kernel gathering_entry{"gather_rows",
                                        {pack_source, slot_source, picking_source, source},
                                        made_for::gpus,
                                        suits_any,
                                        prepare};
inline constexpr kernel scattering_entry{"scatter_rows", gathering_entry.sources,
                                         gathering_entry.devices, suits_any, prepare};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl::pick_rows
