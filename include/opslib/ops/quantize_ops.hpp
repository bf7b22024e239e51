// `quantize_op` and its inverse.
#pragma once

#include <opslib/ops/coefficients.hpp>

namespace opslib {
namespace detail {

template <class Q>
inline constexpr dtype quantized_dtype = std::same_as<Q, float4_e2m1> ? float4_values : dtype_of<Q>;

}  // namespace detail

/// ONNX QuantizeLinear, from any real type: `round(x / scale) + zero_point`, to nearest even and
/// saturated. NaN gives 0. For an 8-bit float it is `x / scale + zero_point`, rounded as by
/// `cast_op`. For `float4_e2m1` that sum is given as a `float`, for `pack_op` to round. A scale
/// must be finite and not 0, and a zero point a value of `Q`. Those of `blocked` are not checked,
/// and there a scale of 0 gives the zero point.
template <class Q>
class quantize_op : public detail::scaling_op<quantize_op<Q>, detail::formula::quantize,
                                              detail::quantized_dtype<Q>> {
    static_assert(detail::is_quantized(detail::dtype_of<Q>) || std::same_as<Q, float4_e2m1>,
                  "Quantise to an integer type, an 8-bit float with a sign or float4_e2m1. For "
                  "int4 and uint4, quantise to std::int8_t or std::uint8_t and then pack.");

public:
    static constexpr std::string_view name = "quantize";

    template <class In>
    using output_type = std::conditional_t<std::same_as<Q, float4_e2m1>,
                                           detail::converted_t<detail::formula::affine, In, float>,
                                           detail::converted_t<detail::formula::quantize, In, Q>>;

    OPSLIB_INLINE constexpr explicit quantize_op(const detail::number& scale,
                                                 const detail::number& zero_point = 0)
        : quantize_op::scaling_op({scale, zero_point}) {}
    template <std::same_as<quantization> Given>
    OPSLIB_INLINE explicit quantize_op(const Given& given)
        : quantize_op::scaling_op(detail::coefficients(given)) {}
    OPSLIB_COPYABLE(quantize_op);
    OPSLIB_INLINE constexpr ~quantize_op() = default;
};

/// ONNX DequantizeLinear, from integers, 8-bit floats with a sign, or what `unpack_op` gives:
/// `(x - zero_point) * scale`. A scale must be finite, and a zero point a value of the input's
/// type. Those of `blocked` are not checked.
template <class F>
class dequantize_op : public detail::scaling_op<dequantize_op<F>, detail::formula::dequantize,
                                                detail::dtype_of<F>> {
    static_assert(detail::floating_number<F> && !detail::float8_number<F>,
                  "Dequantise to half, bfloat16, float or double.");

public:
    static constexpr std::string_view name = "dequantize";

    template <class In>
    using output_type = std::conditional_t<std::same_as<In, detail::marked<float>>, F,
                                           detail::converted_t<detail::formula::dequantize, In, F>>;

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
