// The module `opslib._core`: its calls, and their exceptions.
#include <nanobind/stl/string.h>

#include "call.hpp"
#include "copy.hpp"

#include <opslib/version.hpp>

namespace binding {
namespace {

using namespace nb::literals;

PyObject* exception_for(opslib::errc cause) {
    switch (cause) {
        case opslib::errc::out_of_range: return PyExc_IndexError;
        case opslib::errc::unsupported: return PyExc_TypeError;
        case opslib::errc::out_of_memory: return PyExc_MemoryError;
        default: return PyExc_ValueError;
    }
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const opslib::error& refusal) {
        PyErr_SetString(exception_for(refusal.code()), refusal.what());
    }
}

nb::object apply(const operation& op, nb::handle x, nb::handle out, opslib::index_t threads) {
    const array src = read_array(x, "source");
    const array dst = destination(src, *opslib::infer_shape(op.steps, src.shape), op.result, out);
    run(op, src, dst, threads);
    return dst.object;
}

operation chain(const operation& first, const operation& second) {
    return {first.steps | second.steps, first.uses_values || second.uses_values,
            second.result ? second.result : first.result, first.recipe + second.recipe};
}

void unpickle(operation* made, const nb::tuple& recipe) {
    const nb::object module = nb::module_::import_("opslib._core");
    const nb::object getter_of = nb::module_::import_("operator").attr("attrgetter");
    operation whole{.recipe = nb::tuple()};
    for (const nb::handle step : recipe) {
        const nb::object arguments = step[1], keywords = step[2];
        const nb::object next = getter_of(step[0])(module)(*arguments, **keywords);
        whole = chain(whole, nb::cast<const operation&>(next));
    }
    new (made) operation(whole);
}

void define(nb::module_& module) {
    numpy::import();
    nb::set_leak_warnings(false);  // other packages keep modules alive at exit, with their Ops
    nb::register_exception_translator(&translate);

    module.attr("__version__") =
        nb::str("{}.{}.{}")
            .format(OPSLIB_VERSION_MAJOR, OPSLIB_VERSION_MINOR, OPSLIB_VERSION_PATCH);
    module.def(
        "instruction_set", [] { return std::string(opslib::dispatch_t::instruction_set()); },
        "The instruction set whose kernels this processor gets, such as 'avx2'.");

    module.def("copy", &copy, "x"_a.none(), "dtype"_a = nb::none(), nb::kw_only(),
               "out"_a = nb::none(), "threads"_a = 1,
               "A dense copy of x, or out with x's elements. dtype converts as astype does.");

    nb::class_<operation>(module, "Op", "A chain of steps. a | b does a, then b.")
        .def("__call__", &apply, "x"_a.none(), nb::kw_only(), "out"_a = nb::none(), "threads"_a = 1)
        .def("__or__", &chain, nb::is_operator())
        .def("__getstate__", [](const operation& op) { return op.recipe; })
        .def("__setstate__", &unpickle)
        .def("__repr__", [](const operation& op) { return opslib::to_string(op.steps); });
    define_operations(module);
}

}  // namespace
}  // namespace binding

NB_MODULE(_core, module) { binding::define(module); }
