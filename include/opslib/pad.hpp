/// `pad_op`: borders around a tensor.
#pragma once

#include <opslib/host/steps.hpp>
#include <opslib/ops/pad_op.hpp>
#include <opslib/run.hpp>
