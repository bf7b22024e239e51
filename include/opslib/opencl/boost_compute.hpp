// The part of Boost.Compute that the backend uses. The whole library takes seconds more to compile.
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <boost/compute/core.hpp>

#include <opslib/core/config.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

namespace compute = boost::compute;

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
