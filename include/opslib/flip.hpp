/// `flip_op`: reversing axes.
#pragma once

#include <opslib/ops/flip_op.hpp>
#include <opslib/print/op_parameters.hpp>
#include <opslib/run.hpp>
