// `quantize_op` and its inverse.
#pragma once

#include <opslib/ops/coefficients.hpp>

namespace opslib {

/// ONNX QuantizeLinear, from any real type: `round(x / scale) + zero_point`, to nearest even and
/// saturated. NaN gives 0. For an 8-bit float it is `x / scale + zero_point`, rounded as by
/// `cast_op`. A scale must be finite and not 0, and a zero point a value of `Q`.
template <class Q>
class quantize_op
    : public detail::scaling_op<quantize_op<Q>, detail::formula::quantize, detail::dtype_of<Q>> {
    static_assert(detail::is_quantized(detail::dtype_of<Q>),
                  "Quantise to an integer type, or to an 8-bit float with a sign.");

public:
    static constexpr std::string_view name = "quantize";

    template <class In>
    using output_type = detail::converted_t<detail::formula::quantize, In, Q>;

    OPSLIB_INLINE constexpr explicit quantize_op(const detail::number& scale,
                                                 const detail::number& zero_point = 0)
        : quantize_op::scaling_op({scale, zero_point}) {}
    template <std::same_as<quantization> Given>
    OPSLIB_INLINE explicit quantize_op(const Given& given)
        : quantize_op::scaling_op(detail::coefficients(given)) {}
    OPSLIB_COPYABLE(quantize_op);
    OPSLIB_INLINE constexpr ~quantize_op() = default;
};

/// ONNX DequantizeLinear, from what `quantize_op` gives: `(x - zero_point) * scale`. A scale must
/// be finite, and a zero point a value of the input's type.
template <class F>
class dequantize_op : public detail::scaling_op<dequantize_op<F>, detail::formula::dequantize,
                                                detail::dtype_of<F>> {
    static_assert(detail::floating_number<F> && !detail::float8_number<F>,
                  "Dequantise to half, bfloat16, float or double.");

public:
    static constexpr std::string_view name = "dequantize";

    template <class In>
    using output_type = detail::converted_t<detail::formula::dequantize, In, F>;

    OPSLIB_INLINE constexpr explicit dequantize_op(const detail::number& scale,
                                                   const detail::number& zero_point = 0)
        : dequantize_op::scaling_op({scale, zero_point}) {}
    template <std::same_as<quantization> Given>
    OPSLIB_INLINE explicit dequantize_op(const Given& given)
        : dequantize_op::scaling_op(detail::coefficients(given)) {}
    OPSLIB_COPYABLE(dequantize_op);
    OPSLIB_INLINE constexpr ~dequantize_op() = default;
};

}  // namespace opslib
