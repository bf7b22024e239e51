/// `tile_op`: repeating a whole tensor.
#pragma once

#include <opslib/host/steps.hpp>
#include <opslib/ops/tile_op.hpp>
#include <opslib/run.hpp>
