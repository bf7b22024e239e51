// Gathers for the OpenCL backend.
#pragma once

#include <opslib/opencl/gather_launches.hpp>
#include <opslib/opencl/print.hpp>
#include <opslib/pipeline/gather_overlap.hpp>
#include <opslib/print/gather_call.hpp>

namespace opslib::detail::inline OPSLIB_ISA {
namespace ocl {

// Immutable once made.
class gather_schedule {
public:
    gather_schedule(opencl backend, const gather_call& call, mover tools)
        : backend_(std::move(backend)), call_(call), tools_(std::move(tools)) {}

    status plan() {
        if (call_.dst.count == 0) return {};
        const result<shared_functions> kernels = tools_.kernels->gather_functions();
        if (!kernels) return kernels.error();
        launches_.emplace(call_, tools_, *kernels).for_each_launch({}, [&](const launch& task) {
            kernel_name_ = task.chosen->name;
        });
        const kernel* const forced = tools_.choice.forced;
        if (!forced || forced->name == kernel_name_) return {};
        return with_text(
            status(errc::unsupported, "the kernel '{text}' cannot gather in these layouts"),
            forced->name.data());
    }

    status run(address src, address indices, address dst) const {
        const auto body = [&](sequence& order) {
            return launches_ ? enqueue(order, src, indices, dst) : status();
        };
        return submit(backend_, gather_name, nullptr, body).error();
    }

    std::string_view kernel_name() const { return kernel_name_; }

    std::string text() const {
        std::string lines = text_of_gather(call_, kernel_name_);
        if (launches_)
            launches_->for_each_launch({},
                                       [&](const launch& task) { lines += text_of_launch(task); });
        return lines;
    }

private:
    status enqueue(sequence& order, address from, address picks, address to) const {
        const cl_context context = tools_.kernels->context().get();
        const result<operand> found[] = {
            call_.src.count == 0
                ? operand()
                : resolve(context, from, call_.src, call_.element_size, role::source),
            resolve(context, picks, call_.indices, call_.index_size, role::indices),
            resolve(context, to, call_.dst, call_.element_size, role::destination)};
        for (const result<operand>& tensor : found)
            if (!tensor) return tensor.error();
        std::array all{*found[0], *found[1], *found[2]};
        share_roots(all, 2);
        const auto& [src, indices, dst] = all;
        if (!may_collide(call_, distance_between(src, dst), distance_between(indices, dst))) {
            launches_->enqueue(order, src, indices, dst);
            return {};
        }

        const gather_detour steps(call_);
        const result<compute::buffer> memory =
            ocl::allocate_scratch(tools_.kernels->context(), call_.dst.count * call_.element_size);
        if (!memory) return memory.error();
        const operand between{memory->get()};
        launches_->for_call(steps.aside).enqueue(order, src, indices, between);
        mover{tools_.kernels, {tools_.choice.limits}}.move_apart(order, steps.back, between, dst);
        return {};
    }

    opencl backend_;
    gather_call call_;
    mover tools_;
    std::optional<gather_launches> launches_;  // none if the destination is empty
    std::string_view kernel_name_ = reference_kernel;
};

}  // namespace ocl

template <>
class gatherer<device_memory> {
public:
    template <class T>
    using pointer = device_ptr<T>;

    template <class T>
    static result<gatherer> make(const opencl& backend, const gather_call& call,
                                 const plan_options& options) {
        const result<gatherer> made = ocl::guarded([&]() -> result<gatherer> {
            const result<ocl::mover> tools = ocl::mover::of(backend, options.kernel);
            if (!tools) return tools.error();
            const auto decisions = std::make_shared<ocl::gather_schedule>(backend, call, *tools);
            if (const status planned = decisions->plan(); !planned) return planned;
            return gatherer(decisions);
        });
        return made ? made : blame(made.error(), gather_name);
    }

    status run(ocl::address src, ocl::address indices, ocl::address dst) const {
        return schedule_->run(src, indices, dst);
    }

    std::string_view kernel_name() const { return schedule_->kernel_name(); }
    std::string text() const { return schedule_->text(); }

private:
    explicit gatherer(std::shared_ptr<const ocl::gather_schedule> made)
        : schedule_(std::move(made)) {}

    std::shared_ptr<const ocl::gather_schedule> schedule_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
