/// Reading and writing parts of tensors.
#pragma once

#include <opslib/ops/copy_op.hpp>
#include <opslib/ops/into_op.hpp>
#include <opslib/ops/slice_op.hpp>
#include <opslib/run.hpp>

namespace opslib::inline OPSLIB_ISA {

/// Copies the part of `src` that `part` selects, by NumPy's rules, to `dst`.
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Dst>
status slice(const Backend& backend, const Src& src, const Dst& dst, const slice_op& part) {
    return opslib::run(backend, part, src, dst);
}

}  // namespace opslib::inline OPSLIB_ISA
