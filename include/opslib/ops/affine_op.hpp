#pragma once

#include <opslib/ops/coefficients.hpp>

namespace opslib {

/// `x * scale + shift` for any numbers, rounded to the same element type as by `cast_op`.
/// Complex elements take complex coefficients.
class affine_op : public detail::built_in_op<affine_op> {
public:
    static constexpr std::string_view name = "affine";

    template <class In>
    using output_type = std::conditional_t<detail::numeric<In>, In, void>;

    OPSLIB_INLINE constexpr explicit affine_op(const detail::number& scale,
                                               const detail::number& shift = 0)
        : given_(scale, shift) {}
    OPSLIB_COPYABLE(affine_op);
    OPSLIB_INLINE constexpr ~affine_op() = default;

    /// One scale and one shift for each index of an axis. No shifts means 0s.
    OPSLIB_INLINE static constexpr affine_op along(index_t axis,
                                                   const detail::coefficient_list& scales,
                                                   const detail::coefficient_list& shifts = {}) {
        affine_op made(1);
        made.given_ = {axis, scales, shifts};
        return made;
    }

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const {
        return detail::spliced({name, detail::text_of(given_)});
    }
    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return detail::convert_trace(detail::formula::affine, detail::opaque, given_, view);
    }

    detail::coefficients given_;
};

}  // namespace opslib
