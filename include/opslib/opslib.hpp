/// Everything that needs only xsimd.
#pragma once

#include <opslib/copy.hpp>
#include <opslib/dtype.hpp>
#include <opslib/half.hpp>
#include <opslib/into.hpp>
#include <opslib/permute.hpp>
#include <opslib/quantization.hpp>
#include <opslib/slice.hpp>
