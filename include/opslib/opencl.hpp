/// Every operator on an OpenCL 1.2 device, through Boost.Compute. Link `opslib::opencl`.
#pragma once

#include <opslib/opencl/enqueue.hpp>
#include <opslib/opencl/gatherer.hpp>
#include <opslib/opslib.hpp>
