/// Every operator on an OpenCL 1.2 device, through Boost.Compute. Link `opslib::opencl`.
#pragma once

#include <opslib/copy.hpp>
#include <opslib/into.hpp>
#include <opslib/opencl/enqueue.hpp>
#include <opslib/opencl/print.hpp>
#include <opslib/permute.hpp>
#include <opslib/slice.hpp>
