/// `accumulate_op`: adding to what the destination holds.
#pragma once

#include <opslib/half.hpp>
#include <opslib/host/conversions.hpp>
#include <opslib/ops/accumulate_op.hpp>
#include <opslib/run.hpp>
