// Plans for the OpenCL backend.
#pragma once

#include <variant>

#include <opslib/opencl/program.hpp>
#include <opslib/opencl/schedule.hpp>

namespace opslib::inline OPSLIB_ISA {

/// Every decision for one op, pair of shapes and pair of layouts on one queue, and no buffer.
/// It runs on any buffers of the queue's context, at any offsets, from many threads at once.
template <class In, class Out>
class plan<opencl, In, Out> {
public:
    /// Enqueues the work and does not wait for it.
    status run(const device_ptr<const In>& src, const device_ptr<Out>& dst) const {
        return submit(src, dst, nullptr).error();
    }

    /// As `run`, once the events of `after` have completed. Gives the event of the work's end.
    result<boost::compute::event> enqueue(const device_ptr<const In>& src,
                                          const device_ptr<Out>& dst,
                                          const boost::compute::wait_list& after = {}) const {
        return submit(src, dst, &after);
    }

    /// The kernel that moves most of the bytes, at offsets that are multiples of 16 bytes.
    std::string_view kernel_name() const {
        return std::visit([](const auto& made) { return made->kernel_name(); }, schedule_);
    }

private:
    // For a linear op, and for any other.
    using decisions = std::variant<std::shared_ptr<const detail::ocl::schedule>,
                                   std::shared_ptr<const detail::ocl::bundle_schedule>>;

    friend detail::plan_access;
    friend detail::printer<plan>;

    explicit plan(decisions made) : schedule_(std::move(made)) {}

    result<boost::compute::event> submit(detail::ocl::address src, detail::ocl::address dst,
                                         const boost::compute::wait_list* waits) const {
        return std::visit([&](const auto& made) { return made->run(src, dst, waits); }, schedule_);
    }

    static result<plan> make(const opencl& backend, const detail::transfer& call,
                             const plan_options& options) {
        const auto made = detail::ocl::guarded(
            [&] { return detail::ocl::schedule::make(backend, call, options); });
        if (!made) return detail::blame(made.error(), *call.op);
        return plan(*made);
    }

    static status move(const opencl& backend, const detail::transfer& call,
                       const device_ptr<const In>& src, const device_ptr<Out>& dst) {
        return detail::ocl::move_once(backend, call, src, dst, nullptr).error();
    }

    static result<std::vector<std::string_view>> kernels(const opencl& backend,
                                                         const detail::transfer& call) {
        const auto tools = detail::ocl::guarded([&] { return detail::ocl::mover::of(backend); });
        if (!tools) return detail::blame(tools.error(), *call.op);
        return detail::ocl::able_kernels(call, tools->choice.limits);
    }

    decisions schedule_;
};

}  // namespace opslib::inline OPSLIB_ISA

template <class In, class Out>
struct opslib::detail::printer<opslib::plan<opslib::opencl, In, Out>> {
    static std::string text(const plan<opencl, In, Out>& made) {
        return std::visit([](const auto& decisions) { return text_of_schedule(*decisions); },
                          made.schedule_);
    }
};
