#include "copy.hpp"

#include <map>

#include "call.hpp"

namespace binding {
namespace {

using enum opslib::dtype;

// These operations are made once, so that their plans are found again.
const operation& casting_to(opslib::dtype type) {
    static std::map<opslib::dtype, operation> made;
    if (!made.contains(type)) made.emplace(type, cast_as_numpy({type}));
    return made.at(type);
}

// To the two parts of a complex number, along a new last axis.
const operation& casting_to_parts(opslib::dtype type) {
    const auto to_parts = [](opslib::dtype part) {
        return operation{casting_to(part).steps | opslib::unsqueeze_op({-1}) |
                             opslib::pad_op::from_onnx({0, 1}, {-1}),
                         true};
    };
    static const operation narrow = to_parts(f32), wide = to_parts(f64);
    return type == c64 ? narrow : wide;
}

bool is_complex(opslib::dtype type) { return type == c64 || type == c128; }

opslib::dtype part_of(opslib::dtype complex) { return complex == c64 ? f32 : f64; }

// As `astype`, it warns.
array real_parts(const array& src) {
    const nb::object numpy = nb::module_::import_("numpy");
    const nb::object category = nb::getattr(numpy, "exceptions", numpy).attr("ComplexWarning");
    if (PyErr_WarnEx(category.ptr(), "copy: a real type drops the imaginary parts", 1) != 0)
        throw nb::python_error();
    return read_array(src.object.attr("real"), "source");
}

}  // namespace

nb::object copy(nb::handle x, nb::handle dtype, nb::handle out, opslib::index_t threads) {
    const array src = read_array(x, "source");
    const opslib::dtype from = src.stored.type;
    std::optional<element> wanted;
    if (!dtype.is_none() && !(from == opaque && src.dtype.equal(dtype))) wanted = element_of(dtype);
    const opslib::dtype to = wanted ? wanted->type : from;
    const array dst = destination(src, src.shape, wanted, out);

    // opslib has no cast between real and complex numbers, but for those of `bool`.
    if (from == to)
        run(no_steps, src, dst, threads);
    else if (is_complex(from) && !is_complex(to) && to != boolean)
        run(casting_to(to), real_parts(src), dst, threads);
    else if (!is_complex(from) && is_complex(to) && dst.stored.type == to && dst.shape == src.shape)
        run(casting_to_parts(to), src, in_parts(dst, part_of(to)), threads);
    else
        run(casting_to(to), src, dst, threads);
    return dst.object;
}

}  // namespace binding
