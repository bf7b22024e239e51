// What Python calls an `Op`.
#pragma once

#include <opslib/any.hpp>
#include <opslib/dispatch.hpp>

#include "array.hpp"

namespace binding {

// It never changes once it is made.
struct operation {
    opslib::any_op steps = {};
    // Or else it only moves elements, and their byte order does not matter.
    bool uses_values = false;
    std::optional<element> result = {};  // of its last cast
    // For `pickle`: the function, arguments and keywords that made each step. Null unless Python
    // made it.
    nb::object recipe = {};
    // Stands for the steps among the remembered plans.
    std::uint64_t serial = ++made;

    static inline std::uint64_t made = 0;  // guarded by the GIL
};

inline const operation no_steps;

// Of a NumPy or PyTorch dtype, or of a name. Refuses one that would be opaque.
element element_of(nb::handle dtype);

// As NumPy's `astype`, or else rounding and saturating.
operation cast_to(element result, bool round);

// Adds the functions that make operations to the module.
void define_operations(nb::module_& module);

}  // namespace binding
