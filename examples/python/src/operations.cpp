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
using number = std::complex<double>;
using integers = std::vector<index_t>;

// One that is too large raises `overflow`, or saturates if that is null.
index_t integer(nb::handle given, PyObject* overflow = PyExc_ValueError) {
    const Py_ssize_t value = PyNumber_AsSsize_t(given.ptr(), overflow);
    if (value == -1 && PyErr_Occurred()) throw nb::python_error();
    return value;
}

// Arrays and tensors have `__index__` whatever their shape.
bool is_integer(nb::handle given) {
    return PyIndex_Check(given.ptr()) && nb::getattr(given, "ndim", nb::int_(0)).equal(nb::int_(0));
}

// From one integer, or a sequence of them.
integers integers_in(nb::handle given) {
    if (is_integer(given)) return {integer(given)};
    integers all;
    for (const nb::handle each : given) all.push_back(integer(each));
    return all;
}

// Notes the call of the module that makes `op` again.
operation made_by(const char* function, const nb::tuple& arguments, operation op,
                  const nb::dict& keywords = {}) {
    op.recipe = nb::make_tuple(nb::make_tuple(function, arguments, keywords));
    return op;
}

nb::dict keyword(const char* name, auto value) {
    nb::dict only;
    only[name] = value;
    return only;
}

// Its integers go as those of NumPy's `transpose`: one by one, or as one sequence.
template <class Op>
void define_of_integers(nb::module_& module, const char* name, const char* parameter,
                        const char* doc) {
    const auto make = [name](const nb::args& given) {
        const integers all = given.size() == 1 ? integers_in(given[0]) : integers_in(given);
        return made_by(name, nb::make_tuple(all), {Op(all)});
    };
    module.def(name, make, nb::arg(parameter), doc);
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
    if (!is_integer(given) || PyBool_Check(given.ptr()))
        refuse(PyExc_TypeError, "slice: an entry is an integer, a slice, None or ..., not %R",
               given.ptr());
    return integer(given, PyExc_IndexError);
}

struct slicer {};

operation slice(const slicer&, nb::handle index) {
    const auto given =
        PyTuple_Check(index.ptr()) ? nb::borrow<nb::tuple>(index) : nb::make_tuple(index);
    std::vector<opslib::slice_entry> entries;
    for (const nb::handle each : given) entries.push_back(slice_entry_of(each));
    return made_by("slice.__getitem__", nb::make_tuple(given), {opslib::slice_op(entries)});
}

operation roll(nb::handle shift, nb::handle axis) {
    const integers shifts = integers_in(shift), axes = integers_in(axis);
    return made_by("roll", nb::make_tuple(shifts, axes), {opslib::roll_op(shifts, axes)});
}

operation window(index_t axis, index_t size, index_t step) {
    return made_by("window", nb::make_tuple(axis, size, step),
                   {opslib::window_op(axis, size, step)});
}

opslib::pad_mode pad_mode_named(std::string_view mode) {
    using enum opslib::pad_mode;
    for (const auto& [name, known] : {std::pair{"constant", constant},
                                      {"edge", edge},
                                      {"reflect", reflect},
                                      {"symmetric", symmetric},
                                      {"wrap", wrap}})
        if (mode == name) return known;
    refuse(PyExc_ValueError,
           "pad: the mode is 'constant', 'edge', 'reflect', 'symmetric' or 'wrap', not '%s'",
           mode.data());
}

operation pad(nb::handle before, nb::handle after, std::string_view mode,
              std::variant<index_t, std::uint64_t, number> value) {
    const integers low = integers_in(before), high = integers_in(after);
    const opslib::pad_mode known = pad_mode_named(mode);
    const auto constant = [&](auto exact) { return opslib::pad_op::constant(low, high, exact); };
    return made_by("pad", nb::make_tuple(low, high, mode, value),
                   known == opslib::pad_mode::constant
                       ? operation{std::visit(constant, value), true}
                       : operation{opslib::pad_op(low, high, known)});
}

template <bool Repeats>
operation by_pattern(std::string_view pattern, const nb::kwargs& given) {
    const char* const function = Repeats ? "repeat" : "rearrange";
    std::vector<std::pair<std::string_view, index_t>> lengths;
    for (const auto& [name, length] : given) {
        if (!is_integer(length))
            refuse(PyExc_TypeError, "%s: the length of the axis %R is %R, not an integer", function,
                   name.ptr(), length.ptr());
        lengths.emplace_back(nb::cast<std::string_view>(name), integer(length));
    }
    return made_by(
        function, nb::make_tuple(pattern),
        {Repeats ? any_op::repeat(pattern, lengths) : any_op::rearrange(pattern, lengths)}, given);
}

operation cast(nb::handle dtype, bool round) {
    return made_by("cast", nb::make_tuple(dtype), cast_to(element_of(dtype), round),
                   keyword("round", round));
}

operation affine(number scale, number shift) {
    return made_by("affine", nb::make_tuple(scale, shift), {opslib::affine_op(scale, shift), true});
}

operation affine_along(const std::vector<number>& scale, const std::vector<number>& shift,
                       index_t axis) {
    return made_by("affine", nb::make_tuple(scale, shift),
                   {opslib::affine_op::along(axis, scale, shift), true}, keyword("axis", axis));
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

operation cast_to(element result, bool round) {
    opslib::float8_mode float8;
    if (std::string_view(name_of(result.type)).starts_with("float8"))
        float8 = {.saturate = round, .rounding = opslib::e8m0_rounding::nearest};
    const opslib::cast_mode mode = round ? opslib::cast_mode::round : opslib::cast_mode::truncate;
    return {any_op::cast(result.type, mode, float8), true, result};
}

void define_operations(nb::module_& module) {
    nb::class_<slicer>(module, "Slicer", "slice[...] is the Op for NumPy's basic indexing.")
        .def("__getitem__", &slice, "index"_a.none());
    module.attr("slice") = slicer{};

    define_of_integers<opslib::permute_op>(module, "permute", "axes", "As numpy.transpose.");
    define_of_integers<opslib::reshape_op>(module, "reshape", "shape", "As numpy.reshape.");
    define_of_integers<opslib::flip_op>(module, "flip", "axes", "Reverses the listed axes.");
    define_of_integers<opslib::broadcast_op>(module, "broadcast", "shape",
                                             "As numpy.broadcast_to.");
    define_of_integers<opslib::tile_op>(module, "tile", "repeats", "As numpy.tile.");
    module.def("roll", &roll, "shift"_a, "axis"_a, "As numpy.roll, along one axis or several.");
    module.def("window", &window, "axis"_a, "size"_a, "step"_a = 1,
               "Sliding windows, as torch.Tensor.unfold.");
    module.def("pad", &pad, "before"_a, "after"_a, "mode"_a = "constant", "value"_a = 0,
               "Adds an amount before and after each axis, in the modes of numpy.pad.");
    module.def("rearrange", &by_pattern<false>);
    module.def("repeat", &by_pattern<true>);

    module.def(
        "cast", &cast, "dtype"_a, nb::kw_only(), "round"_a = false,
        "Converts as astype does. With round=True it rounds to nearest even, and saturates.");
    module.def("affine", &affine, "scale"_a, "shift"_a = 0, "x * scale + shift, in the same type.");
    module.def("affine", &affine_along, "scale"_a, "shift"_a = nb::tuple(), nb::kw_only(), "axis"_a,
               "The same with a scale, and a shift, for each index of an axis.");
}

}  // namespace binding
