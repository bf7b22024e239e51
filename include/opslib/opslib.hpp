/// Everything that needs only xsimd.
#pragma once

#include <opslib/accumulate.hpp>
#include <opslib/affine.hpp>
#include <opslib/cast.hpp>
#include <opslib/concat.hpp>
#include <opslib/conjugate.hpp>
#include <opslib/copy.hpp>
#include <opslib/dequantize.hpp>
#include <opslib/dtype.hpp>
#include <opslib/fill.hpp>
#include <opslib/gather.hpp>
#include <opslib/half.hpp>
#include <opslib/into.hpp>
#include <opslib/pad.hpp>
#include <opslib/permute.hpp>
#include <opslib/quantization.hpp>
#include <opslib/quantize.hpp>
#include <opslib/reshape.hpp>
#include <opslib/slice.hpp>
#include <opslib/split.hpp>
