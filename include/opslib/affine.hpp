/// `affine_op`: scaling and shifting.
#pragma once

#include <opslib/half.hpp>
#include <opslib/host/conversions.hpp>
#include <opslib/ops/affine_op.hpp>
#include <opslib/run.hpp>
