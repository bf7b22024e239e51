// Through the tensor's attributes, so that the module is built without PyTorch and suits any
// version of it.
#include "array.hpp"

namespace binding::torch {
namespace {

using namespace nb::literals;

// Null if the program has not imported it, and so has no tensor.
nb::handle package() { return PyDict_GetItemString(PyImport_GetModuleDict(), "torch"); }

bool is_instance(nb::handle object, const char* class_name) {
    const nb::handle torch = package();
    return torch && nb::hasattr(torch, class_name) &&
           nb::isinstance(object, nb::getattr(torch, class_name));
}

bool is_set(const nb::object& flag) { return nb::cast<bool>(flag); }

void check_plain(nb::handle tensor, const char* role) {
    const auto refuse_as = [&](const char* what) {
        refuse(PyExc_TypeError, "the %s is a tensor %s", role, what);
    };
    if (!is_set(tensor.attr("is_cpu")))
        refuse(PyExc_TypeError, "the %s is a tensor on the device '%S', not on the CPU", role,
               nb::object(tensor.attr("device")).ptr());
    if (is_set(tensor.attr("is_nested"))) refuse_as("that is nested");
    if (!tensor.attr("layout").is(package().attr("strided")))
        refuse(PyExc_TypeError, "the %s is a tensor of layout %S: call to_dense()", role,
               nb::object(tensor.attr("layout")).ptr());
    if (is_set(tensor.attr("is_quantized"))) refuse_as("that is quantized: call int_repr()");
    if (is_set(tensor.attr("is_neg")())) refuse_as("with its negative bit set: call resolve_neg()");
    if (is_set(tensor.attr("requires_grad")) && is_set(package().attr("is_grad_enabled")()))
        refuse_as("that requires grad, which opslib does not record: call detach()");
}

void* data_of(nb::handle tensor, const char* role) {
    try {
        return PyLong_AsVoidPtr(tensor.attr("data_ptr")().ptr());
    } catch (const nb::python_error& failure) {
        if (!failure.matches(PyExc_RuntimeError)) throw;
        refuse(PyExc_TypeError, "the %s is a tensor without memory of its own: %S", role,
               failure.value().ptr());
    }
}

array allocate(const array& like, const opslib::shape& shape, std::optional<element> wanted) {
    if (wanted && wanted->swapped)
        refuse(PyExc_TypeError, "PyTorch has no tensors of another byte order than the host's");
    const nb::object dtype =
        wanted ? nb::getattr(package(), name_of(wanted->type), nb::none()) : like.dtype;
    if (dtype.is_none())
        refuse(PyExc_TypeError, "this version of PyTorch has no %s", name_of(wanted->type));
    nb::list extents;
    for (const opslib::index_t extent : shape) extents.append(extent);
    try {
        return read(package().attr("empty")(extents, "dtype"_a = dtype, "device"_a = "cpu"),
                    "result");
    } catch (const nb::python_error& failure) {
        if (!failure.matches(PyExc_RuntimeError)) throw;
        refuse(PyExc_MemoryError, "there is no memory for the result: %S", failure.value().ptr());
    }
}

}  // namespace

bool is_tensor(nb::handle object) { return is_instance(object, "Tensor"); }

array read(nb::handle object, const char* role) {
    check_plain(object, role);
    array seen;
    seen.object = nb::borrow(object);
    seen.dtype = object.attr("dtype");
    seen.allocate = &allocate;
    seen.data = data_of(object, role);
    seen.stored = element_of(seen.dtype);
    seen.element_size = nb::cast<std::uint32_t>(object.attr("element_size")());
    seen.conjugated = is_set(object.attr("is_conj")());
    const nb::object extents = object.attr("shape");
    check_rank(nb::len(extents), role);
    for (const nb::handle extent : extents) seen.shape.push_back(nb::cast<opslib::index_t>(extent));
    for (const nb::handle stride : object.attr("stride")())
        seen.byte_strides.push_back(nb::cast<opslib::index_t>(stride) * seen.element_size);
    return seen;
}

bool is_dtype(nb::handle object) { return is_instance(object, "dtype"); }

element element_of(nb::handle dtype) {
    constexpr std::string_view prefix = "torch.";
    return {type_named(std::string_view(nb::str(dtype).c_str()).substr(prefix.size()))};
}

}  // namespace binding::torch
