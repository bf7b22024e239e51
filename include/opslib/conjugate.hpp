/// `conjugate_op`: complex conjugation.
#pragma once

#include <opslib/half.hpp>
#include <opslib/host/conversions.hpp>
#include <opslib/ops/conjugate_op.hpp>
#include <opslib/run.hpp>
