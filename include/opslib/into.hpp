/// `into_op`: writing one slice of a destination.
#pragma once

#include <opslib/slice.hpp>
