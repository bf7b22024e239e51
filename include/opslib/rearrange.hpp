/// `rearrange_op`: splitting, reordering and merging axes by einops' patterns.
#pragma once

#include <opslib/host/steps.hpp>
#include <opslib/ops/rearrange_op.hpp>
#include <opslib/run.hpp>
