// From a vector of 8-bit floats to two of 16-bit ones, of which `first` gets the first half of each
// lane. The work is done on bytes, so that each instruction serves all the codes.
#pragma once

#include <opslib/cpu/convert/number_primitives.hpp>
#include <opslib/numeric/element_types.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The codes that are no normal numbers follow each other, modulo 128. This is the first.
constexpr std::uint8_t first_special(float8_format format) {
    return static_cast<std::uint8_t>((format.largest + 1) % 128);
}

// A normal number's bits are its code, shifted and with another bias. For the 16 codes from
// `first_special` on, this has 8 of the bits, from `lowest` up, in which that is wrong.
template <class To>
constexpr byte_table corrections(float8_format format, int lowest) {
    byte_table table{};
    for (int i = 0; i < lane_bytes; ++i) {
        const int code = (first_special(format) + i) % 128;
        const int as_normal = (code + (To::bias - format.bias) * (1 << format.fraction_bits)) *
                              (1 << (To::fraction_bits - format.fraction_bits));
        const auto right =
            static_cast<int>(widened_code<To>(format, static_cast<std::uint8_t>(code)));
        table.at[i] = static_cast<std::uint8_t>((right ^ as_normal) >> lowest);
    }
    return table;
}

// All ones where a code is the NaN that stands in the place of -0.
template <dtype From>
OPSLIB_INLINE octets lone_nans(octets codes) {
    return has_minus_zero(From) ? octets{} : octets(codes == format_of(From).nan);
}

// For a type with a sign.
template <dtype From>
OPSLIB_INLINE void to_bfloat16s(octets codes, ints& first, ints& second) {
    constexpr float8_format format = format_of(From);
    static constexpr byte_table for_low = corrections<brain16>(format, 0);
    static constexpr byte_table for_high = corrections<brain16>(format, 8);
    constexpr int shift = brain16::fraction_bits - format.fraction_bits;
    constexpr int rebias = (brain16::bias - format.bias) << brain16::fraction_bits;
    const octets size = codes & 0x7f, places = confined((codes - first_special(format)) & 0x7f);
    const auto pairs = ushorts(size + std::uint8_t{rebias % 256 >> shift});
    const octets low = octets(pairs << shift) & std::uint8_t{0xff << shift & 0xff};
    const octets high = (octets(pairs >> (8 - shift)) & std::uint8_t{(1 << shift) - 1}) +
                        std::uint8_t{rebias / 256};
    const octets nans = lone_nans<From>(codes);
    zip<1>(ints((low ^ entries_at(for_low, places)) | nans),
           ints((high ^ entries_at(for_high, places)) | (codes ^ size) | nans), first, second);
}

// The `f8_e8m0` before the ten that a half has as subnormals.
inline constexpr std::uint8_t last_power_below_halves = 127 - 25;

// Of the halves for that code and those after it, the 8 bits from `lowest` up.
constexpr byte_table subnormal_powers(int lowest) {
    byte_table table{};
    for (int i = 1; i <= binary16::fraction_bits; ++i)
        table.at[i] = static_cast<std::uint8_t>(1 << (i - 1) >> lowest);
    return table;
}

template <dtype From>
OPSLIB_INLINE void to_halves(octets codes, ints& first, ints& second) {
    constexpr float8_format format = format_of(From);
    if constexpr (From == dtype::f8_e5m2) {
        zip<1>(ints{}, ints(codes), first, second);
    } else if constexpr (From == dtype::f8_e8m0) {
        static constexpr byte_table low = subnormal_powers(0), high = subnormal_powers(8);
        const octets rank = excess_over(last_power_below_halves, codes), places = confined(rank);
        const auto field = ushorts(at_most<std::uint8_t>(31, excess_over(10, rank)));
        zip<1>(ints(entries_at(low, places)),
               ints(entries_at(high, places) | octets(field << 2) | octets(codes == format.nan)),
               first, second);
    } else {
        // The exponent and three bits of fraction, which is all that these halves have.
        static constexpr byte_table table = corrections<binary16>(format, 7);
        constexpr int rebias = 8 * (binary16::bias - format.bias);
        const octets size = codes & 0x7f, rank = (codes - first_special(format)) & 0x7f;
        const octets as_normal =
            (format.fraction_bits == 2 ? size + size : size) + static_cast<std::uint8_t>(rebias);
        const octets tops =
            (as_normal ^ entries_at(table, confined(rank))) | lone_nans<From>(codes);
        zip<1>(ints(tops), ints(signed_octets(codes) < 0), first, second);
        first = ints(ushorts(first) << 7);
        second = ints(ushorts(second) << 7);
    }
}

// A vector's worth of `f8_e8m0`.
OPSLIB_INLINE floats load_powers(const std::byte* from) {
    const ints codes = load_widened<std::uint8_t>(from);
    // The least is subnormal, with the one bit that also makes a NaN of the last.
    return floats(codes << 23 | ((((codes + 1) & 0xfe) == 0) & 1 << 22));
}

}  // namespace opslib::detail::inline OPSLIB_ISA
