// From OpenCL's error codes and Boost.Compute's exceptions to a `status`.
#pragma once

#include <mutex>
#include <new>
#include <set>

#include <opslib/core/status.hpp>
#include <opslib/opencl/boost_compute.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// A `status` owns no text, so each distinct one is kept until the process ends.
inline const char* lasting(const std::string& text) {
    static std::mutex lock;
    static auto& texts = *new std::set<std::string>;
    const std::lock_guard held(lock);
    return texts.insert(text).first->c_str();
}

inline status status_of(const compute::opencl_error& failure) {
    const cl_int code = failure.error_code();
    const bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return with_text(
        status(memory ? errc::out_of_memory : errc::device_error, "OpenCL error {}: {text}", code),
        lasting(failure.error_string()));
}

inline status status_of(const compute::program_build_failure& failure) {
    return with_text(
        status(errc::device_error, "the OpenCL program did not build (error {}):\n{text}",
               failure.error_code()),
        lasting(failure.build_log()));
}

// For the calls that Boost.Compute's wrappers would make allocate.
inline void throw_on_error(cl_int code) {
    if (code != CL_SUCCESS) throw compute::opencl_error(code);
}

// Gives what `body` gives, a `status` or a `result`, or else the failure that it throws.
template <class Body>
auto guarded(const Body& body) -> decltype(body()) {
    try {
        return body();
    } catch (const compute::program_build_failure& failure) {
        return status_of(failure);
    } catch (const compute::opencl_error& failure) {
        return status_of(failure);
    } catch (const std::bad_alloc&) {
        return status(errc::out_of_memory, "the host is out of memory");
    }
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
