/// `squeeze_op`: dropping axes of extent 1.
#pragma once

#include <opslib/ops/squeeze_ops.hpp>
#include <opslib/run.hpp>
