// The built-in kernels on one device of one context, and launching them.
#pragma once

#include <bit>

#include <opslib/opencl/kernel_list.hpp>
#include <opslib/opencl/operand.hpp>
#include <opslib/opencl/program_cache.hpp>
#include <opslib/opencl/sequence.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Safe from many threads.
class engine {
public:
    engine(const compute::program& program, const compute::device& device)
        : context_(program.get_context()) {
        const auto local_bytes = static_cast<index_t>(device.local_memory_size());
        limits_.is_cpu = (device.type() & CL_DEVICE_TYPE_CPU) != 0;
        limits_.compute_units = std::max<index_t>(device.compute_units(), 1);
        lower_group_size(
            device.get_info<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES).at(0));
        const auto create = [&](function& slot, std::string_view name, const variant& form) {
            slot.handle = program.create_kernel(std::string(name) + suffix_of(form));
            lower_group_size(
                slot.handle.get_work_group_info<std::size_t>(device, CL_KERNEL_WORK_GROUP_SIZE));
            const auto reserved =
                slot.handle.get_work_group_info<cl_ulong>(device, CL_KERNEL_LOCAL_MEM_SIZE);
            limits_.local_bytes =
                std::min(limits_.local_bytes, local_bytes - static_cast<index_t>(reserved));
        };
        for (std::size_t v = 0; v < variants.size(); ++v) {
            for (std::size_t k = 0; k < kernel_list.size(); ++k)
                if (variants[v].lanes == 1 || kernel_list[k].has_lanes)
                    create(tuned_[k][v], kernel_list[k].name, variants[v]);
            if (variants[v].lanes == 1) create(reference_[v], "reference", variants[v]);
        }
    }

    const compute::context& context() const { return context_; }
    const device_limits& limits() const { return limits_; }

    void enqueue(sequence& order, const device_limits& limits, const launch& task,
                 const operand& src, const operand& dst) const {
        const function& chosen = tuned_[as_size(task.chosen - kernel_list.data())]
                                       [variant_index(task.work.element, task.lanes)];
        const std::lock_guard held(chosen.lock);
        cl_uint next = chosen.set(0, src.memory, src.offset + task.work.src_offset, dst.memory,
                                  dst.offset + task.work.dst_offset);
        const cl_uint first_group = next;
        next = chosen.set(first_group + 1, task.loops);
        for (const cl_uint setting : task.settings) next = chosen.set(next, setting);
        if (task.local_bytes != 0)
            throw_on_error(clSetKernelArg(chosen.handle, next, as_size(task.local_bytes), nullptr));
        for (index_t first = 0; first < task.groups; first += limits.groups) {
            chosen.set(first_group, static_cast<cl_uint>(first));
            chosen.enqueue(order, std::min(task.groups - first, limits.groups), task.group_size);
        }
    }

    // `table` holds `reference::table_of(call)`.
    void enqueue_reference(sequence& order, const device_limits& limits, const transfer& call,
                           const compute::buffer& table, const operand& src,
                           const operand& dst) const {
        static constexpr cl_uchar zero = 0;
        if (call.clears_padding && !call.dst.blocks.empty())
            order.add(clEnqueueFillBuffer, dst.memory, &zero, sizeof zero, as_size(dst.offset),
                      as_size(call.dst.end * call.element_size));
        const index_t word = alignment_of(call.element_size | src.alignment | dst.alignment);
        const function& chosen = reference_[variant_index(word, 1)];
        const index_t groups = divide_up(call.count, limits.group_size);
        const std::lock_guard held(chosen.lock);
        for (index_t first = 0; first < groups; first += limits.groups) {
            chosen.set(0, src.memory, src.offset, dst.memory, dst.offset, first * limits.group_size,
                       table.get(), call.element_size / word);
            chosen.enqueue(order, std::min(groups - first, limits.groups), limits.group_size);
        }
    }

private:
    struct function {
        compute::kernel handle;
        mutable std::mutex lock;  // held from setting the arguments until enqueueing takes them

        // Gives the position of the next argument.
        template <class... Values>
        cl_uint set(cl_uint position, const Values&... values) const {
            // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
            (throw_on_error(clSetKernelArg(handle, position++, sizeof values, &values)), ...);
            return position;
        }

        // One dimension, because GPUs limit the others more.
        void enqueue(sequence& order, index_t groups, index_t group_size) const {
            const std::size_t items = as_size(groups * group_size);
            const std::size_t together = as_size(group_size);
            order.add(clEnqueueNDRangeKernel, handle.get(), 1U, nullptr, &items, &together);
        }
    };

    void lower_group_size(std::size_t most) {
        limits_.group_size = as_index(std::bit_floor(std::min(as_size(limits_.group_size), most)));
    }

    compute::context context_;
    device_limits limits_;
    function tuned_[kernel_list.size()][variants.size()];
    function reference_[variants.size()];
};

struct engine_key {
    cl_context context;
    cl_device_id device;

    friend auto operator<=>(const engine_key&, const engine_key&) = default;
};

using shared_engine = std::shared_ptr<const engine>;

inline auto& engines() { return process_cache<engine_key, result<shared_engine>>(); }

// Without -w, PoCL prints a count of warnings about its own vector ABI.
inline constexpr std::string_view build_options = "-cl-std=CL1.2 -w";

inline constexpr status no_queue{errc::invalid_argument, "the backend's command queue is null"};

inline result<shared_engine> engine_of(const compute::command_queue& queue) {
    if (!queue.get()) return no_queue;
    const engine_key key{queue.get_info<cl_context>(CL_QUEUE_CONTEXT),
                         queue.get_info<cl_device_id>(CL_QUEUE_DEVICE)};
    return engines().get(key, [&]() -> result<shared_engine> {
        const result<compute::program> built =
            cached_program(queue.get_context(), program_source(), build_options);
        if (!built) return built.error();
        return std::make_shared<const engine>(*built, queue.get_device());
    });
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
