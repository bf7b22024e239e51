/// `reshape_op`: the same elements in another shape.
#pragma once

#include <opslib/host/steps.hpp>
#include <opslib/ops/reshape_op.hpp>
#include <opslib/run.hpp>
