// From floats or halves to a vector of 8-bit floats. Halves are worked on as their high and their
// low bytes, so that each instruction serves all the codes.
#pragma once

#include <opslib/cpu/convert/number_primitives.hpp>
#include <opslib/numeric/element_types.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The bytes of two vectors of halves: in each lane, those of `a` and then of `b`.
struct half_bytes {
    octets signs;
    octets high;        // without the sign
    signed_octets low;  // less 128, as only signed bytes can be compared

    OPSLIB_INLINE half_bytes(ints a, ints b) {
        octets even, odd;
        unzip<1>(octets(a), octets(b), even, odd);
        signs = odd & 0x80;
        high = odd & 0x7f;
        low = signed_octets(even ^ 0x80);
    }

    OPSLIB_INLINE bool are_finite() const { return !any_top_bit(high + 4); }
    OPSLIB_INLINE octets nans() const {
        return octets(signed_octets(high + octets(low == -128)) > 0x7b);
    }

    // These two round to nearest even.
    OPSLIB_INLINE octets without_8_bits() const {
        return high - octets(low > -signed_octets(high & 1));
    }
    OPSLIB_INLINE octets without_7_bits() const {
        return high + high - exceeds(low, 0x40 - 128) - exceeds(low, 0xbf - 128);
    }
};

// With 4 bits of exponent, the halves that round to subnormals have one of 16 high bytes, and each
// of those leads to one code or two. They are counted as `without_7_bits` counts the normal ones.
struct subnormal_steps {
    std::uint8_t zero;
    std::uint8_t first_high;
    byte_table lower{};
    byte_table last_low{};  // that leads to the lower, less 128

    constexpr explicit subnormal_steps(float8_format format)
        : zero(static_cast<std::uint8_t>(8 * (binary16::bias - format.bias))),
          first_high(static_cast<std::uint8_t>(zero / 2 - 12)) {
        for (unsigned i = 0; i < lane_bytes; ++i) {
            const auto code_at = [&](unsigned low) {
                return narrowed_code(
                    format, convert_float<binary64, binary16>((first_high + i) << 8 | low), {});
            };
            lower.at[i] = static_cast<std::uint8_t>(zero + code_at(0));
            for (const unsigned low : {0U, 0x7fU, 0x80U, 0xffU})
                if (code_at(low) == code_at(0))
                    last_low.at[i] = static_cast<std::uint8_t>(low ^ 0x80);
        }
    }
};

// The codes of all but NaN without their signs, as if there were no largest.
template <dtype To>
OPSLIB_INLINE octets rounded_sizes(const half_bytes& x) {
    if constexpr (To == dtype::f8_e5m2) {
        return x.without_8_bits();
    } else if constexpr (To == dtype::f8_e5m2fnuz) {
        return lesser<std::uint8_t>(x.without_8_bits() + 4, x.without_7_bits());
    } else {
        // Smaller halves find nothing in the tables, and what larger ones find is too small to
        // count.
        static constexpr subnormal_steps steps(format_of(To));
        const octets places = x.high - steps.first_high;
        const octets subnormal = entries_at(steps.lower, places) -
                                 octets(x.low > signed_octets(entries_at(steps.last_low, places)));
        return excess_over(steps.zero, greater<std::uint8_t>(subnormal, x.without_7_bits()));
    }
}

// Rounds to an 8-bit float as a mode says, which costs the same for any. Other types need nothing.
template <dtype To>
class narrowing {};

template <dtype To>
    requires(is_signed_float8(To))
class narrowing<To> {
public:
    OPSLIB_INLINE explicit narrowing(float8_mode mode = {})
        : limit_(octets{} + format.limit(mode)) {}

    OPSLIB_INLINE ints from_halves(ints a, ints b) const {
        const half_bytes x(a, b);
        octets sizes = lesser<std::uint8_t>(rounded_sizes<To>(x), limit_);
        if (!x.are_finite()) [[unlikely]]
            sizes = with_nans(sizes, x.nans());
        return join_lanes<2>(with_signs(sizes, x.signs));
    }

    OPSLIB_INLINE ints from_floats(floats a, floats b, floats c, floats d) const {
        const auto rounded = octets(saturate_lanes<std::uint8_t>(sizes_of(a, b), sizes_of(c, d)));
        octets sizes = lesser<std::uint8_t>(rounded, limit_);
        if (any_nan(a, b, c, d)) [[unlikely]] {
            const octets nans = ~saturate_lanes<std::int8_t>(is_number(a), is_number(b),
                                                             is_number(c), is_number(d));
            sizes = with_nans(sizes, nans);
        }
        const octets signs = saturate_lanes<std::int8_t>(ints(a), ints(b), ints(c), ints(d));
        return join_lanes<4>(with_signs(sizes, signs & 0x80));
    }

private:
    static constexpr float8_format format = format_of(To);
    static constexpr int spare_bits = 7 - format.fraction_bits;

