/// Joining tensors along an axis.
#pragma once

#include <opslib/host/steps.hpp>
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
class concat_plan : public detail::plan_base<Backend> {
    using source = detail::pointer_for<Backend, const In>;

public:
    /// Takes a random-access range, or braces, with a pointer for each source. Safe from many
    /// threads.
    template <detail::pointer_range<source> Sources = std::initializer_list<source>>
    status run(const Sources& sources, const detail::pointer_for<Backend, Out>& dst) const {
        return this->inner().run(std::ranges::size(sources), 1, addresses(sources, dst));
    }

    /// On the host: as `plan::scratch_bytes`.
    template <detail::pointer_range<source> Sources = std::initializer_list<source>>
        requires detail::on_host<Backend>
    std::size_t scratch_bytes(const Sources& sources, Out* dst) const {
        return this->inner().scratch_bytes(std::ranges::size(sources), 1, addresses(sources, dst));
    }

    /// On OpenCL: as `run`, once the events of `after` have completed. Gives the event of the
    /// work's end.
    template <detail::pointer_range<source> Sources = std::initializer_list<source>,
              class Queue = detail::device_for<Backend>>
    result<typename Queue::event> enqueue(const Sources& sources,
                                          const detail::pointer_for<Backend, Out>& dst,
                                          const typename Queue::wait_list& after = {}) const {
        return this->inner().enqueue(std::ranges::size(sources), 1, addresses(sources, dst), after);
    }

private:
    friend detail::plan_access;

    static auto addresses(const auto& sources, const detail::pointer_for<Backend, Out>& dst) {
        using address = typename detail::device_for<Backend>::address;
        return [&](std::size_t i) {
            if (i == std::ranges::size(sources)) return address(dst);
            return address(source(std::ranges::begin(sources)[detail::as_index(i)]));
        };
    }

    explicit concat_plan(const detail::shared_schedule<Backend>& made)
        : detail::plan_base<Backend>(made) {}
};

/// Plans a call of `concat` on a range of views, or a list in braces. Their pointers may be null.
template <detail::backend Backend, detail::view_range Sources, detail::tensor_view Dst,
          class Op = copy_op>
result<concat_plan<Backend, typename detail::first_view_t<Sources>::value_type,
                   typename Dst::value_type>>
make_concat_plan(const Backend& backend, const Sources& sources, const Dst& dst, index_t axis,
                 const Op& each = {}, const plan_options& options = {}) {
    return detail::plan_access::adopt<concat_plan<
        Backend, typename detail::first_view_t<Sources>::value_type, typename Dst::value_type>>(
        detail::schedule_concat(backend, sources, dst, axis, each, options, false));
}
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Dst,
          class Op = copy_op>
auto make_concat_plan(const Backend& backend, std::initializer_list<Src> sources, const Dst& dst,
                      index_t axis, const Op& each = {}, const plan_options& options = {}) {
    return opslib::make_concat_plan(backend, std::span(sources), dst, axis, each, options);
}

}  // namespace opslib::inline OPSLIB_ISA
