/// Everything that needs only xsimd.
#pragma once

#include <opslib/copy.hpp>
#include <opslib/into.hpp>
#include <opslib/permute.hpp>
#include <opslib/slice.hpp>
