#pragma once

#include <opslib/ops/coefficients.hpp>

namespace opslib {

/// How a cast arrives at an integer type. In both modes a float that is out of range saturates, and
/// NaN gives 0. Casts to other types are the same in both.
enum class cast_mode {
    round,     ///< Floats round to nearest even, and integers saturate.
    truncate,  ///< Floats lose their fraction, and integers wrap: ONNX's Cast, NumPy's `astype`.
};

namespace detail::inline OPSLIB_ISA {

// What follows the name and the type of a cast.
inline std::string text_of(cast_mode mode) {
    switch (mode) {
        case cast_mode::round: return {};
        case cast_mode::truncate: return "(truncate)";
    }
    return spliced({"(mode ", std::to_string(static_cast<int>(mode)), ")"});
}

constexpr status cast_trace(dtype to, cast_mode mode, trace& view) {
    switch (mode) {
        case cast_mode::round: return convert_trace(formula::cast, to, {}, view);
        case cast_mode::truncate: return convert_trace(formula::truncate, to, {}, view);
    }
    return {errc::invalid_argument, "{} is not a cast_mode", static_cast<int>(mode)};
}

}  // namespace detail::inline OPSLIB_ISA

/// Converts among integers, `half`, `bfloat16`, `float` and `double`, between the two complex
/// types, or between `bool` and any of these. To a floating type it rounds once, to nearest even,
/// and to an integer as the mode says. All but zero is true, and true is 1.
template <class U>
class cast_op : public detail::built_in_op<cast_op<U>> {
    static_assert(detail::dtype_of<U> != detail::opaque,
                  "Cast to bool, an integer, half, bfloat16, float, double or std::complex.");

public:
    static constexpr std::string_view name = "cast";

    template <class In>
    using output_type = detail::converted_t<detail::formula::cast, In, U>;

    /// With `cast_mode::round`.
    OPSLIB_INLINE constexpr cast_op() = default;
    OPSLIB_INLINE constexpr explicit cast_op(cast_mode mode) : mode_(mode) {}

private:
    friend detail::internals;
    friend detail::op_access;

    OPSLIB_INLINE constexpr const cast_mode& inner() const { return mode_; }
    OPSLIB_INLINE std::string text() const {
        return detail::text_with_type(name, detail::dtype_of<U>) + detail::text_of(mode_);
    }
    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return detail::cast_trace(detail::dtype_of<U>, mode_, view);
    }
    OPSLIB_INLINE static constexpr status map_type(dtype& type) {
        return detail::convert_type(detail::formula::cast, detail::dtype_of<U>, type);
    }

    cast_mode mode_ = cast_mode::round;
};

}  // namespace opslib
