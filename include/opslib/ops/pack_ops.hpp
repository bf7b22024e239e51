// `pack_op` and its inverse. Each is a conversion along a new last axis, of a byte's two nibbles.
#pragma once

#include <opslib/ops/cast_op.hpp>
#include <opslib/ops/reshape_op.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

constexpr status check_last_axis(const trace& view) {
    if (view.on_conversion) return *view.on_conversion;
    if (view.axes.empty() || view.axes.size() == max_rank)
        return {errc::invalid_argument, "takes 1 to {} axes, but the tensor has {}", max_rank - 1,
                view.axes.size()};
    return {};
}

constexpr status unpack_trace(dtype values, trace& view) {
    if (const status valid = check_last_axis(view); !valid) return valid;
    shape out = view.extents();
    if (out.back() != unknown && !multiply(out.back(), 2)) return extent_overflows(out.size() - 1);
    view.axes.push_back({2, 1, no_axis});
    const status converted = convert_trace(formula::unpack, values, {-1, {0, 4}, {}}, view);
    return converted ? reshape_trace(out, false, view) : converted;
}

// Casts to what the formula `pack` takes, and gives the mask for that formula.
inline result<int> cast_for_packing(dtype values, cast_mode mode, trace& view) {
    const pipeline& call = *view.call;
    if (call.packing())
        return status(errc::unsupported, "a chain can pack only once: run it in two parts");
    const bool wraps =
        mode == cast_mode::truncate && is_integer(call.output_type) && is_integer(values);
    if (wraps) values = dtype::u8;
    // By way of a float, a double would round twice.
    if (values == dtype::f32 && call.output_type == dtype::f64) values = dtype::f64;
    if (const status cast = cast_trace(values, {mode}, view); !cast) return cast;
    return wraps ? 15 : 255;
}

constexpr status pack_trace(dtype values, cast_mode mode, trace& view) {
    if (const status valid = check_last_axis(view); !valid) return valid;
    shape pairs = view.extents();
    if (const index_t count = pairs.back(); count != unknown) {
        if (count % 2 != 0)
            return {errc::invalid_argument,
                    "axis {} has the odd extent {}, but a byte takes two elements: pad it first",
                    pairs.size() - 1, count};
        pairs.back() = count / 2;
    }
    pairs.push_back(2);
    int mask = 0;
    if (view.call) {
        const result<int> cast = cast_for_packing(values, mode, view);
        if (!cast) return cast.error();
        mask = *cast;
    }
    status outcome = view.call ? status() : cast_trace(values, {mode}, view);
    if (outcome) outcome = reshape_trace(pairs, false, view);
    if (outcome)
        outcome = convert_trace(formula::pack, dtype::u8, {-1, {0, 4}, {mask, mask}}, view);
    if (outcome) erase(view.axes, view.axes.size() - 1);
    return outcome;
}

}  // namespace detail::inline OPSLIB_ISA

/// From bytes of shape (..., n) to their 4-bit numbers, of shape (..., 2n): `std::int8_t` for
/// `int4`, `std::uint8_t` for `uint4` and `float` for `float4_e2m1`. A byte's low half comes first.
template <class Format>
class unpack_op : public detail::built_in_op<unpack_op<Format>> {
    static_assert(detail::nibble_format<Format>, "Unpack int4, uint4 or float4_e2m1.");

    static constexpr bool is_float4 = std::same_as<Format, float4_e2m1>;
    static constexpr dtype values = detail::dtype_of<detail::unpacked_t<Format>>;

public:
    static constexpr std::string_view name = "unpack";

    template <class In>
    using output_type = std::conditional_t<
        detail::dtype_of<In> == dtype::u8,
        std::conditional_t<is_float4, detail::marked<float>, detail::unpacked_t<Format>>, void>;

private:
    friend detail::op_access;

    static constexpr detail::type_set further_types = detail::set_of(detail::nibbles);

    OPSLIB_INLINE static std::string text() {
        return detail::spliced({name, "<", detail::format_name(values), ">"});
    }
    OPSLIB_INLINE static constexpr status map_source(detail::trace& view) {
        return detail::unpack_trace(values, view);
    }
    OPSLIB_INLINE static constexpr status map_type(dtype& type) {
        const status mapped = detail::convert_type(detail::formula::unpack, values, type);
        if (mapped && is_float4) type = detail::float4_values;
        return mapped;
    }
};

/// The inverse of `unpack_op`, from any real type of shape (..., 2n) to bytes of shape (..., n). It
/// rounds and saturates, or truncates and wraps, as `cast_op` does. NaN gives a zero.
template <class Format>
class pack_op : public detail::built_in_op<pack_op<Format>> {
    static_assert(detail::nibble_format<Format>, "Pack int4, uint4 or float4_e2m1.");

    static constexpr dtype values = detail::dtype_of<detail::unpacked_t<Format>>;

public:
    static constexpr std::string_view name = "pack";

    template <class In>
    using output_type = detail::converted_t<detail::formula::cast, In, std::uint8_t>;

    /// With `cast_mode::round`.
    OPSLIB_INLINE constexpr pack_op() = default;
    OPSLIB_INLINE constexpr explicit pack_op(cast_mode mode) : mode_(mode) {}

private:
    friend detail::op_access;

    static constexpr detail::type_set further_types =
        detail::set_of(detail::nibbles) | detail::set_of(values);

    OPSLIB_INLINE std::string text() const {
        return detail::spliced({name, "<", detail::format_name(values), ">",
                                detail::text_of(detail::cast_modes{mode_})});
    }
    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return detail::pack_trace(values, mode_, view);
    }
    OPSLIB_INLINE static constexpr status map_type(dtype& type) {
        const status mapped = detail::convert_type(detail::formula::cast, values, type);
        if (mapped) type = dtype::u8;
        return mapped;
    }

    cast_mode mode_ = cast_mode::round;
};

}  // namespace opslib
