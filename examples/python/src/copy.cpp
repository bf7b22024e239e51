#include "copy.hpp"

#include <map>

#include "call.hpp"

namespace binding {
namespace {

using enum opslib::dtype;

// These operations are made once, so that their plans are found again.
const operation& casting_to(opslib::dtype type) {
    static std::map<opslib::dtype, operation> made;
    if (!made.contains(type)) made.emplace(type, cast_to({type}, false));
    return made.at(type);
}

bool is_complex(opslib::dtype type) { return type == c64 || type == c128; }

// A cast to the type of the parts, and a 0 after each along a new last axis.
void run_to_complex(opslib::dtype type, const array& src, const array& dst,
                    opslib::index_t threads) {
    const auto to_parts = [](opslib::dtype part) {
        return operation{casting_to(part).steps | opslib::unsqueeze_op({-1}) |
                             opslib::pad_op::from_onnx({0, 1}, {-1}),
                         true};
    };
    static const operation narrow = to_parts(f32), wide = to_parts(f64);
    // A refusal speaks of the complex numbers, not of their parts.
    if (dst.stored.type != type || dst.shape != src.shape)
        opslib::can_run(opslib::dispatch, no_steps.steps,
                        opslib::any_view(nullptr, type, src.shape), view_of_elements(dst))
            .check();
    run(type == c64 ? narrow : wide, src, in_parts(dst, type == c64 ? f32 : f64), threads);
}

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
    else if (!is_complex(from) && is_complex(to))
        run_to_complex(to, src, dst, threads);
    else
        run(casting_to(to), src, dst, threads);
    return dst.object;
}

}  // namespace binding
