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

inline result<shared_functions> build(const compute::context& context,
                                      const compute::device& device, const program_text& text,
                                      std::string_view options) {
    const result<compute::program> built = cached_program(context, text.source, options);
    if (!built) return built.error();
    return std::make_shared<const function_set>(*built, text.names, device);
}

// Safe from many threads.
class library {
public:
    library(const compute::context& context, const compute::device& device, shared_functions moving)
        : context_(context),
          device_(device),
          moving_(std::move(moving)),
          limits_(moving_->within({})) {
        limits_.is_cpu = (device.type() & CL_DEVICE_TYPE_CPU) != 0;
        limits_.has_doubles = device.supports_extension("cl_khr_fp64");
        limits_.compute_units = std::max<index_t>(device.compute_units(), 1);
        limits_.lower_group_size(
            device.get_info<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES).at(0));
    }

    const compute::context& context() const { return context_; }
    const device_limits& limits() const { return limits_; }

    const device_function& moving_function(const launch& task) const {
        return (*moving_)[moving_position(task)];
    }

    // These two build their program the first time.
    result<shared_functions> converting_functions(const signature& forms) const {
        return converting_.get(forms, [&] {
            return build(context_, device_, converting_program(forms),
                         options_for_arithmetic(context_));
        });
    }
    result<shared_functions> gather_functions() const {
        return gathering_.get(
            {}, [&] { return build(context_, device_, gather_program(), build_options); });
    }

private:
    compute::context context_;
    compute::device device_;
    shared_functions moving_;
    device_limits limits_;
    mutable once_per_key<signature, result<shared_functions>> converting_;
    mutable once_per_key<std::monostate, result<shared_functions>> gathering_;
};

using shared_library = std::shared_ptr<const library>;

// Never destroyed, like `programs`.
inline auto& libraries() {
    static auto& cache =
        *new once_per_key<std::pair<cl_context, cl_device_id>, result<shared_library>>;
    return cache;
}

inline constexpr status no_queue{errc::invalid_argument, "the backend's command queue is null"};

inline result<shared_library> library_of(const compute::command_queue& queue) {
    if (!queue.get()) return no_queue;
    const std::pair key{queue.get_info<cl_context>(CL_QUEUE_CONTEXT),
                        queue.get_info<cl_device_id>(CL_QUEUE_DEVICE)};
    return libraries().get(key, [&]() -> result<shared_library> {
        const result<shared_functions> moving =
            build(queue.get_context(), queue.get_device(), moving_program(), build_options);
        if (!moving) return moving.error();
        return std::make_shared<const library>(queue.get_context(), queue.get_device(), *moving);
    });
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
