// Element types, by the names that NumPy, ml_dtypes and PyTorch share.
#pragma once

#include <string_view>

#include <opslib/dtype.hpp>

namespace binding {

// Of every type that opslib has no number for, such as dates, strings and records.
inline constexpr opslib::dtype opaque{};

struct element {
    opslib::dtype type = opaque;
    bool swapped = false;  // its bytes are not in the host's order; never set if it is opaque

    bool operator==(const element&) const = default;
};

// `opaque` for any other name than those of opslib's types.
opslib::dtype type_named(std::string_view name);

const char* name_of(opslib::dtype type);

}  // namespace binding
