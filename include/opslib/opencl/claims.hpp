// What keeps a scatter from mixing the slices of equal indices. The claims are a buffer with one
// entry for each slice of the destination. In a first launch, each index writes its own mark to its
// slice's entry. In those after it, an index writes only if it finds that mark. Entries that no
// index names decide nothing, so the buffer is never cleared. Needs no OpenCL header.
#pragma once

#include <opslib/call/pipeline.hpp>
#include <opslib/numeric/element_types.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

inline constexpr index_t claim_bytes = 4;

// The axes of a scatter's updates, by what they run along.
struct update_counts {
    index_t rivals = 1;  // only the indices
    index_t shared = 1;  // the indices and the destination
    index_t slice = 1;   // only the destination

    explicit update_counts(const pipeline& scatter) {
        for (std::size_t i = 0; i < scatter.to.axes.size(); ++i) {
            const window_axis& along = scatter.to.axes[i];
            if (along.source == no_axis)
                rivals *= along.extent;
            else
                (scatter.pick.view.axes[i].source == no_axis ? slice : shared) *= along.extent;
        }
    }
};

// The entries that a pipeline needs. None if each slice is one store, as a real number is.
inline index_t claim_count(const pipeline& whole) {
    if (!whole.scatters() || whole.dst.count == 0) return 0;
    const update_counts counts(whole);
    const bool has_parts =
        whole.output_size > 1 && (whole.output_type == opaque || is_complex(whole.output_type));
    if (counts.rivals == 1 || (counts.slice == 1 && !has_parts)) return 0;
    index_t entries = counts.shared;
    for (std::size_t i = 0; i < whole.pick.axes; ++i)
        entries *= whole.dst.axes[whole.pick.axis + i].extent;
    return entries;
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
