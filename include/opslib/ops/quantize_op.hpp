#pragma once

#include <opslib/ops/coefficients.hpp>

namespace opslib {

/// ONNX QuantizeLinear, from any real type: `round(x / scale) + zero_point`, to nearest even and
/// saturated. NaN gives 0. A scale must be finite and not 0, and a zero point a value of `Q`.
template <class Q>
class quantize_op
    : public detail::scaling_op<quantize_op<Q>, detail::formula::quantize, detail::dtype_of<Q>> {
    static_assert(detail::integer_number<Q>, "Quantise to an integer type.");

public:
    static constexpr std::string_view name = "quantize";

    template <class In>
    using output_type = std::conditional_t<detail::real_number<In>, Q, void>;

    OPSLIB_INLINE constexpr explicit quantize_op(const detail::number& scale,
                                                 const detail::number& zero_point = 0)
        : quantize_op::scaling_op({scale, zero_point}) {}
    template <std::same_as<quantization> Given>
    OPSLIB_INLINE explicit quantize_op(const Given& given)
        : quantize_op::scaling_op(detail::coefficients(given)) {}
    OPSLIB_COPYABLE(quantize_op);
    OPSLIB_INLINE constexpr ~quantize_op() = default;
};

}  // namespace opslib
