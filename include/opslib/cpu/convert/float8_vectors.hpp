// A vector of 8-bit floats from and to two vectors of 16-bit ones. The work is done on the high and
// the low bytes apart, so that each instruction serves a whole vector of codes. Tables of 16 bytes
// mend the subnormals.
#pragma once

#include <opslib/core/internals.hpp>
#include <opslib/cpu/convert/number_primitives.hpp>
#include <opslib/numeric/element_types.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

using binary16 = float_format<5, 10>;
using brain16 = float_format<8, 7>;

using octets = numbers<std::uint8_t>;
using signed_octets = numbers<std::int8_t>;
using ushorts = numbers<std::uint16_t>;

struct byte_table {
    std::uint8_t at[lane_bytes];
};

// `positions` are below 16, or from 128 on for a zero.
OPSLIB_INLINE octets entries_at(const byte_table& table, auto positions) {
    using V = dependent_t<number_registers, decltype(positions)>;
    if constexpr (V::has_lookup) {
        return V::lookup(V::broadcast(reinterpret_cast<const std::byte*>(table.at)), positions);
    } else {
        octets found{};
        OPSLIB_UNROLL
        for (std::uint8_t i = 0; i < lane_bytes; ++i) found |= octets(positions == i) & table.at[i];
        return found;
    }
}

// Gives zero from position 16 on.
OPSLIB_INLINE octets confined(auto positions) {
    using V = dependent_t<number_registers, decltype(positions)>;
    if constexpr (V::has_lookup) positions = V::confine(positions);
    return positions;
}

// A normal number's bits are its code, shifted and with another bias. The other codes follow each
// other, modulo 128, and the tables have the bits in which each differs from that.
template <class To>
struct widening {
    int shift;
    std::uint8_t first_special;
    std::uint8_t low_bias;  // to add before shifting
    std::uint8_t high_bias;
    byte_table low{};
    byte_table high{};

    constexpr explicit widening(float8_format format)
        : shift(To::fraction_bits - format.fraction_bits),
          first_special(static_cast<std::uint8_t>((format.largest + 1) % 128)) {
        const auto bias =
            static_cast<std::uint16_t>((To::bias - format.bias) * (1 << To::fraction_bits));
        low_bias = static_cast<std::uint8_t>(bias % 256 >> shift);
        high_bias = static_cast<std::uint8_t>(bias / 256);
        for (unsigned i = 0; i < lane_bytes; ++i) {
            const auto code = static_cast<std::uint8_t>((first_special + i) % 128);
            const std::uint64_t wrong =
                widened_code<To>(format, code) ^ ((std::uint64_t{code} << shift) + bias);
            low.at[i] = static_cast<std::uint8_t>(wrong);
            high.at[i] = static_cast<std::uint8_t>(wrong >> 8);
        }
    }
};

// In each lane, `first` gets the first half of the codes. Not for `f8_e8m0`.
template <dtype From, class To>
OPSLIB_INLINE void widen_lanes(octets codes, ints& first, ints& second) {
    constexpr float8_format format = format_of(From);
    octets low{}, high = codes;
    if constexpr (From != dtype::f8_e5m2 || !std::is_same_v<To, binary16>) {
        static constexpr widening<To> way(format);
        const octets size = codes & 0x7f;
        const octets places =
            confined(way.first_special == 0 ? size : (codes - way.first_special) & 0x7f);
        const auto pairs = ushorts(size + way.low_bias);
        low = octets(pairs << way.shift) & static_cast<std::uint8_t>(0xff << way.shift);
        high = octets(pairs >> (8 - way.shift)) & static_cast<std::uint8_t>((1 << way.shift) - 1);
        low ^= entries_at(way.low, places);
        high = ((high + way.high_bias) ^ entries_at(way.high, places)) | (codes ^ size);
        if constexpr (!format.has_minus_zero()) {
            const auto is_nan = octets(codes == format.nan);
            high |= is_nan;
            if constexpr (To::fraction_bits < 8) low |= is_nan;
        }
    }
    zip<1>(ints(low), ints(high), first, second);
}

// A vector's worth of `f8_e8m0`.
OPSLIB_INLINE floats load_powers(const std::byte* from) {
    const ints codes = load_widened<std::uint8_t>(from);
    // The least is subnormal, with the one bit that also makes a NaN of the last.
    return floats(codes << 23 | ((((codes + 1) & 0xfe) == 0) & 1 << 22));
}

// The bytes of halves, of which `high` has no sign.
struct half_bytes {
    octets high;
    octets low;

    // All ones where `low` is above `limit`.
    OPSLIB_INLINE octets low_exceeds(int limit) const {
        return octets(signed_octets(low ^ 0x80) > static_cast<std::int8_t>(limit - 0x80));
    }
    // The halves to nearest even, without their last 8 bits or their last 7.
    OPSLIB_INLINE octets top_bits() const {
        return high - octets(signed_octets(low ^ 0x80) > -signed_octets(high & 1));
    }
    OPSLIB_INLINE octets top_bits_and_one() const {
        return high + high - low_exceeds(0x40) - low_exceeds(0xbf);
    }
};

