// The plan of a call that has scales.
#pragma once

#include <opslib/schedule/plans.hpp>

namespace opslib::inline OPSLIB_ISA {

/// What `make_plan` gives for a blocked op. The scales and the zero points are read anew at each
/// run. They have the types that it was made for, and on OpenCL their offsets count those.
template <class Backend, class In, class Out>
class blocked_plan : public detail::plan_base<Backend> {
    using source = detail::pointer_for<Backend, const In>;
    using per_block = detail::pointer_for<Backend, const void>;
    using destination = detail::pointer_for<Backend, Out>;

public:
    /// Safe from many threads.
    status run(const source& src, const per_block& scales, const destination& dst) const {
        return detail::run_on(this->inner(), src, scales, dst);
    }
    status run(const source& src, const per_block& scales, const per_block& zero_points,
               const destination& dst) const {
        return detail::run_on(this->inner(), src, scales, zero_points, dst);
    }

    /// On the host: as `plan::scratch_bytes`.
    std::size_t scratch_bytes(const In* src, const void* scales, const Out* dst) const
        requires detail::on_host<Backend>
    {
        return detail::scratch_bytes_on(this->inner(), src, scales, dst);
    }
    std::size_t scratch_bytes(const In* src, const void* scales, const void* zero_points,
                              const Out* dst) const
        requires detail::on_host<Backend>
    {
        return detail::scratch_bytes_on(this->inner(), src, scales, zero_points, dst);
    }

    /// On OpenCL: as `run`, once the events of `after` have completed. Gives the event of the
    /// work's end.
    template <class Queue = detail::device_for<Backend>>
    result<typename Queue::event> enqueue(const source& src, const per_block& scales,
                                          const destination& dst,
                                          const typename Queue::wait_list& after = {}) const {
        return detail::enqueue_on(this->inner(), after, src, scales, dst);
    }
    // `Dst` is deduced, so that a wait list in braces goes to the other.
    template <std::convertible_to<destination> Dst, class Queue = detail::device_for<Backend>>
    result<typename Queue::event> enqueue(const source& src, const per_block& scales,
                                          const per_block& zero_points, const Dst& dst,
                                          const typename Queue::wait_list& after = {}) const {
        return detail::enqueue_on(this->inner(), after, src, scales, zero_points, destination(dst));
    }

private:
    friend detail::plan_access;

    explicit blocked_plan(const detail::shared_schedule<Backend>& made)
        : detail::plan_base<Backend>(made) {}
};

}  // namespace opslib::inline OPSLIB_ISA
