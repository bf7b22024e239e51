#include "support/kernels.hpp"

OPSLIB_TEST_PLANS();