// With 4 bits of exponent, 16 high bytes of a half round to subnormals. For each, the code if the
// low byte is 0, and what makes that byte overflow where the next code is nearer.
struct subnormal_narrowing {
    std::uint8_t first;
    byte_table codes{};
    byte_table steps{};

    constexpr explicit subnormal_narrowing(float8_format format)
        : first(static_cast<std::uint8_t>(4 * (binary16::bias - format.bias - 3))) {
        for (unsigned i = 0; i < lane_bytes; ++i) {
            const auto code_at = [&](unsigned low) {
                return narrowed_code(format,
                                     convert_float<binary64, binary16>((first + i) << 8 | low), {});
            };
            codes.at[i] = code_at(0);
            for (const unsigned low : {0x81U, 0x80U, 1U})
                if (code_at(low) != codes.at[i]) steps.at[i] = static_cast<std::uint8_t>(256 - low);
        }
    }
};

// The codes without their signs, as if there were no largest.
template <dtype To>
OPSLIB_INLINE octets rounded_sizes(const half_bytes& x) {
    constexpr float8_format format = format_of(To);
    if constexpr (To == dtype::f8_e5m2) {
        return x.top_bits();
    } else if constexpr (To == dtype::f8_e5m2fnuz) {
        return lesser<std::uint8_t>(x.top_bits() + 4, x.top_bits_and_one());
    } else {
        static constexpr subnormal_narrowing way(format);
        const auto places = octets(at_most<std::int8_t>(15, signed_octets(x.high - way.first)));
        const octets low = x.low ^ 0x80, raised = low + entries_at(way.steps, places);
        const octets subnormal =
            entries_at(way.codes, places) - octets(signed_octets(low) > signed_octets(raised));
        const octets normal = excess_over(8 * (binary16::bias - format.bias), x.top_bits_and_one());
        return greater<std::uint8_t>(subnormal, normal);
    }
}

// Rounds to an 8-bit float as a mode says, which costs the same for any. Other types need nothing.
template <dtype To>
class narrowing {};

template <dtype To>
    requires(is_signed_float8(To))
class narrowing<To> {
    static constexpr float8_format format = format_of(To);

public:
    OPSLIB_INLINE explicit narrowing(float8_mode mode = {})
        : limit_(octets{} + format.limit(mode)) {}

    OPSLIB_INLINE ints from_floats(floats a, floats b, floats c, floats d) const {
        return from_halves(to_odd_halves(a, b), to_odd_halves(c, d));
    }

    OPSLIB_INLINE ints from_halves(ints a, ints b) const {
        octets low, high;
        unzip<1>(octets(a), octets(b), low, high);
        const half_bytes x{high & 0x7f, low};
        const auto is_nan = octets(signed_octets(x.high + octets(low == 0)) > 0x7b);
        const octets sizes = greater<std::uint8_t>(
            lesser<std::uint8_t>(rounded_sizes<To>(x), limit_), is_nan & format.nan);
        octets signs = high ^ x.high;
        if constexpr (!format.has_minus_zero()) signs &= ~octets(sizes == 0);
        return join_lanes<2>(ints(sizes | signs));
    }

private:
    octets limit_;
};

template <>
class narrowing<dtype::f8_e8m0> {
public:
    OPSLIB_INLINE explicit narrowing(float8_mode mode = {})
        : carry_(shorts{} + static_cast<std::int16_t>(carry_for(mode.rounding, 7))),
          least_(mode.saturate ? shorts{} : shorts{} + 0x40),
          most_(mode.saturate ? shorts{} + 0x7f80 : shorts{} + 0x7f00) {}

    OPSLIB_INLINE ints from_floats(floats a, floats b, floats c, floats d) const {
        return join_lanes<4>(saturate_lanes<std::uint8_t>(codes_of(a, b), codes_of(c, d)));
    }

private:
    // By way of a bfloat16 that is rounded to odd.
    OPSLIB_INLINE ints codes_of(floats a, floats b) const {
        const auto top = [](ints x) { return (x | ((x & 0xffff) + 0xffff)) >> 16; };
        const shorts size =
            shorts(saturate_lanes<std::int16_t>(top(ints(a)), top(ints(b)))) & 0x7fff;
        // The least power is subnormal, and half as far from the next as the others are.
        const shorts even =
            at_most<std::int16_t>(0x7f00, size) + at_most<std::int16_t>(0x80, size) - 0x80;
        const shorts is_nan = (size < least_) | (size > most_);
        return ints(greater<std::int16_t>((even + carry_) >> 7, is_nan & 0xff));
    }

    shorts carry_;
    shorts least_;  // these two bound the bfloat16s that do not become NaN
    shorts most_;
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
