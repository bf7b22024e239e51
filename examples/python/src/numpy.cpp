// Through NumPy's C interface: neither the buffer protocol nor DLPack can describe every array.
#include "array.hpp"

#define NPY_NO_DEPRECATED_API NPY_1_20_API_VERSION
#include <numpy/arrayobject.h>

#include <span>

namespace binding::numpy {
namespace {

// NumPy numbers its own types up to this one, and several numbers may share a name.
constexpr int last_built_in = NPY_HALF;
opslib::dtype built_in_types[last_built_in + 1];

nb::object owned(void* made) {
    if (!made) throw nb::python_error();
    return nb::steal(static_cast<PyObject*>(made));
}

PyArray_Descr* as_descr(nb::handle dtype) { return reinterpret_cast<PyArray_Descr*>(dtype.ptr()); }

nb::object dtype_from(nb::handle description) {
    PyArray_Descr* made = nullptr;
    PyArray_DescrConverter(description.ptr(), &made);
    return owned(made);
}

opslib::dtype type_of(const PyArray_Descr& descr) {
    if (descr.type_num >= 0 && descr.type_num <= last_built_in)
        return built_in_types[descr.type_num];
    constexpr std::string_view package = "ml_dtypes.";
    const std::string_view name = descr.typeobj->tp_name;
    return name.starts_with(package) ? type_named(name.substr(package.size())) : opaque;
}

element element_in(const PyArray_Descr& descr) {
    const opslib::dtype type = type_of(descr);
    return {type, type != opaque && !PyArray_ISNBO(descr.byteorder)};
}

nb::object native_dtype(opslib::dtype type) {
    for (int number = 0; number <= last_built_in; ++number)
        if (built_in_types[number] == type) return owned(PyArray_DescrFromType(number));
    const nb::object package = nb::steal(PyImport_ImportModule("ml_dtypes"));
    if (package && nb::hasattr(package, name_of(type)))
        return dtype_from(nb::getattr(package, name_of(type)));
    PyErr_Clear();
    refuse(PyExc_TypeError, "NumPy has %s only with the package ml_dtypes: install or upgrade it",
           name_of(type));
}

nb::object dtype_for(element wanted) {
    const nb::object native = native_dtype(wanted.type);
    return wanted.swapped ? owned(PyArray_DescrNewByteorder(as_descr(native), NPY_SWAP)) : native;
}

array allocate(const array& like, const opslib::shape& shape, std::optional<element> wanted) {
    nb::object dtype = wanted ? dtype_for(*wanted) : like.dtype;
    npy_intp extents[opslib::max_rank];
    std::ranges::copy(shape, extents);
    return read(
        owned(PyArray_Empty(static_cast<int>(shape.rank()), extents, as_descr(dtype.release()), 0)),
        "result");
}

}  // namespace

void import() {
    if (_import_array() < 0) throw nb::python_error();
    for (int number = 0; number <= last_built_in; ++number)
        built_in_types[number] =
            type_named(nb::str(owned(PyArray_DescrFromType(number)).attr("name")).c_str());
}

bool is_array(nb::handle object) {
    return PyArray_Check(object.ptr()) || PyArray_IsScalar(object.ptr(), Generic);
}

array read(nb::handle object, const char* role) {
    const bool is_scalar = !PyArray_Check(object.ptr());
    array seen;
    seen.object = is_scalar ? owned(PyArray_FromScalar(object.ptr(), nullptr)) : nb::borrow(object);
    auto* const given = reinterpret_cast<PyArrayObject*>(seen.object.ptr());
    PyArray_Descr* const descr = PyArray_DESCR(given);
    seen.dtype = nb::borrow(reinterpret_cast<PyObject*>(descr));
    if (PyDataType_REFCHK(descr))
        refuse(PyExc_TypeError, "the %s has dtype %S, whose elements refer to objects", role,
               seen.dtype.ptr());
    if (PyArray_ITEMSIZE(given) == 0)
        refuse(PyExc_TypeError, "the %s has dtype %S, whose elements have no bytes", role,
               seen.dtype.ptr());

    const auto rank = static_cast<std::size_t>(PyArray_NDIM(given));
    check_rank(rank, role);
    seen.allocate = &allocate;
    seen.data = PyArray_DATA(given);
    seen.shape = std::span(PyArray_SHAPE(given), rank);
    seen.byte_strides = std::span(PyArray_STRIDES(given), rank);
    seen.stored = element_in(*descr);
    seen.element_size = static_cast<std::uint32_t>(PyArray_ITEMSIZE(given));
    seen.writable = !is_scalar && PyArray_ISWRITEABLE(given);
    return seen;
}

element element_of(nb::handle dtype) { return element_in(*as_descr(dtype_from(dtype))); }

}  // namespace binding::numpy
