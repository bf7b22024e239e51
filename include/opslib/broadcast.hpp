/// `broadcast_op`: repeating axes of extent 1.
#pragma once

#include <opslib/ops/broadcast_op.hpp>
#include <opslib/run.hpp>
