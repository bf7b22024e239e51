// One round of a rule that reads or writes nibbles. The format is data, so all three share each.
#pragma once

#include <opslib/cpu/convert/converter.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A round of nibbles, with a byte for each.
using nibble_vector = number_registers::vector;

OPSLIB_INLINE nibble_vector look_up_nibbles(nibble_vector table, nibble_vector codes) {
    return [&]<class V>(V) {
        if constexpr (V::has_lookup) {
            return V::lookup(table, codes);
        } else {
            std::uint8_t entries[number_width], found[number_width];
            std::memcpy(entries, &table, number_width);
            std::memcpy(found, &codes, number_width);
            for (std::uint8_t& each : found) each = entries[each];
            return load_numbers<nibble_vector>(reinterpret_cast<const std::byte*>(found));
        }
    }(number_registers{});
}

// Reads a round, in such an order that zipping it into elements of `Size` bytes puts those in turn.
template <index_t Size, bool WholeBytes>
OPSLIB_INLINE nibble_vector load_nibbles(const std::byte* src, int shift) {
    constexpr bool has_two_lanes = number_width > lane_bytes;
    if constexpr (!WholeBytes) {
        const auto bytes = load_numbers<ints>(src);
        const ints dealt = Size == 1   ? bytes
                           : Size == 2 ? join_lanes<2>(bytes)
                                       : deal_to_lanes(bytes);
        return nibble_vector(uints(dealt) >> shift) & 15;
    } else {
        ushorts bytes;
        if constexpr (has_two_lanes) {
            constexpr int run = 8 / Size;
            constexpr auto positions = []<int... I>(std::integer_sequence<int, I...>) {
                return ushorts{(0x8000 + I % 8 / run * 2 * run + I / 8 * run + I % run)...};
            }(std::make_integer_sequence<int, number_width / 2>{});
            bytes = ushorts(
                look_up_nibbles(number_registers::broadcast(src), nibble_vector(positions)));
        } else {
            bytes = ushorts(load_as_shorts<std::uint8_t>(src));
        }
        return nibble_vector(bytes | bytes << 4) & 15;
    }
}

// Writes the low nibble of each byte. Alone, a low one clears the high, which has to come second.
template <bool WholeBytes>
OPSLIB_INLINE void store_nibbles(ints round, int shift, std::byte* dst) {
    const ushorts codes = ushorts(round) & 0x0f0f;
    if constexpr (WholeBytes) {
        const auto joined = ints((codes | codes >> 4) & 0xff);
        const ints bytes = join_lanes<2>(saturate_lanes<std::uint8_t>(joined, joined));
        std::memcpy(dst, &bytes, number_width / 2);
    } else {
        const ushorts bytes = shift == 0 ? codes : load_numbers<ushorts>(dst) | codes << 4;
        std::memcpy(dst, &bytes, number_width);
    }
}

// Looks each code up in a table with a lane for each byte of the elements, and zips those bytes.
template <index_t Size>
OPSLIB_INLINE void look_up_elements(const nibble_vector (&table)[Size], nibble_vector codes,
                                    finished_round<number_width * Size>& out) {
    ints found[Size];
    OPSLIB_UNROLL
    for (index_t k = 0; k < Size; ++k) out[k] = found[k] = ints(look_up_nibbles(table[k], codes));
    if constexpr (Size == 2) {
        zip<1>(found[0], found[1], out[0], out[1]);
    } else if constexpr (Size == 4) {
        zip<1>(found[0], found[1], found[0], found[1]);
        zip<1>(found[2], found[3], found[2], found[3]);
        zip<2>(found[0], found[2], out[0], out[1]);
        zip<2>(found[1], found[3], out[2], out[3]);
    }
}

// Makes such a table of 16 elements of two bytes, which fill a vector of two lanes.
template <class Vector>
OPSLIB_INLINE void split_bytes(Vector elements, nibble_vector (&table)[2]) {
    using quarters = typename vector_type<std::uint64_t, sizeof(Vector)>::type;
    const auto bytes = quarters(shuffle<1, evens_first_pattern>(elements, elements));
    table[0] = nibble_vector(__builtin_shufflevector(bytes, bytes, 0, 2, 0, 2));
    table[1] = nibble_vector(__builtin_shufflevector(bytes, bytes, 1, 3, 1, 3));
}

