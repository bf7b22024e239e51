// Plans for host memory.
#pragma once

#include <opslib/host/device.hpp>
#include <opslib/host/references.hpp>
#include <opslib/host/small.hpp>
#include <opslib/host/tags.hpp>
#include <opslib/schedule/plans.hpp>

namespace opslib::inline OPSLIB_ISA {

/// Every decision for one op, pair of shapes and pair of layouts, and no tensor's address.
/// Copies share their decisions.
///
/// Direct calls reach the kernels through this class too, so a file that declares
/// `extern template class opslib::plan<opslib::cpu_t, float>;` compiles none of those that move.
template <class Backend, class In, class Out>
class plan : public detail::plan_base<Backend> {
public:
    /// Safe from many threads at once, at any alignment that the element types allow.
    status run(const In* src, Out* dst) const {
        if (!only_ || !src || !dst || danger_.holds(detail::distance_between(src, dst)))
            return run_schedule(src, dst);
        only_->run(*only_, reinterpret_cast<const std::byte*>(src) + only_->work.src_offset,
                   reinterpret_cast<std::byte*>(dst) + only_->work.dst_offset, 0, only_->units);
        return {};
    }

private:
    friend detail::plan_access;
    using movers = detail::family_tag<detail::family::moving, detail::granule_of<In>>;

    explicit plan(const detail::shared_schedule<Backend>& made)
        : detail::plan_base<Backend>(made),
          only_(made->jobs() ? made->jobs()->only_job() : nullptr),
          danger_(made->call().operands()[0].touched, 1, made->call().operands()[1].touched, 1) {}

    // Defined outside the class: `extern template` does not hold back inline members.
    static detail::host_device device(const Backend& backend);
    static result<detail::shared_schedule<Backend>> make(const Backend& backend,
                                                         const detail::transfer& call,
                                                         std::string_view kernel);
    static status move(const Backend& backend, const detail::transfer& call, const In* src,
                       Out* dst);
    status run_schedule(const In* src, Out* dst) const;

    // A small call cannot afford more than this before its kernel starts.
    const detail::job* only_;
    detail::danger_zone danger_;
};

template <class Backend, class In, class Out>
detail::host_device plan<Backend, In, Out>::device(const Backend& backend) {
    detail::host_device made;
    made[detail::family::moving] = kernels_of(backend, movers{});
    made.threads = detail::threads_of(backend);
    return made;
}

template <class Backend, class In, class Out>
result<detail::shared_schedule<Backend>> plan<Backend, In, Out>::make(const Backend& backend,
                                                                      const detail::transfer& call,
                                                                      std::string_view kernel) {
    detail::host_device host = device(backend);
    host[detail::family::reference] = detail::kernel_table<detail::linear_reference>;
    return detail::schedule<detail::host_device>::make(host, detail::checked_call(call), nullptr,
                                                       kernel);
}

template <class Backend, class In, class Out>
status plan<Backend, In, Out>::move(const Backend& backend, const detail::transfer& call,
                                    const In* src, Out* dst) {
    const auto* const from = reinterpret_cast<const std::byte*>(src);
    auto* const to = reinterpret_cast<std::byte*>(dst);
    if (!kernels_of(backend, movers{}).empty() && detail::is_small_and_simple(call, from, to)) {
        detail::move_small_transfer<sizeof(In)>(call, from, to);
        return {};
    }
    return device(backend).submit(
        *call.op, [&](std::size_t number) { return number == 0 ? from : to; },
        [&](detail::host_submission& work) { return detail::run_directly(work, call); });
}

template <class Backend, class In, class Out>
status plan<Backend, In, Out>::run_schedule(const In* src, Out* dst) const {
    const auto* const jobs = this->inner().jobs();
    if (!jobs || !src || !dst || danger_.holds(detail::distance_between(src, dst)))
        return detail::run_on(this->inner(), src, dst);
    jobs->run([&](std::size_t number) {
        return static_cast<std::byte*>(number == 0 ? const_cast<In*>(src)
                                                   : static_cast<void*>(dst));
    });
    return {};
}

}  // namespace opslib::inline OPSLIB_ISA
