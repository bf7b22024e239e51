/// `flatten_op`: any tensor as a matrix.
#pragma once

#include <opslib/host/steps.hpp>
#include <opslib/ops/flatten_op.hpp>
#include <opslib/run.hpp>
