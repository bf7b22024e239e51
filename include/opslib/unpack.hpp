/// `unpack_op`: from bytes to the two numbers of 4 bits that each holds.
#pragma once

#include <opslib/half.hpp>
#include <opslib/host/conversions.hpp>
#include <opslib/ops/pack_ops.hpp>
#include <opslib/run.hpp>
