// Python's spelling of each op.
#include <nanobind/stl/complex.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "operation.hpp"

namespace binding {
namespace {

using namespace nb::literals;
using opslib::any_op;
using opslib::index_t;
using integers = std::vector<index_t>;

// One that is too large raises `overflow`, or saturates if that is null.
index_t integer(nb::handle number, PyObject* overflow = PyExc_ValueError) {
    const Py_ssize_t value = PyNumber_AsSsize_t(number.ptr(), overflow);
    if (value == -1 && PyErr_Occurred()) throw nb::python_error();
    return value;
}

// From one integer, or a sequence of them.
integers integers_in(nb::handle given) {
    if (!PySequence_Check(given.ptr())) return {integer(given)};
    integers all;
    for (const nb::handle each : given) all.push_back(integer(each));
    return all;
}

// As NumPy's `transpose` takes them: one by one, or as one sequence.
template <class Op>
operation from_arguments(const nb::args& given) {
    return {Op(given.size() == 1 ? integers_in(given[0]) : integers_in(given))};
}

opslib::slice_entry slice_entry_of(nb::handle given) {
    if (given.is_none()) return opslib::new_axis;
    if (given.is(nb::ellipsis())) return opslib::ellipsis;
    if (PySlice_Check(given.ptr())) {
        const auto bound = [&](const char* name) {
            const nb::object value = nb::getattr(given, name);
            return value.is_none() ? std::nullopt : std::optional(integer(value, nullptr));
        };
        return opslib::range{bound("start"), bound("stop"), bound("step")};
    }
    if (!PyIndex_Check(given.ptr()) || PyBool_Check(given.ptr()))
        refuse(PyExc_TypeError, "slice: an entry is an integer, a slice, None or ..., not %R",
               given.ptr());
    return integer(given, PyExc_IndexError);
}

struct slicer {};

operation slice(const slicer&, nb::handle index) {
    if (!PyTuple_Check(index.ptr())) return {opslib::slice_op({slice_entry_of(index)})};
    std::vector<opslib::slice_entry> entries;
    for (const nb::handle each : index) entries.push_back(slice_entry_of(each));
    return {opslib::slice_op(entries)};
}

auto lengths_in(const nb::kwargs& given) {
    std::vector<std::pair<std::string_view, index_t>> lengths;
    for (const auto& [name, length] : given)
        lengths.emplace_back(nb::cast<std::string_view>(name), integer(length));
    return lengths;
}

operation pad(nb::handle before, nb::handle after, std::string_view mode,
              std::variant<index_t, std::uint64_t, double, std::complex<double>> value) {
    const integers low = integers_in(before), high = integers_in(after);
    if (mode == "constant")
        return {
            std::visit([&](auto constant) { return opslib::pad_op::constant(low, high, constant); },
                       value),
            true};
    using enum opslib::pad_mode;
    for (const auto& [name, known] :
         {std::pair{"edge", edge}, {"reflect", reflect}, {"symmetric", symmetric}, {"wrap", wrap}})
        if (mode == name) return {opslib::pad_op(low, high, known)};
    refuse(PyExc_ValueError,
           "pad: the mode is 'constant', 'edge', 'reflect', 'symmetric' or 'wrap', not '%s'",
           mode.data());
}

operation cast(nb::handle dtype, bool round) {
    const element result = element_of(dtype);
    return round ? operation{any_op::cast(result.type), true, result} : cast_as_numpy(result);
}

}  // namespace

element element_of(nb::handle dtype) {
    // NumPy knows "bfloat16" only once ml_dtypes is imported, and a tensor needs neither.
    if (std::string_view name; nb::try_cast(dtype, name) && type_named(name) != opaque)
        return {type_named(name)};
    const element found =
        torch::is_dtype(dtype) ? torch::element_of(dtype) : numpy::element_of(dtype);
    if (found.type == opaque)
        refuse(PyExc_TypeError, "cast: opslib converts nothing to %R", dtype.ptr());
    return found;
}

operation cast_as_numpy(element result) {
    opslib::float8_mode float8;
    if (std::string_view(name_of(result.type)).starts_with("float8"))
        float8 = {.saturate = false, .rounding = opslib::e8m0_rounding::nearest};
    return {any_op::cast(result.type, opslib::cast_mode::truncate, float8), true, result};
}

void define_operations(nb::module_& module) {
    nb::class_<slicer>(module, "Slicer", "slice[...] is the Op for NumPy's basic indexing.")
        .def("__getitem__", &slice, "index"_a.none());
    module.attr("slice") = slicer{};

    module.def("permute", &from_arguments<opslib::permute_op>, "axes"_a,
               "Axis i of the result is axes[i] of the input, as in numpy.transpose.");
    module.def("reshape", &from_arguments<opslib::reshape_op>, "shape"_a,
               "The same elements in another shape. One extent may be -1.");
    module.def("flip", &from_arguments<opslib::flip_op>, "axes"_a, "Reverses the listed axes.");
    module.def("broadcast", &from_arguments<opslib::broadcast_op>, "shape"_a,
               "As numpy.broadcast_to.");
    module.def("tile", &from_arguments<opslib::tile_op>, "repeats"_a, "As numpy.tile.");
    module.def(
        "roll",
        [](nb::handle shift, nb::handle axis) {
            return operation{opslib::roll_op(integers_in(shift), integers_in(axis))};
        },
        "shift"_a, "axis"_a, "As numpy.roll, along one axis or several.");
    module.def(
        "window",
        [](index_t axis, index_t size, index_t step) {
            return operation{opslib::window_op(axis, size, step)};
        },
        "axis"_a, "size"_a, "step"_a = 1, "Sliding windows, as torch.Tensor.unfold.");
    module.def("pad", &pad, "before"_a, "after"_a, "mode"_a = "constant", "value"_a = 0,
               "Adds an amount before and after each axis, in the modes of numpy.pad.");

    module.def("rearrange", [](std::string_view pattern, const nb::kwargs& lengths) {
        return operation{any_op::rearrange(pattern, lengths_in(lengths))};
    });
    module.def("repeat", [](std::string_view pattern, const nb::kwargs& lengths) {
        return operation{any_op::repeat(pattern, lengths_in(lengths))};
    });

    module.def(
        "cast", &cast, "dtype"_a, nb::kw_only(), "round"_a = false,
        "Converts as astype does. With round=True it rounds to nearest even, and saturates.");
    module.def(
        "affine",
        [](double scale, double shift) {
            return operation{opslib::affine_op(scale, shift), true};
        },
        "scale"_a, "shift"_a = 0, "x * scale + shift, in the same type.");
    module.def(
        "affine",
        [](const std::vector<double>& scale, const std::vector<double>& shift, index_t axis) {
            return operation{opslib::affine_op::along(axis, scale, shift), true};
        },
        "scale"_a, "shift"_a = nb::tuple(), nb::kw_only(), "axis"_a,
        "The same with a scale, and a shift, for each index of an axis.");
}

}  // namespace binding
