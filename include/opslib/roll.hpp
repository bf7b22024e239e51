/// `roll_op`: shifting axes in a circle.
#pragma once

#include <opslib/host/steps.hpp>
#include <opslib/ops/roll_op.hpp>
#include <opslib/run.hpp>
