/// `window_op`: sliding windows along an axis.
#pragma once

#include <opslib/ops/window_op.hpp>
#include <opslib/run.hpp>
