/// Copying a tensor between any two layouts.
#pragma once

#include <opslib/ops/copy_op.hpp>
#include <opslib/run.hpp>

namespace opslib::inline OPSLIB_ISA {

/// Copies `src` to `dst`, which has the same shape.
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Dst>
status copy(const Backend& backend, const Src& src, const Dst& dst) {
    using from = typename Src::layout_type;
    using to = typename Dst::layout_type;
    if constexpr (detail::is_fixed<from> && detail::is_fixed<to>)
        static_assert(std::same_as<from, to>, "Give the destination the source's fixed extents.");
    return opslib::run(backend, copy_op{}, src, dst);
}

}  // namespace opslib::inline OPSLIB_ISA
