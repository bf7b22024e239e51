/// Taking slices of a tensor by indices that are data.
#pragma once

#include <opslib/host/gatherer.hpp>
#include <opslib/ops/gather_op.hpp>
#include <opslib/print/op_parameters.hpp>
#include <opslib/run.hpp>

namespace opslib {
inline namespace OPSLIB_ISA {

/// ONNX Gather: `dst(a..., j..., b...) = src(a..., indices(j...), b...)`, with `axis` axes in `a`.
/// The indices are integers of 32 or 64 bits, and negative ones count from the end. In host memory,
/// one that is out of range is refused before anything is written.
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst>
status gather(const Backend& backend, const Src& src, const Indices& indices, const Dst& dst,
              index_t axis) {
    return detail::run_gather(backend, src, indices, dst, axis);
}

/// Every decision for one call of `gather`, and neither a tensor's address nor an index's value.
template <class Backend, class T, class Index>
class gather_plan {
    template <class Element>
    using pointer = typename detail::gatherer_for<Backend>::template pointer<Element>;

public:
    /// Safe from many threads.
    status run(const pointer<const T>& src, const pointer<const Index>& indices,
               const pointer<T>& dst) const {
        return gatherer_.run(src, indices, dst);
    }

    /// The kernel that moves most of the bytes.
    std::string_view kernel_name() const { return gatherer_.kernel_name(); }

private:
    friend detail::plan_access;
    friend detail::printer<gather_plan>;

    explicit gather_plan(const detail::gatherer_for<Backend>& made) : gatherer_(made) {}

    detail::gatherer_for<Backend> gatherer_;
};

/// Plans a call of `gather`. The pointers may be null. The option `kernel` may be "reference".
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Indices,
          detail::tensor_view Dst>
result<gather_plan<Backend, typename Src::value_type, typename Indices::value_type>>
make_gather_plan(const Backend& backend, const Src& src, const Indices& indices, const Dst& dst,
                 index_t axis, const plan_options& options = {}) {
    const auto made = detail::plan_gather(backend, src, indices, dst, axis, options);
    if (!made) return made.error();
    return detail::plan_access::adopt<
        gather_plan<Backend, typename Src::value_type, typename Indices::value_type>>(*made);
}

}  // namespace OPSLIB_ISA

namespace detail::inline OPSLIB_ISA {

template <class Backend, class T, class Index>
struct printer<gather_plan<Backend, T, Index>> {
    static std::string text(const gather_plan<Backend, T, Index>& made) {
        return made.gatherer_.text();
    }
};

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
