/// `repeat_op`: repeating each element, by counts or by einops' patterns.
#pragma once

#include <opslib/host/steps.hpp>
#include <opslib/ops/repeat_op.hpp>
#include <opslib/run.hpp>
