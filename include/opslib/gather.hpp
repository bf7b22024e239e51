/// Taking parts of a tensor by indices that are data.
///
/// The indices are integers of 32 or 64 bits, and negative ones count from the end. In host memory,
/// one that is out of range is refused before anything is written. On a device it reads as zero.
#pragma once

#include <opslib/host/picks.hpp>
#include <opslib/numeric/number.hpp>  // programs may count on `dtype` and `half`
#include <opslib/ops/gather_ops.hpp>
#include <opslib/run.hpp>

namespace opslib::inline OPSLIB_ISA {

/// ONNX Gather: `dst(a..., j..., b...) = src(a..., indices(j...), b...)`, with `axis` axes in `a`.
/// The op, such as a cast, applies to what was gathered.
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst, class Op = copy_op>
status gather(const Backend& backend, const Src& src, const Indices& indices, const Dst& dst,
              index_t axis, const Op& operation = {}) {
    return detail::run_picking(backend, {detail::index_form::slices, false, axis}, src, indices,
                               dst, operation);
}

/// ONNX GatherElements and `torch.gather`: `dst(a..., j, b...) = src(a..., indices(a..., j, b...),
/// b...)`, with `axis` axes in `a`. On the other axes the indices may be shorter than the source.
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst>
status gather_elements(const Backend& backend, const Src& src, const Indices& indices,
                       const Dst& dst, index_t axis) {
    return detail::run_picking(backend, {detail::index_form::elements, false, axis}, src, indices,
                               dst);
}

/// ONNX GatherND: `dst(a..., j..., b...) = src(a..., indices(a..., j..., :)..., b...)`, with
/// `batch_axes` axes in `a`.
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst>
status gather_nd(const Backend& backend, const Src& src, const Indices& indices, const Dst& dst,
                 index_t batch_axes = 0) {
    return detail::run_picking(backend, {detail::index_form::tuples, false, batch_axes}, src,
                               indices, dst);
}

/// Every decision for one call of any of the three, and neither a tensor's address nor an index's
/// value. It has `run(src, indices, dst)`, with pointers, and on OpenCL also `enqueue`.
template <class Backend, class In, class Index, class Out = In>
class gather_plan : public detail::bases::pick_plan<Backend, In, Index, Out> {
    friend detail::plan_access;

    explicit gather_plan(const detail::shared_schedule<Backend>& made)
        : gather_plan::pick_plan(made) {}
};

/// These plan the calls above. The pointers may be null. The option `kernel` may be "reference".
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst>
result<detail::pick_plan_for<gather_plan, Backend, Src, Indices, Dst>> make_gather_plan(
    const Backend& backend, const Src& src, const Indices& indices, const Dst& dst, index_t axis,
    const plan_options& options = {}) {
    return detail::plan_picking<gather_plan>(backend, {detail::index_form::slices, false, axis},
                                             src, indices, dst, options);
}
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst, op Op>
result<detail::pick_plan_for<gather_plan, Backend, Src, Indices, Dst>> make_gather_plan(
    const Backend& backend, const Src& src, const Indices& indices, const Dst& dst, index_t axis,
    const Op& operation, const plan_options& options = {}) {
    return detail::plan_picking<gather_plan>(backend, {detail::index_form::slices, false, axis},
                                             src, indices, dst, options, operation);
}
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst>
result<detail::pick_plan_for<gather_plan, Backend, Src, Indices, Dst>> make_gather_elements_plan(
    const Backend& backend, const Src& src, const Indices& indices, const Dst& dst, index_t axis,
    const plan_options& options = {}) {
    return detail::plan_picking<gather_plan>(backend, {detail::index_form::elements, false, axis},
                                             src, indices, dst, options);
}
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst>
result<detail::pick_plan_for<gather_plan, Backend, Src, Indices, Dst>> make_gather_nd_plan(
    const Backend& backend, const Src& src, const Indices& indices, const Dst& dst,
    index_t batch_axes = 0, const plan_options& options = {}) {
    return detail::plan_picking<gather_plan>(
        backend, {detail::index_form::tuples, false, batch_axes}, src, indices, dst, options);
}

}  // namespace opslib::inline OPSLIB_ISA
