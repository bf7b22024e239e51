#pragma once

#include <opslib/ops/coefficients.hpp>

namespace opslib {

/// Negates the imaginary part of complex elements, and leaves real ones as they are.
class conjugate_op : public detail::built_in_op<conjugate_op> {
public:
    static constexpr std::string_view name = "conjugate";

    template <class In>
    using output_type = detail::converted_t<detail::formula::conjugate, In>;

private:
    friend detail::op_access;

    OPSLIB_INLINE static constexpr status map_source(detail::trace& view) {
        return detail::convert_trace(detail::formula::conjugate, detail::opaque, {}, view);
    }
    OPSLIB_INLINE static constexpr status map_type(dtype& type) {
        return detail::convert_type(detail::formula::conjugate, detail::opaque, type);
    }
};

}  // namespace opslib
