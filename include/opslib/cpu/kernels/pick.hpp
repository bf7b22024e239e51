// The kernels of a gather or a scatter. A slice is an element or a row, which they move or convert
// themselves, or else a nest for another kernel.
#pragma once

#include <opslib/cpu/picks/planner.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class V, slice_kind Kind>
struct pick_kernel {
    static constexpr cost planning = 0;

    static cost rate(const job& task) {
        return kind_of_slice(*task.notes<request>().given) == Kind ? 0 : cannot;
    }
    static void prepare(job& task) { pick_planner<V>(task).plan(Kind); }
};

template <class V>
struct pick_elements_kernel : pick_kernel<V, slice_kind::element> {
    static constexpr std::string_view name = "pick_elements";
};

template <class V>
struct pick_rows_kernel : pick_kernel<V, slice_kind::row> {
    static constexpr std::string_view name = "pick_rows";
};

// Its job goes by the name of the moving kernel, which does the work.
template <class V>
struct pick_nests_kernel : pick_kernel<V, slice_kind::nest> {
    static constexpr std::string_view name = "pick_nests";
};

template <class V>
struct pick_convert_kernel : pick_kernel<V, slice_kind::converted> {
    static constexpr std::string_view name = "pick_convert";
};

}  // namespace opslib::detail::inline OPSLIB_ISA
