/// Everything that needs only xsimd.
#pragma once

#include <opslib/any.hpp>  // has every op