    OPSLIB_INLINE static ints sizes_of(floats a, floats b) {
        const ints both = saturate_lanes<std::int16_t>(shifted_size(a), shifted_size(b));
        return ints(shorts(both) >> spare_bits);
    }

    // Adding a multiple of a number's power of two rounds it, and leaves in the low half of the sum
    // how many steps of the format it has. The high half has the exponent, and the last bits of the
    // factor take its bias away.
    OPSLIB_INLINE static ints shifted_size(floats x) {
        constexpr int dropped = binary32::fraction_bits - format.fraction_bits;
        constexpr int least_field = binary32::bias + 1 - format.bias;
        constexpr int excess = (least_field + dropped) << format.fraction_bits;
        constexpr auto factor =
            __builtin_bit_cast(float, ((binary32::bias + dropped) << 23) + 0x10000 - excess);
        const auto power = floats(greater<std::int16_t>(shorts(ints(x) & 0x7f800000),
                                                        shorts(ints{} + (least_field << 23))));
        return weighed_halves(ints(power * factor + floats(ints(x) & 0x7fffffff)), 1 << spare_bits);
    }

    OPSLIB_INLINE static octets with_nans(octets sizes, octets nans) {
        return (sizes & ~nans) | (nans & format.nan);
    }
    OPSLIB_INLINE static ints with_signs(octets sizes, octets signs) {
        return ints(sizes | (format.has_minus_zero() ? signs : signs_unless_zero(signs, sizes)));
    }

    octets limit_;
};

template <>
class narrowing<dtype::f8_e8m0> {
public:
    OPSLIB_INLINE explicit narrowing(float8_mode mode = {})
        : carry_(uints{} + static_cast<std::uint32_t>(carry_for(mode.rounding, 23))),
          half_carry_(ushorts{} + static_cast<std::uint16_t>(carry_for(mode.rounding, 10))),
          plain_edge_(mode.saturate ? octets{} : octets{} + 0x80),
          saturates_(mode.saturate) {}

    // Halves whose exponents round to either end of their range go by way of floats.
    OPSLIB_INLINE ints from_halves(ints a, ints b) const {
        const auto fields = octets(saturate_lanes<std::uint8_t>(field_of(a), field_of(b)));
        if (!any_top_bit((fields - 2) | (fields + (128 - 31)))) [[likely]]
            return join_lanes<2>(ints(fields + (127 - binary16::bias)));
        const ints both[] = {a, b};
        const auto* const first = reinterpret_cast<const std::byte*>(both);
        constexpr index_t step = number_width / 2;
        return from_floats(load_halves(first), load_halves(first + step),
                           load_halves(first + 2 * step), load_halves(first + 3 * step));
    }

    // Only the two codes at either end may be wrong when the exponent is simply rounded.
    OPSLIB_INLINE ints from_floats(floats a, floats b, floats c, floats d) const {
        octets codes =
            saturate_lanes<std::uint8_t>(field_of(a), field_of(b), field_of(c), field_of(d));
        const auto at_ends = octets(signed_octets(codes + (128 + 2)) < -128 + 4);  // 254 to 1
        if (any_top_bit(at_ends & ~octets(codes == plain_edge_))) [[unlikely]]
            codes = saturate_lanes<std::uint8_t>(exact(a), exact(b), exact(c), exact(d));
        return join_lanes<4>(ints(codes));
    }

private:
    // The exponent's field, rounded.
    OPSLIB_INLINE ints field_of(ints halves) const {
        return ints(((ushorts(halves) & 0x7fff) + half_carry_) >> 10);
    }
    OPSLIB_INLINE ints field_of(floats x) const {
        return ints(((uints(x) & 0x7fffffff) + carry_) >> 23);
    }

    OPSLIB_INLINE ints exact(floats x) const {
        const ints size = ints(x) & 0x7fffffff;
        const ints within = at_least(0x400000, at_most(0x7f000000, size));
        // The least power is subnormal, and half as far from the next as the others are.
        const ints codes = (within + at_most(0x800000, within) - 0x800000 + ints(carry_)) >> 23;
        return codes | ((saturates_ ? size > 0x7f800000 : size != within) & 0xff);
    }

    uints carry_;
    ushorts half_carry_;
    octets plain_edge_;  // a code at an end that is right all the same, or one that is at no end
    bool saturates_;
};

// A pass that only casts to an 8-bit float has its mode at `a`.
template <dtype To>
OPSLIB_INLINE narrowing<To> narrowing_at(const std::byte* a) {
    if constexpr (is_float8(To))
        return narrowing<To>(*reinterpret_cast<const float8_mode*>(a));
    else
        return {};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
