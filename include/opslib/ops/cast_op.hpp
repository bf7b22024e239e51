#pragma once

#include <opslib/ops/coefficients.hpp>

namespace opslib {

/// Converts among integers, `half`, `bfloat16`, `float` and `double`, or between the two complex
/// types. Narrowing rounds once, to nearest even; to an integer it also saturates, and NaN gives 0.
template <class U>
class cast_op : public detail::built_in_op<cast_op<U>> {
    static_assert(detail::numeric<U>,
                  "Cast to an integer, half, bfloat16, float, double or std::complex.");

public:
    static constexpr std::string_view name = "cast";

    template <class In>
    using output_type = detail::converted_t<detail::formula::cast, In, U>;

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const {
        return detail::text_with_type(name, detail::dtype_of<U>);
    }
    OPSLIB_INLINE static constexpr status map_source(detail::trace& view) {
        return detail::convert_trace(detail::formula::cast, detail::dtype_of<U>, {}, view);
    }
    OPSLIB_INLINE static constexpr status map_type(dtype& type) {
        return detail::convert_type(detail::formula::cast, detail::dtype_of<U>, type);
    }
};

}  // namespace opslib
