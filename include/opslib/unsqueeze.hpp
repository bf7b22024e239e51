/// `unsqueeze_op`: adding axes of extent 1.
#pragma once

#include <opslib/ops/squeeze_ops.hpp>
#include <opslib/run.hpp>
