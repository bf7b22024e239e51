#pragma once

#include <opslib/ops/coefficients.hpp>

namespace opslib {

/// How a cast arrives at an integer type. In both modes a float that is out of range saturates, and
/// NaN gives 0. Casts to other types are the same in both.
enum class cast_mode {
    round,     ///< Floats round to nearest even, and integers saturate.
    truncate,  ///< Floats lose their fraction, and integers wrap: ONNX's Cast, NumPy's `astype`.
};

namespace detail {

struct cast_modes {
    cast_mode integers = cast_mode::round;
    float8_mode float8 = {};
};

inline namespace OPSLIB_ISA {

// What follows the name and the type of a cast.
inline std::string text_of(const cast_modes& modes) {
    std::string text;
    const auto add = [&](std::string_view word) {
        text.append(text.empty() ? "(" : ", ").append(word);
    };
    if (modes.integers == cast_mode::truncate)
        add("truncate");
    else if (modes.integers != cast_mode::round)
        add(spliced({"mode ", std::to_string(static_cast<int>(modes.integers))}));
    if (!modes.float8.saturate) add("no saturation");
    if (modes.float8.rounding == e8m0_rounding::down) add("round down");
    if (modes.float8.rounding == e8m0_rounding::nearest) add("round to nearest");
    if (!text.empty()) text.append(")");
    return text;
}

constexpr status cast_trace(dtype to, const cast_modes& modes, trace& view) {
    if (modes.integers != cast_mode::round && modes.integers != cast_mode::truncate)
        return {errc::invalid_argument, "{} is not a cast_mode", static_cast<int>(modes.integers)};
    if (modes.float8.rounding > e8m0_rounding::nearest)
        return {errc::invalid_argument, "{} is not an e8m0_rounding",
                static_cast<int>(modes.float8.rounding)};
    return convert_trace(modes.integers == cast_mode::round ? formula::cast : formula::truncate, to,
                         {}, view, modes.float8);
}

}  // namespace OPSLIB_ISA
}  // namespace detail

/// Converts among integers and floats, between the two complex types, or between `bool` and any of
/// these. It rounds once: to an integer as the `cast_mode` says, to an 8-bit float as the
/// `float8_mode` says, and otherwise to nearest even. All but zero is true, and true is 1.
template <class U>
class cast_op : public detail::built_in_op<cast_op<U>> {
    static_assert(
        detail::dtype_of<U> != detail::opaque,
        "Cast to bool, an integer, an 8-bit float, half, bfloat16, float, double or std::complex.");

public:
    static constexpr std::string_view name = "cast";

    template <class In>
    using output_type = detail::converted_t<detail::formula::cast, In, U>;

    /// With `cast_mode::round`.
    OPSLIB_INLINE constexpr cast_op() = default;
    OPSLIB_INLINE constexpr explicit cast_op(cast_mode mode, float8_mode float8 = {})
        : modes_{mode, float8} {}
    OPSLIB_INLINE constexpr explicit cast_op(float8_mode float8) : modes_{.float8 = float8} {}

private:
    friend detail::internals;
    friend detail::op_access;

    OPSLIB_INLINE constexpr const detail::cast_modes& inner() const { return modes_; }
    OPSLIB_INLINE std::string text() const {
        return detail::text_with_type(name, detail::dtype_of<U>) + detail::text_of(modes_);
    }
    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return detail::cast_trace(detail::dtype_of<U>, modes_, view);
    }
    OPSLIB_INLINE static constexpr status map_type(dtype& type) {
        return detail::convert_type(detail::formula::cast, detail::dtype_of<U>, type);
    }

    detail::cast_modes modes_{};
};

}  // namespace opslib
