/// `byteswap_op`: changing the order of each number's bytes.
#pragma once

#include <opslib/half.hpp>
#include <opslib/host/conversions.hpp>
#include <opslib/ops/byteswap_op.hpp>
#include <opslib/run.hpp>
