// The built-in kernels on one device of one context, and launching them.
#pragma once

#include <variant>

#include <opslib/opencl/function.hpp>
#include <opslib/opencl/kernel_list.hpp>
#include <opslib/opencl/program_cache.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Without -w, PoCL prints a count of warnings about its own vector ABI.
inline constexpr std::string_view build_options = "-cl-std=CL1.2 -w";

// The program is built for every device of its context, so all must offer the exact division.
inline std::string options_for_arithmetic(const compute::context& context) {
    std::string options(build_options);
    for (const compute::device& device : context.get_devices())
        if ((device.get_info<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) &
             CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) == 0)
            return options;
    return options + " -cl-fp32-correctly-rounded-divide-sqrt";
}

// Safe from many threads.
class engine {
public:
    engine(const compute::program& program, const compute::device& device)
        : context_(program.get_context()), device_(device) {
        limits_.is_cpu = (device.type() & CL_DEVICE_TYPE_CPU) != 0;
        limits_.has_doubles = device.supports_extension("cl_khr_fp64");
        limits_.compute_units = std::max<index_t>(device.compute_units(), 1);
        limits_.lower_group_size(
            device.get_info<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES).at(0));
        for (std::size_t v = 0; v < variants.size(); ++v) {
            const auto load = [&](device_function& slot, std::string_view name) {
                slot.load(program, std::string(name) + suffix_of(variants[v]), device, limits_);
            };
            for (std::size_t k = 0; k < kernel_list.size(); ++k)
                if (variants[v].lanes == 1 || kernel_list[k].has_lanes)
                    load(tuned_[k][v], kernel_list[k].name);
            if (variants[v].lanes == 1) load(reference_[v], "reference");
        }
    }

    const compute::context& context() const { return context_; }
    const device_limits& limits() const { return limits_; }

    void enqueue(sequence& order, const device_limits& limits, const launch& task,
                 const operand& src, const operand& dst) const {
        tuned_[as_size(task.chosen - kernel_list.data())]
              [variant_index(task.work.element, task.lanes)]
                  .enqueue(order, limits, task, src, dst);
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
        reference_[variant_index(word, 1)].enqueue_items(order, limits, call.count, src, dst,
                                                         table.get(), call.element_size / word);
    }

    // These two build their program the first time.
    result<shared_functions> converting_functions(const signature& forms) const {
        return converting_.get(forms, [&] {
            return build(converting_program(forms), options_for_arithmetic(context_));
        });
    }
    result<shared_functions> gather_functions() const {
        return gathering_.get({}, [&] { return build(gather_program(), build_options); });
    }

private:
    result<shared_functions> build(const program_text& text, std::string_view options) const {
        const result<compute::program> built = cached_program(context_, text.source, options);
        if (!built) return built.error();
        return std::make_shared<const function_set>(*built, text.names, device_);
    }

    compute::context context_;
    compute::device device_;
    device_limits limits_;
    device_function tuned_[kernel_list.size()][variants.size()];
    device_function reference_[variants.size()];
    mutable once_per_key<signature, result<shared_functions>> converting_;
    mutable once_per_key<std::monostate, result<shared_functions>> gathering_;
};

struct engine_key {
    cl_context context;
    cl_device_id device;

    friend auto operator<=>(const engine_key&, const engine_key&) = default;
};

using shared_engine = std::shared_ptr<const engine>;

inline auto& engines() { return process_cache<engine_key, result<shared_engine>>(); }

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
