#pragma once

#include <opslib/ops/coefficients.hpp>

namespace opslib {

/// ONNX DequantizeLinear, from any integer type: `(x - zero_point) * scale`. A scale must be
/// finite, and a zero point a value of the input's type.
template <class F>
class dequantize_op : public detail::built_in_op<dequantize_op<F>> {
    static_assert(detail::floating_number<F>, "Dequantise to half, bfloat16, float or double.");

public:
    static constexpr std::string_view name = "dequantize";

    template <class In>
    using output_type = std::conditional_t<detail::integer_number<In>, F, void>;

    OPSLIB_INLINE constexpr explicit dequantize_op(const detail::number& scale,
                                                   const detail::number& zero_point = 0)
        : given_(scale, zero_point) {}
    template <std::same_as<quantization> Given>
    OPSLIB_INLINE explicit dequantize_op(const Given& given) : given_(given) {}
    OPSLIB_COPYABLE(dequantize_op);
    OPSLIB_INLINE constexpr ~dequantize_op() = default;

    /// One scale and one zero point for each index of an axis. No zero points means 0s.
    OPSLIB_INLINE static constexpr dequantize_op along(
        index_t axis, const detail::coefficient_list& scales,
        const detail::coefficient_list& zero_points = {}) {
        dequantize_op made(1);
        made.given_ = {axis, scales, zero_points};
        return made;
    }

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const {
        return detail::text_with_type<F>(name) + detail::text_of(given_);
    }
    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return detail::convert_trace(detail::formula::dequantize, detail::dtype_of<F>, given_,
                                     view);
    }

    detail::coefficients given_;
};

}  // namespace opslib
