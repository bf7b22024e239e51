/// Joining tensors along an axis.
#pragma once

#include <opslib/host/program.hpp>
#include <opslib/ops/concat_op.hpp>
#include <opslib/run.hpp>

namespace opslib::inline OPSLIB_ISA {

/// Joins a range of views of one type, or a list in braces, along an axis. `each` is applied to
/// every source on the way, and `axis` is one of its result.
template <detail::backend Backend, detail::view_range Sources, detail::tensor_view Dst,
          class Op = copy_op>
status concat(const Backend& backend, const Sources& sources, const Dst& dst, index_t axis,
              const Op& each = {}) {
    return detail::run_concat(backend, sources, dst, axis, each);
}
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Dst,
          class Op = copy_op>
status concat(const Backend& backend, std::initializer_list<Src> sources, const Dst& dst,
              index_t axis, const Op& each = {}) {
    return detail::run_concat(backend, sources, dst, axis, each);
}

/// Every decision for one call of `concat`, and no tensor's address.
template <class Backend, class In, class Out = In>
class concat_plan {
    using source = detail::pointer_for<Backend, const In>;

public:
    /// Takes a random-access range, or braces, with a pointer for each source. Safe from many
    /// threads.
    template <detail::pointer_range<source> Sources = std::initializer_list<source>>
    status run(const Sources& sources, const detail::pointer_for<Backend, Out>& dst) const {
        return detail::run_program(program_, std::ranges::size(sources),
                                   detail::each_of<source>(sources), 1, detail::only(dst));
    }

    /// The kernel that moves most of the bytes.
    std::string_view kernel_name() const { return program_.kernel_name(); }

private:
    friend detail::plan_access;
    friend detail::internals;

    const detail::program_for<Backend>& inner() const { return program_; }

    explicit concat_plan(const detail::program_for<Backend>& made) : program_(made) {}

    detail::program_for<Backend> program_;
};

/// Plans a call of `concat` on a range of views, or a list in braces. Their pointers may be null.
template <detail::backend Backend, detail::view_range Sources, detail::tensor_view Dst,
          class Op = copy_op>
result<concat_plan<Backend, typename detail::first_view_t<Sources>::value_type,
                   typename Dst::value_type>>
make_concat_plan(const Backend& backend, const Sources& sources, const Dst& dst, index_t axis,
                 const Op& each = {}, const plan_options& options = {}) {
    return detail::adopt<concat_plan<Backend, typename detail::first_view_t<Sources>::value_type,
                                     typename Dst::value_type>>(
        detail::plan_concat(backend, sources, dst, axis, each, options));
}
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Dst,
          class Op = copy_op>
auto make_concat_plan(const Backend& backend, std::initializer_list<Src> sources, const Dst& dst,
                      index_t axis, const Op& each = {}, const plan_options& options = {}) {
    return opslib::make_concat_plan(backend, std::span(sources), dst, axis, each, options);
}

}  // namespace opslib::inline OPSLIB_ISA