// Its table has the results, as `look_up_elements` takes them.
template <pass_rule Rule>
class unpacking_round {
public:
    static constexpr index_t in_size = 1, out_size = size_of(Rule.to);

    OPSLIB_INLINE explicit unpacking_round(const pass_rows& rows) : shift_(rows.nibbles.shift) {
        OPSLIB_UNROLL
        for (index_t k = 0; k < out_size; ++k)
            table_[k] = number_registers::broadcast(rows.nibbles.table + k * lane_bytes);
    }

    template <bool WholeBytes, bool Streams>
    OPSLIB_INLINE void convert(const std::byte* src, std::byte* dst, const std::byte*,
                               index_t) const {
        finished_round<number_width * out_size> out;
        look_up_elements(table_, load_nibbles<out_size, WholeBytes>(src, shift_), out);
        Streams ? out.stream(dst) : out.store(dst);
    }

private:
    nibble_vector table_[out_size];
    int shift_;
};

// Its table has the values as floats: as `look_up_elements` takes them, and then in turn. Their
// lower halves are zero.
template <pass_rule Rule>
class dequantizing_round {
public:
    static constexpr index_t in_size = 1, out_size = size_of(Rule.to);

    OPSLIB_INLINE explicit dequantizing_round(const pass_rows& rows) : shift_(rows.nibbles.shift) {
        OPSLIB_UNROLL
        for (index_t k = 0; k < 2; ++k) {
            tops_[k] = number_registers::broadcast(rows.nibbles.table + (2 + k) * lane_bytes);
            values_[k] =
                load_numbers<floats>(rows.nibbles.table + 4 * lane_bytes + k * number_width);
        }
    }

    template <bool WholeBytes, bool Streams>
    OPSLIB_INLINE void convert(const std::byte* src, std::byte* dst, const std::byte* a,
                               index_t to_b) const {
        finished_round<number_width * out_size> out;
        if constexpr (converts_table) {
            round_of<float> x = {values_[0], values_[1], values_[0], values_[1]};
            arithmetic(a, to_b).compute(x, dst, out);
            nibble_vector table[2];
            split_bytes(out[0], table);
            look_up_elements(table, load_nibbles<2, WholeBytes>(src, shift_), out);
        } else {
            finished_round<2 * number_width> tops;
            look_up_elements(tops_, load_nibbles<4, WholeBytes>(src, shift_), tops);
            round_of<float> x;
            zip<2>(floats{}, floats(tops[0]), x[0], x[1]);
            zip<2>(floats{}, floats(tops[1]), x[2], x[3]);
            arithmetic(a, to_b).compute(x, dst, out);
        }
        Streams ? out.stream(dst) : out.store(dst);
    }

private:
    using arithmetic =
        converter<pass_rule{dtype::f32, dtype::f32, Rule.to, Rule.kind, Rule.varies}>;

    // Narrowing is slow, and the 16 values are fewer than a round.
    static constexpr bool converts_table =
        !Rule.varies && out_size == 2 && number_width > lane_bytes;

    nibble_vector tops_[2];
    floats values_[2];
    int shift_;
};

// The codes of the nearest `float4_e2m1`s. Adding a power of two rounds to their precision.
OPSLIB_INLINE ints float4_codes(floats x) {
    const floats size = at_most(6.0F, floats(ints(x) & 0x7fffffff));
    const auto binade = uints(at_least(1.0F, floats(ints(size) & 0x7f800000)));
    const uints shift = binade + (22 << 23);
    const uints code = uints(settled(size + floats(shift))) - shift + (binade >> 22) - 2 * 127;
    return is_number(x) ? ints(code | (uints(x) >> 28 & 8)) : ints{} + int{float4_for_nan};
}

// The pairs of some rows or elements, and then the factors and shifts of their
// `fixed_point_quotient`s.
class quotient_table {
public:
    enum column { a, b, factor, shift };

    static constexpr index_t capacity = 256;
    static constexpr index_t to_next = capacity * sizeof(float);

    // Not const, or unoptimised GCC warns that the entries are read before they are set.
    OPSLIB_INLINE const std::byte* first() { return reinterpret_cast<const std::byte*>(columns_); }

