/// `pack_op`: from numbers to bytes that hold two of 4 bits each.
#pragma once

#include <opslib/half.hpp>
#include <opslib/host/conversions.hpp>
#include <opslib/ops/pack_ops.hpp>
#include <opslib/run.hpp>
