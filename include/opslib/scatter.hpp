/// Writing parts of a tensor by indices that are data. The rest of it stays.
///
/// The indices are integers of 32 or 64 bits, and negative ones count from the end. In host memory,
/// one that is out of range is refused before anything is written, and among equal ones the last in
/// row-major order wins. On a device the first kind writes nothing, and any of the second may win.
#pragma once

#include <opslib/host/picks.hpp>
#include <opslib/ops/scatter_ops.hpp>
#include <opslib/run.hpp>

namespace opslib::inline OPSLIB_ISA {

/// The inverse of `gather`: `dst(a..., indices(j...), b...) = updates(a..., j..., b...)`, with
/// `axis` axes in `a`. The op, such as a cast, applies to the updates first.
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst, class Op = copy_op>
status scatter(const Backend& backend, const Src& updates, const Indices& indices, const Dst& dst,
               index_t axis, const Op& operation = {}) {
    return detail::run_picking(backend, {detail::index_form::slices, true, axis}, updates, indices,
                               dst, operation);
}

/// ONNX ScatterElements without a reduction: `dst(a..., indices(a..., j, b...), b...) =
/// updates(a..., j, b...)`, with `axis` axes in `a`.
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst>
status scatter_elements(const Backend& backend, const Src& updates, const Indices& indices,
                        const Dst& dst, index_t axis) {
    return detail::run_picking(backend, {detail::index_form::elements, true, axis}, updates,
                               indices, dst);
}

/// ONNX ScatterND without a reduction: `dst(indices(j..., :)..., b...) = updates(j..., b...)`.
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst>
status scatter_nd(const Backend& backend, const Src& updates, const Indices& indices,
                  const Dst& dst) {
    return detail::run_picking(backend, {detail::index_form::tuples, true, 0}, updates, indices,
                               dst);
}

/// Every decision for one call of any of the three, and neither a tensor's address nor an index's
/// value. It has `run(updates, indices, dst)`, with pointers, and on OpenCL also `enqueue`.
template <class Backend, class In, class Index, class Out = In>
class scatter_plan : public detail::bases::pick_plan<Backend, In, Index, Out> {
    friend detail::plan_access;

    explicit scatter_plan(const detail::shared_schedule<Backend>& made)
        : scatter_plan::pick_plan(made) {}
};

/// These plan the calls above. The pointers may be null. The option `kernel` may be "reference".
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst>
result<detail::pick_plan_for<scatter_plan, Backend, Src, Indices, Dst>> make_scatter_plan(
    const Backend& backend, const Src& updates, const Indices& indices, const Dst& dst,
    index_t axis, const plan_options& options = {}) {
    return detail::plan_picking<scatter_plan>(backend, {detail::index_form::slices, true, axis},
                                              updates, indices, dst, options);
}
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst, op Op>
result<detail::pick_plan_for<scatter_plan, Backend, Src, Indices, Dst>> make_scatter_plan(
    const Backend& backend, const Src& updates, const Indices& indices, const Dst& dst,
    index_t axis, const Op& operation, const plan_options& options = {}) {
    return detail::plan_picking<scatter_plan>(backend, {detail::index_form::slices, true, axis},
                                              updates, indices, dst, options, operation);
}
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst>
result<detail::pick_plan_for<scatter_plan, Backend, Src, Indices, Dst>> make_scatter_elements_plan(
    const Backend& backend, const Src& updates, const Indices& indices, const Dst& dst,
    index_t axis, const plan_options& options = {}) {
    return detail::plan_picking<scatter_plan>(backend, {detail::index_form::elements, true, axis},
                                              updates, indices, dst, options);
}
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst>
result<detail::pick_plan_for<scatter_plan, Backend, Src, Indices, Dst>> make_scatter_nd_plan(
    const Backend& backend, const Src& updates, const Indices& indices, const Dst& dst,
    const plan_options& options = {}) {
    return detail::plan_picking<scatter_plan>(backend, {detail::index_form::tuples, true, 0},
                                              updates, indices, dst, options);
}

}  // namespace opslib::inline OPSLIB_ISA
