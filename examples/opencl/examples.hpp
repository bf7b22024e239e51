#pragma once

#include <opslib/opencl.hpp>

void run_custom_op(boost::compute::command_queue& queue);
void append_to_caches(boost::compute::command_queue& queue);
