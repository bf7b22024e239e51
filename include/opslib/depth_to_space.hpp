/// `depth_to_space_op`: from channels to blocks of pixels.
#pragma once

#include <opslib/host/steps.hpp>
#include <opslib/ops/depth_ops.hpp>
#include <opslib/run.hpp>
