#pragma once

#include <opslib/core/chain.hpp>
#include <opslib/ops/coefficients.hpp>

namespace opslib {

/// Last in a chain, or beside `into_op`: `dst = alpha * x + beta * dst`, for any numbers. With
/// `beta` zero, `dst` is not read. Complex elements take complex coefficients.
class accumulate_op : public detail::built_in_op<accumulate_op> {
public:
    static constexpr std::string_view name = "accumulate";

    template <class In>
    using output_type = detail::converted_t<detail::formula::accumulate, In>;

    OPSLIB_INLINE constexpr accumulate_op(const detail::number& alpha, const detail::number& beta)
        : alpha_(alpha), beta_(beta) {}
    OPSLIB_COPYABLE(accumulate_op);

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const {
        return detail::spliced({name, detail::text_of(detail::coefficients(alpha_, beta_))});
    }
    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        if (beta_.real != 0 || beta_.imaginary != 0)
            return detail::convert_trace(detail::formula::accumulate, detail::opaque,
                                         {alpha_, beta_}, view);
        detail::number nothing;  // adding -0 keeps the sign of a zero
        nothing.real = nothing.imaginary = -0.0;
        return detail::convert_trace(detail::formula::affine, detail::opaque, {alpha_, nothing},
                                     view);
    }
    OPSLIB_INLINE static constexpr status map_type(dtype& type) {
        return detail::convert_type(detail::formula::accumulate, detail::opaque, type);
    }

    detail::number alpha_;
    detail::number beta_;
};

}  // namespace opslib
