/// `flip_op`: reversing axes.
#pragma once

#include <opslib/ops/flip_op.hpp>
#include <opslib/run.hpp>
