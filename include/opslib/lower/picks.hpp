// The tasks of a gather or a scatter: the nests of its pipeline as if every index were 0, with the
// indices as one more table.
#pragma once

#include <opslib/lower/steps.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Whether two steps of a loop may write the same element, so that the later must win.
inline bool may_overwrite(const pipeline& whole, const table_loop& level) {
    return whole.scatters() && level.table[order_table] != 0;
}

// Whether no other nest can write an element that this one writes.
inline bool has_every_rival(const pipeline& whole, const table_nest& work) {
    if (!whole.scatters()) return true;
    index_t all = 1, own = 1;
    for (const window_axis& along : whole.to.axes)
        if (along.source == no_axis) all *= along.extent;
    for (const table_loop& level : work.loops)
        if (may_overwrite(whole, level)) own *= level.extent;
    return own == all;
}

OPSLIB_PLANNING inline void emit_picks(const pipeline& whole, const table_nest& full,
                                       task_sink emit) {
    if (whole.gathers() && full.first_step != 0) return emit_nest(whole, full, emit);
    // What happens to each element is the same as without the indices.
    table_nest unpicked = full;
    for (table_loop& level : unpicked.loops) keep_coefficient_tables(whole, level.table);
    const nest work = plain_nest(full);
    emit_nest(whole, unpicked, [&](const task& plain) {
        emit({.kind = action::pick,
              .origin = whole,
              .work = work,
              .with_tables = &full,
              .constant = plain.constant,
              .picks_convert = plain.kind == action::convert});
    });
}

// A `lowering`.
OPSLIB_PLANNING inline bool lower_picks(const pipeline& whole, task_budget budget, task_sink emit) {
    nest_list nests(budget.nests);
    const auto keep = [&](const table_nest& work) {
        return has_every_rival(whole, work) && nests.keep(work);
    };
    if (budget.nests == 0 || whole.chosen_tensor().count == 0 || !can_have_nests(whole) ||
        whole.packing() || !cut_into_nests(whole, keep))
        return emit_per_element(whole, budget, false, emit);
    nests.for_each([&](const table_nest& work) { emit_picks(whole, work, emit); });
    return false;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
