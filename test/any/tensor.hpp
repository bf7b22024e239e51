// Tensors of any element type for the tests of <opslib/any.hpp>.
#pragma once

#include "api/checks.hpp"

namespace opslib::test {

/// Owns row-major elements.
struct any_tensor {
    dtype type;
    shape extents;
    std::vector<std::byte> bytes;

    any_tensor(dtype of, const shape& given)
        : type(of),
          extents(given),
          bytes(*dtype_size(of) * detail::as_size(given.count()), std::byte{0x5a}) {}

    /// Holds the numbers, cast to the type.
    any_tensor(dtype of, const shape& given, const std::vector<double>& values)
        : any_tensor(of, given) {
        run(reference, any_op::cast(of), view(values, given), all()).check();
    }

    any_view all() { return {bytes, type, extents}; }

    std::vector<double> values() {
        std::vector<double> found(detail::as_size(extents.count()));
        run(reference, any_op::cast(dtype::f64), all(), view(found, extents)).check();
        return found;
    }

    bool is_untouched() const { return bytes == any_tensor(type, extents).bytes; }
};

using reals = std::vector<double>;

/// The result of a chain, on which the reference and `cpu` must agree.
inline any_tensor result_of(const any_op& chain, any_tensor src) {
    any_tensor dst(*infer_dtype(chain, src.type), *infer_shape(chain, src.extents));
    any_tensor expected = dst;
    run(reference, chain, src.all(), expected.all()).check();
    run(cpu, chain, src.all(), dst.all()).check();
    EXPECT_EQ(dst.bytes, expected.bytes) << chain;
    return dst;
}

}  // namespace opslib::test
