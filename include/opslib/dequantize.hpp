/// `dequantize_op`: from scaled integers to real numbers.
#pragma once

#include <opslib/float8.hpp>
#include <opslib/half.hpp>
#include <opslib/host/conversions.hpp>
#include <opslib/ops/quantize_ops.hpp>
#include <opslib/run.hpp>
