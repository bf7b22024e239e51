// The kernels of a built program, and launching them from many threads.
#pragma once

#include <memory>
#include <vector>

#include <opslib/opencl/location.hpp>
#include <opslib/opencl/sequence.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

class device_function {
public:
    // Also lowers `limits` to what the device allows this kernel.
    void load(const compute::program& program, const std::string& name,
              const compute::device& device, device_limits& limits) {
        handle_ = program.create_kernel(name);
        limits.lower_group_size(
            handle_.get_work_group_info<std::size_t>(device, CL_KERNEL_WORK_GROUP_SIZE));
        const auto reserved =
            handle_.get_work_group_info<cl_ulong>(device, CL_KERNEL_LOCAL_MEM_SIZE);
        limits.local_bytes = std::min(limits.local_bytes,
                                      static_cast<index_t>(device.local_memory_size() - reserved));
    }

    // For a kernel that takes COMMON_ARGUMENTS, the launch's settings, `more` and its local memory.
    template <class... More>
    void enqueue(sequence& order, const device_limits& limits, const launch& task,
                 const location& src, const location& dst, const More&... more) const {
        const std::lock_guard held(lock_);
        const cl_uint first_group = set(0, src.memory, src.offset + task.work.src_offset,
                                        dst.memory, dst.offset + task.work.dst_offset);
        cl_uint next = set(first_group + 1, task.loops);
        for (const cl_uint setting : task.settings) next = set(next, setting);
        next = set(next, more...);
        if (task.local_bytes != 0)
            throw_on_error(clSetKernelArg(handle_, next, as_size(task.local_bytes), nullptr));
        for (index_t first = 0; first < task.groups; first += limits.groups) {
            set(first_group, static_cast<cl_uint>(first));
            enqueue_groups(order, std::min(task.groups - first, limits.groups), task.group_size);
        }
    }

    // For a kernel that takes TENSORS, the number of its first work-item, and `more`.
    template <class... More>
    void enqueue_items(sequence& order, const device_limits& limits, index_t count,
                       const location& src, const location& dst, const More&... more) const {
        const index_t groups = divide_up(count, limits.group_size);
        const std::lock_guard held(lock_);
        for (index_t first = 0; first < groups; first += limits.groups) {
            set(0, src.memory, src.offset, dst.memory, dst.offset, first * limits.group_size,
                more...);
            enqueue_groups(order, std::min(groups - first, limits.groups), limits.group_size);
        }
    }

private:
    // Gives the position of the next argument.
    template <class... Values>
    cl_uint set(cl_uint position, const Values&... values) const {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
        (throw_on_error(clSetKernelArg(handle_, position++, sizeof values, &values)), ...);
        return position;
    }

    // One dimension, because GPUs limit the others more.
    void enqueue_groups(sequence& order, index_t groups, index_t group_size) const {
        const std::size_t items = as_size(groups * group_size);
        const std::size_t together = as_size(group_size);
        order.add(clEnqueueNDRangeKernel, handle_.get(), 1U, nullptr, &items, &together);
    }

    compute::kernel handle_;
    mutable std::mutex lock_;  // held from setting the arguments until enqueueing takes them
};

// The kernels of a program, by their positions in a list of names. An empty name leaves a gap.
class function_set {
public:
    function_set(const compute::program& program, const std::vector<std::string>& names,
                 const compute::device& device)
        : functions_(names.size()) {
        for (std::size_t i = 0; i < names.size(); ++i)
            if (!names[i].empty()) functions_[i].load(program, names[i], device, limits_);
    }

    const device_function& operator[](std::size_t position) const { return functions_[position]; }

    device_limits within(device_limits limits) const {
        limits.group_size = std::min(limits.group_size, limits_.group_size);
        limits.local_bytes = std::min(limits.local_bytes, limits_.local_bytes);
        return limits;
    }

private:
    device_limits limits_;
    std::vector<device_function> functions_;
};

using shared_functions = std::shared_ptr<const function_set>;

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
