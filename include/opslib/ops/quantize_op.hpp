#pragma once

#include <opslib/ops/coefficients.hpp>

namespace opslib {

/// ONNX QuantizeLinear, from any real type: `round(x / scale) + zero_point`, to nearest even and
/// saturated. NaN gives 0. A scale must be finite and not 0, and a zero point a value of `Q`.
template <class Q>
class quantize_op : public detail::built_in_op<quantize_op<Q>> {
    static_assert(detail::integer_number<Q>, "Quantise to an integer type.");

public:
    static constexpr std::string_view name = "quantize";

    template <class In>
    using output_type = std::conditional_t<detail::real_number<In>, Q, void>;

    OPSLIB_INLINE constexpr explicit quantize_op(const detail::number& scale,
                                                 const detail::number& zero_point = 0)
        : given_(scale, zero_point) {}
    template <std::same_as<quantization> Given>
    OPSLIB_INLINE explicit quantize_op(const Given& given) : given_(given) {}
    OPSLIB_COPYABLE(quantize_op);
    OPSLIB_INLINE constexpr ~quantize_op() = default;

    /// One scale and one zero point for each index of an axis. No zero points means 0s.
    OPSLIB_INLINE static constexpr quantize_op along(
        index_t axis, const detail::coefficient_list& scales,
        const detail::coefficient_list& zero_points = {}) {
        quantize_op made(1);
        made.given_ = {axis, scales, zero_points};
        return made;
    }

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const {
        return detail::text_with_type<Q>(name) + detail::text_of(given_);
    }
    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return detail::convert_trace(detail::formula::quantize, detail::dtype_of<Q>, given_, view);
    }

    detail::coefficients given_;
};

}  // namespace opslib
