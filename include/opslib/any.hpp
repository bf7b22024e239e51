/// Chains and element types that are known only at run time: `any_op`, `any_view` and `any_plan`.
/// It has every op too.
#pragma once

#include <opslib/accumulate.hpp>
#include <opslib/affine.hpp>
#include <opslib/any/op.hpp>
#include <opslib/any/view.hpp>
#include <opslib/broadcast.hpp>
#include <opslib/byteswap.hpp>
#include <opslib/cast.hpp>
#include <opslib/concat.hpp>
#include <opslib/conjugate.hpp>
#include <opslib/copy.hpp>
#include <opslib/depth_to_space.hpp>
#include <opslib/dequantize.hpp>
#include <opslib/dtype.hpp>
#include <opslib/fill.hpp>
#include <opslib/flatten.hpp>
#include <opslib/flip.hpp>
#include <opslib/float8.hpp>
#include <opslib/gather.hpp>
#include <opslib/half.hpp>
#include <opslib/host/any_op.hpp>  // the code of the steps
#include <opslib/into.hpp>
#include <opslib/pack.hpp>
#include <opslib/pad.hpp>
#include <opslib/permute.hpp>
#include <opslib/quantization.hpp>
#include <opslib/quantize.hpp>
#include <opslib/rearrange.hpp>
#include <opslib/repeat.hpp>
#include <opslib/reshape.hpp>
#include <opslib/roll.hpp>
#include <opslib/scatter.hpp>
#include <opslib/slice.hpp>
#include <opslib/space_to_depth.hpp>
#include <opslib/split.hpp>
#include <opslib/squeeze.hpp>
#include <opslib/tile.hpp>
#include <opslib/unpack.hpp>
#include <opslib/unsqueeze.hpp>
#include <opslib/window.hpp>
