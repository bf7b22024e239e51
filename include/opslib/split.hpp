/// Cutting a tensor along an axis.
#pragma once

#include <opslib/host/steps.hpp>
#include <opslib/ops/split_op.hpp>
#include <opslib/run.hpp>

namespace opslib::inline OPSLIB_ISA {

/// Cuts `src` along an axis into a range of views of one type, or a list in braces, whose extents
/// give the sizes. They must have no element in common. `first` is applied to the source on the
/// way, and `axis` is one of its result.
template <detail::backend Backend, detail::tensor_view Src, detail::view_range Destinations,
          class Op = copy_op>
status split(const Backend& backend, const Src& src, const Destinations& destinations, index_t axis,
             const Op& first = {}) {
    return detail::run_split(backend, src, destinations, axis, first);
}
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Dst,
          class Op = copy_op>
status split(const Backend& backend, const Src& src, std::initializer_list<Dst> destinations,
             index_t axis, const Op& first = {}) {
    return detail::run_split(backend, src, destinations, axis, first);
}

/// Every decision for one call of `split`, and no tensor's address.
template <class Backend, class In, class Out = In>
class split_plan : public detail::plan_base<Backend> {
    using destination = detail::pointer_for<Backend, Out>;

public:
    /// Takes a random-access range, or braces, with a pointer for each destination. Safe from many
    /// threads.
    template <detail::pointer_range<destination> Destinations = std::initializer_list<destination>>
    status run(const detail::pointer_for<Backend, const In>& src,
               const Destinations& destinations) const {
        return this->inner().run(1, std::ranges::size(destinations), addresses(src, destinations));
    }

    /// On the host: as `plan::scratch_bytes`.
    template <detail::pointer_range<destination> Destinations = std::initializer_list<destination>>
        requires detail::on_host<Backend>
    std::size_t scratch_bytes(const In* src, const Destinations& destinations) const {
        return this->inner().scratch_bytes(1, std::ranges::size(destinations),
                                           addresses(src, destinations));
    }

    /// On OpenCL: as `run`, once the events of `after` have completed. Gives the event of the
    /// work's end.
    template <detail::pointer_range<destination> Destinations = std::initializer_list<destination>,
              class Queue = detail::device_for<Backend>>
    result<typename Queue::event> enqueue(const detail::pointer_for<Backend, const In>& src,
                                          const Destinations& destinations,
                                          const typename Queue::wait_list& after = {}) const {
        return this->inner().enqueue(1, std::ranges::size(destinations),
                                     addresses(src, destinations), after);
    }

private:
    friend detail::plan_access;

    static auto addresses(const detail::pointer_for<Backend, const In>& src,
                          const auto& destinations) {
        using address = typename detail::device_for<Backend>::address;
        return [&](std::size_t i) {
            if (i == 0) return address(src);
            return address(destination(std::ranges::begin(destinations)[detail::as_index(i - 1)]));
        };
    }

    explicit split_plan(const detail::shared_schedule<Backend>& made)
        : detail::plan_base<Backend>(made) {}
};

/// Plans a call of `split` on a range of views, or a list in braces. The pointers may be null.
template <detail::backend Backend, detail::tensor_view Src, detail::view_range Destinations,
          class Op = copy_op>
result<split_plan<Backend, typename Src::value_type,
                  typename detail::first_view_t<Destinations>::value_type>>
make_split_plan(const Backend& backend, const Src& src, const Destinations& destinations,
                index_t axis, const Op& first = {}, const plan_options& options = {}) {
    return detail::plan_access::adopt<
        split_plan<Backend, typename Src::value_type,
                   typename detail::first_view_t<Destinations>::value_type>>(
        detail::schedule_split(backend, src, destinations, axis, first, options, false));
}
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Dst,
          class Op = copy_op>
auto make_split_plan(const Backend& backend, const Src& src,
                     std::initializer_list<Dst> destinations, index_t axis, const Op& first = {},
                     const plan_options& options = {}) {
    return opslib::make_split_plan(backend, src, std::span(destinations), axis, first, options);
}

}  // namespace opslib::inline OPSLIB_ISA
