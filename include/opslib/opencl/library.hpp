// The built-in kernels on one device of one context, each built when it is first needed.
#pragma once

#include <opslib/core/result.hpp>
#include <opslib/opencl/function.hpp>
#include <opslib/opencl/kernel_list.hpp>
#include <opslib/opencl/program_cache.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Without -w, PoCL prints a count of warnings about its own vector ABI.
inline constexpr std::string_view build_options = "-cl-std=CL1.2 -w";

inline std::string options_for_arithmetic(const compute::device& device) {
    const bool exact = (device.get_info<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) &
                        CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    return spliced({build_options, exact ? " -cl-fp32-correctly-rounded-divide-sqrt" : ""});
}

inline device_limits limits_of(const compute::device& device) {
    device_limits limits;
    limits.is_cpu = (device.type() & CL_DEVICE_TYPE_CPU) != 0;
    limits.has_doubles = device.supports_extension("cl_khr_fp64");
    // It reports CL_GLOBAL for every device, and crashes on the kernels that do without.
    limits.is_rusticl = device.platform().name() == "rusticl";
    limits.has_local_memory = limits.is_rusticl || device.get_info<cl_device_local_mem_type>(
                                                       CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL;
    limits.compute_units = std::max<index_t>(device.compute_units(), 1);
    limits.has_room_for_scales = device.get_info<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE) >=
                                 argument_bytes + scale_argument_bytes;
    limits.local_bytes =
        std::min(limits.local_bytes, static_cast<index_t>(device.local_memory_size()));
    limits.lower_group_size(device.max_work_group_size());
    limits.lower_group_size(
        device.get_info<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES).at(0));
    return limits;
}

// The embedded profile may lack what every kernel needs.
inline status check_profile(const compute::device& device) {
    if (device.profile() != "FULL_PROFILE" && !device.supports_extension("cles_khr_int64"))
        return {errc::unsupported, "the device has no 64-bit integers, which the kernels need"};
    if (const auto bytes = device.get_info<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE);
        bytes < argument_bytes)
        return {errc::unsupported,
                "the device allows a kernel {} bytes of arguments, but {} are needed", bytes,
                argument_bytes};
    return {};
}

// The kernels for one signature. Safe from many threads.
class function_set {
public:
    function_set(compute::context context, compute::device device, signature forms)
        : context_(std::move(context)), device_(std::move(device)), forms_(std::move(forms)) {}

    // Builds it the first time, and throws what OpenCL reports.
    const device_function& get(const kernel& entry, const variant& form = {}) const {
        return *built_.get({&entry, form}, [&] {
            const compute::program program = cached_program(
                context_, device_.id(), program_source(entry, form, forms_, limits_of(device_)),
                forms_.empty() ? std::string(build_options) : options_for_arithmetic(device_));
            return std::make_shared<const device_function>(program, entry.name, device_);
        });
    }

private:
    compute::context context_;
    compute::device device_;
    signature forms_;
    mutable once_per_key<std::pair<const kernel*, variant>, std::shared_ptr<const device_function>>
        built_;
};

// Safe from many threads.
class library {
public:
    library(const compute::context& context, const compute::device& device)
        : context_(context),
          device_(device),
          limits_(limits_of(device)),
          able_(check_profile(device)) {}

    const compute::context& context() const { return context_; }
    const device_limits& limits() const { return limits_; }
    const status& able() const { return able_; }

    // They last as long as this. With no signature, those that convert nothing.
    const function_set& functions(const signature& forms = {}) const {
        return *sets_.get(
            forms, [&] { return std::make_shared<const function_set>(context_, device_, forms); });
    }

private:
    compute::context context_;
    compute::device device_;
    device_limits limits_;
    status able_;
    mutable once_per_key<signature, std::shared_ptr<const function_set>> sets_;
};

using shared_library = std::shared_ptr<const library>;

// Never destroyed, like `programs`.
inline auto& libraries() {
    static auto& cache = *new once_per_key<std::pair<cl_context, cl_device_id>, shared_library>;
    return cache;
}

inline constexpr status no_queue{errc::invalid_argument, "the backend's command queue is null"};

inline result<shared_library> library_of(const compute::command_queue& queue) {
    if (!queue.get()) return no_queue;
    const std::pair key{queue.get_info<cl_context>(CL_QUEUE_CONTEXT),
                        queue.get_info<cl_device_id>(CL_QUEUE_DEVICE)};
    shared_library found = libraries().get(key, [&] {
        return std::make_shared<const library>(queue.get_context(), queue.get_device());
    });
    if (!found->able()) return found->able();
    return found;
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
