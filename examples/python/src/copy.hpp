// `opslib.copy`: a copy that may convert as NumPy's `astype` does.
#pragma once

#include "array.hpp"

namespace binding {

nb::object copy(nb::handle x, nb::handle dtype, nb::handle out, opslib::index_t threads);

}  // namespace binding
