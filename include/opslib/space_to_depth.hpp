/// `space_to_depth_op`: from blocks of pixels to channels.
#pragma once

#include <opslib/host/steps.hpp>
#include <opslib/ops/depth_ops.hpp>
#include <opslib/run.hpp>
