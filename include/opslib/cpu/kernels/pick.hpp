// The kernels of a gather or a scatter. A slice is an element or a row, which they move or convert
// themselves, or else a nest for another kernel.
#pragma once

#include <opslib/cpu/picks/conversion_planner.hpp>
#include <opslib/cpu/picks/move_planner.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

enum class slice_kind { element, row, nest, converted };

OPSLIB_PLANNING inline slice_kind kind_of_slice(const task& given) {
    if (given.picks_convert) return slice_kind::converted;
    const pick_loops loops(given);
    const table_nest& slice = loops.slice;
    if (slice.element > longest_row) return slice_kind::nest;
    if (slice.count() >= least_for_job) return slice_kind::nest;
    return slice.element >= cache_line ? slice_kind::row : slice_kind::element;
}

template <slice_kind Kind, class Planner, auto Plan>
struct pick_kernel {
    static constexpr cost planning = 0;

    static cost rate(const job& task) {
        return kind_of_slice(*task.notes<request>().given) == Kind ? 0 : cannot;
    }
    static void prepare(job& task) {
        Planner planner(task);
        (planner.*Plan)();
        planner.count_units();
    }
};

template <class V>
struct pick_elements_kernel
    : pick_kernel<slice_kind::element, pick_move_planner<V>, &pick_move_planner<V>::plan_elements> {
    static constexpr std::string_view name = "pick_elements";
};

template <class V>
struct pick_rows_kernel
    : pick_kernel<slice_kind::row, pick_move_planner<V>, &pick_move_planner<V>::plan_rows> {
    static constexpr std::string_view name = "pick_rows";
};

// Its job goes by the name of the moving kernel, which does the work.
template <class V>
struct pick_nests_kernel
    : pick_kernel<slice_kind::nest, pick_move_planner<V>, &pick_move_planner<V>::plan_nests> {
    static constexpr std::string_view name = "pick_nests";
};

template <class V>
struct pick_convert_kernel : pick_kernel<slice_kind::converted, pick_conversion_planner<V>,
                                         &pick_conversion_planner<V>::plan_conversion> {
    static constexpr std::string_view name = "pick_convert";
};

}  // namespace opslib::detail::inline OPSLIB_ISA