    OPSLIB_INLINE void set_first(const std::byte* pair, index_t to_b) {
        set(0, load_numbers<float>(pair) - floats{}, load_numbers<float>(pair + to_b) - floats{});
    }
    OPSLIB_INLINE void set_round(index_t at, const std::byte* pairs, index_t to_b) {
        OPSLIB_UNROLL
        for (index_t k = 0; k < round_vectors; ++k)
            set(at / words_per_vector + k, load_numbers<floats>(pairs + k * number_width),
                load_numbers<floats>(pairs + to_b + k * number_width));
    }

private:
    OPSLIB_INLINE void set(index_t i, floats scales, floats zero_points) {
        columns_[a][i] = scales;
        columns_[b][i] = zero_points;
        columns_[factor][i] = fixed_point_quotient::factor_for(scales);
        columns_[shift][i] = fixed_point_quotient::shift_for(zero_points);
    }

    alignas(64) floats columns_[4][capacity / words_per_vector];
};

// Its table is a `nibble_limits`. Its pairs are in a `quotient_table`.
template <pass_rule Rule>
class packing_round {
public:
    static constexpr index_t in_size = size_of(Rule.from), out_size = 1;

    OPSLIB_INLINE explicit packing_round(const pass_rows& rows) : shift_(rows.nibbles.shift) {
        std::memcpy(&limits_, rows.nibbles.table, sizeof limits_);
    }

    template <bool WholeBytes, bool Streams>
    OPSLIB_INLINE void convert(const std::byte* src, std::byte* dst, const std::byte* a,
                               index_t to_b) const {
        store_nibbles<WholeBytes>(codes_at(src, a, to_b), shift_, dst);
    }

private:
    OPSLIB_INLINE ints codes_at(const std::byte* src, const std::byte* a, index_t to_b) const {
        if constexpr (Rule.kind == formula::quantize) {
            return clamped(signed_octets(quantized(src, a, to_b)));
        } else if constexpr (Rule.from == dtype::u8) {
            return clamped((load_numbers<signed_octets>(src) & limits_.mask) ^ limits_.bias);
        } else {
            round_of<std::int32_t> codes;
            OPSLIB_UNROLL
            for (index_t k = 0; k < round_vectors; ++k)
                codes[k] = float4_codes(floats_at(src + k * words_per_vector * in_size));
            finished_round<number_width> out;
            out.template set<std::int8_t, std::int32_t>(codes);
            return out[0];
        }
    }

    OPSLIB_INLINE static ints quantized(const std::byte* src, const std::byte* a, index_t to_b) {
        using arithmetic =
            converter<pass_rule{Rule.from, dtype::f32, dtype::i8, Rule.kind, Rule.varies}>;
        round_of<float> x;
        arithmetic::load(src, x);
        finished_round<number_width> out;
        const auto column = [&](quotient_table::column which, index_t k) {
            const std::byte* const first = a + which * quotient_table::to_next;
            return Rule.varies ? load_numbers<floats>(first + k * number_width)
                               : arithmetic::broadcast(first);
        };
        round_of<std::int32_t> whole;
        OPSLIB_UNROLL
        for (index_t k = 0; k < round_vectors; ++k)
            whole[k] = fixed_point_quotient::of(x[k], column(quotient_table::factor, k),
                                                column(quotient_table::shift, k));
        tie_watch ties;
        ties.add(whole);
        OPSLIB_UNROLL
        for (ints& each : whole) each >>= 16;
        out.template set<std::int8_t, std::int32_t>(whole);
        if (!ties.saw_any()) [[likely]]
            return out[0];
        arithmetic(a, to_b).compute(x, nullptr, out);
        return out[0];
    }

    OPSLIB_INLINE static floats floats_at(const std::byte* src) {
        if constexpr (Rule.from == dtype::f64)
            return to_odd_floats(load_numbers<doubles>(src),
                                 load_numbers<doubles>(src + number_width));
        else
            return load_numbers<floats>(src);
    }

    OPSLIB_INLINE ints clamped(signed_octets x) const {
        return ints(at_least(limits_.least, at_most(limits_.most, x)));
    }

    nibble_limits limits_;
    int shift_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
