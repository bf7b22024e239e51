#pragma once

#include <opslib/ops/coefficients.hpp>

namespace opslib {

/// `x * scale + shift` for any numbers, rounded to the same element type as by `cast_op`.
/// Complex elements take complex coefficients.
class affine_op : public detail::scaling_op<affine_op, detail::formula::affine, detail::opaque> {
public:
    static constexpr std::string_view name = "affine";

    template <class In>
    using output_type = detail::converted_t<detail::formula::affine, In>;

    OPSLIB_INLINE constexpr explicit affine_op(const detail::number& scale,
                                               const detail::number& shift = 0)
        : scaling_op({scale, shift}) {}
    OPSLIB_COPYABLE(affine_op);
    OPSLIB_INLINE constexpr ~affine_op() = default;
};

}  // namespace opslib
