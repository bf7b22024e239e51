// From a call to its tasks.
#pragma once

#include <opslib/call/checked_call.hpp>
#include <opslib/lower/linear.hpp>
#include <opslib/lower/task.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The `lowering` of a linear pipeline.
inline bool lower_linear(const pipeline& whole, task_budget budget, task_sink emit) {
    if (budget.nests == 0) {
        const auto stays = [&](const nest& work) {
            return work.writes_zeros || stays_in_place(whole, work);
        };
        return emit_per_element(whole, budget, lower(whole, stays), emit);
    }
    return lower(whole, [&](const nest& work) {
        emit({.kind = work.writes_zeros ? action::zero : action::move,
              .origin = whole,
              .work = work,
              .in_place = stays_in_place(whole, work)});
        return true;
    });
}

// `others` lowers a pipeline that is not linear.
OPSLIB_PLANNING inline void for_each_task(const pipeline& whole, lowering* others,
                                          task_budget budget, task_sink emit) {
    bool padded = false;
    if (whole.count != 0) padded = (whole.is_linear() ? lower_linear : others)(whole, budget, emit);
    if (padded || !whole.pads()) return;
    if (!budget.zeros) return (void)emit_per_element(whole, budget, false, emit);
    lower(padding_of(whole.dst, whole.output_size), [&](const nest& zeros) {
        emit({action::zero, whole, zeros});
        return true;
    });
}

// False if memory ran out.
inline bool for_each_task(const checked_call& call, lowering* others,
                          callback<task_budget(const pipeline&)> budget_for, task_sink emit) {
    return call.for_each_pipeline(
        [&](const pipeline& next) { for_each_task(next, others, budget_for(next), emit); });
}

}  // namespace opslib::detail::inline OPSLIB_ISA
