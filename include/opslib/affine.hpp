/// `affine_op`: scaling and shifting.
#pragma once

#include <opslib/half.hpp>
#include <opslib/host/converters.hpp>
#include <opslib/ops/affine_op.hpp>
#include <opslib/run.hpp>
