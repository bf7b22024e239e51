// NumPy's arrays and PyTorch's tensors in one form. No element is copied.
#pragma once

#include <nanobind/nanobind.h>

#include <optional>

#include "element.hpp"

#include <opslib/core.hpp>

namespace binding {

namespace nb = nanobind;

struct array {
    nb::object object;  // keeps the elements alive
    nb::object dtype;   // NumPy's or PyTorch's
    // A dense array of the same library, with these elements or else with this one's `dtype`.
    array (*allocate)(const array& like, const opslib::shape&, std::optional<element>) = nullptr;

    void* data = nullptr;
    opslib::shape shape;
    opslib::strides byte_strides;
    element stored;
    std::uint32_t element_size = 0;
    bool conjugated = false;  // PyTorch conjugates by setting a flag
    bool writable = true;
};

// Raises a Python exception. The message is formatted as by `PyErr_Format`.
template <class... Arguments>
[[noreturn]] void refuse(PyObject* kind, const char* message, Arguments... arguments) {
    PyErr_Format(kind, message, arguments...);
    throw nb::python_error();
}

// Before a list of axes is filled: it would drop those that it has no room for.
inline void check_rank(std::size_t rank, const char* role) {
    if (rank > opslib::max_rank)
        refuse(PyExc_ValueError, "the %s has %zu axes, but the most is %zu", role, rank,
               std::size_t{opslib::max_rank});
}

// In both libraries, `role` names the argument in a refusal.
namespace numpy {

void import();
bool is_array(nb::handle object);
array read(nb::handle object, const char* role);

// Of anything that `numpy.dtype` takes.
element element_of(nb::handle dtype);

}  // namespace numpy

namespace torch {

bool is_tensor(nb::handle object);
array read(nb::handle object, const char* role);

bool is_dtype(nb::handle object);
element element_of(nb::handle dtype);

}  // namespace torch
}  // namespace binding
