/// `cast_op`: changing the element type.
#pragma once

#include <opslib/float8.hpp>
#include <opslib/half.hpp>
#include <opslib/host/conversions.hpp>
#include <opslib/ops/cast_op.hpp>
#include <opslib/run.hpp>
