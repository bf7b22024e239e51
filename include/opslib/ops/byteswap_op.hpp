#pragma once

#include <opslib/ops/coefficients.hpp>

namespace opslib {

/// Reverses the bytes of each number, and keeps every bit. A complex element is two numbers, which
/// stay in their order. Elements of one byte do not change.
class byteswap_op : public detail::built_in_op<byteswap_op> {
public:
    static constexpr std::string_view name = "byteswap";

    template <class In>
    using output_type = detail::converted_t<detail::formula::byteswap, In>;

private:
    friend detail::op_access;

    OPSLIB_INLINE static constexpr status map_source(detail::trace& view) {
        return detail::convert_trace(detail::formula::byteswap, detail::opaque, {}, view);
    }
    OPSLIB_INLINE static constexpr status map_type(dtype& type) {
        return detail::convert_type(detail::formula::byteswap, detail::opaque, type);
    }
};

}  // namespace opslib
