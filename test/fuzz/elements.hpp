// Element types, and values of each. What is known of them here does not come from the library.
#pragma once

#include <cmath>
#include <cstring>
#include <vector>

#include "fuzz/input.hpp"
#include "support/kernels.hpp"

namespace opslib::fuzz {

using detail::as_index;
using detail::as_size;

// Each is a heap block of its own, so the sanitizer sees an access beyond either end.
// Unlike std::byte, this type is filled and compared by memset and memcmp.
using buffer = std::vector<unsigned char>;

enum class family { floating, float8, integer, complex, boolean, opaque };

struct element_type {
    dtype number;
    index_t size;
    family kind;
    std::uint64_t infinity = 0;  // its bits, in a floating number or a part of a complex one
    std::uint8_t nan = 0;        // of an 8-bit float that has no infinity

    bool is_real() const { return kind <= family::integer; }
    bool is_power() const { return number == dtype::f8_e8m0; }
    bool is_quantized() const { return is_real() && kind != family::floating && !is_power(); }
    bool is_complex() const { return kind == family::complex; }
    bool is_number() const { return is_real() || is_complex(); }
    bool is_bool() const { return kind == family::boolean; }
    bool has_floats() const { return infinity != 0 || nan != 0; }
    index_t part_size() const { return is_complex() ? size / 2 : size; }

    bool is_nan(const unsigned char* part) const {
        if (nan != 0) return *part == nan || *part == (nan | 0x80);
        if (infinity == 0) return false;
        std::uint64_t bits = 0;
        std::memcpy(&bits, part, as_size(part_size()));
        return (bits & (infinity | (infinity - 1))) > infinity;
    }
};

// By family. No `any_view` has the last three.
inline constexpr element_type element_types[] = {
    {dtype::f32, 4, family::floating, 0x7f800000},
    {dtype::f16, 2, family::floating, 0x7c00},
    {dtype::bf16, 2, family::floating, 0x7f80},
    {dtype::f64, 8, family::floating, 0x7ff0000000000000},
    {dtype::f8_e4m3fn, 1, family::float8, 0, 0x7f},
    {dtype::f8_e4m3fnuz, 1, family::float8, 0, 0x80},
    {dtype::f8_e5m2, 1, family::float8, 0x7c},
    {dtype::f8_e5m2fnuz, 1, family::float8, 0, 0x80},
    {dtype::f8_e8m0, 1, family::float8, 0, 0xff},
    {dtype::u8, 1, family::integer},
    {dtype::i8, 1, family::integer},
    {dtype::u16, 2, family::integer},
    {dtype::i16, 2, family::integer},
    {dtype::u32, 4, family::integer},
    {dtype::i32, 4, family::integer},
    {dtype::u64, 8, family::integer},
    {dtype::i64, 8, family::integer},
    {dtype::c64, 8, family::complex, 0x7f800000},
    {dtype::c128, 16, family::complex, 0x7ff0000000000000},
    {dtype::boolean, 1, family::boolean},
    {dtype{}, 3, family::opaque},
    {dtype{}, 6, family::opaque},
    {dtype{}, 12, family::opaque},
};

// Of the families from `first` to `last`.
inline const element_type& draw_type(input& in, family first, family last) {
    const element_type* from = element_types;
    while (from->kind != first) ++from;
    const element_type* to = std::end(element_types) - 1;
    while (to->kind != last) --to;
    return from[in.between(0, to - from)];
}

inline const element_type& draw_listed_type(input& in) {
    return draw_type(in, family::floating, family::boolean);
}

// One that a cast joins to `other`, if that is a number.
inline const element_type& draw_type_like(input& in, const element_type& other) {
    if (other.is_complex()) return draw_type(in, family::complex, family::complex);
    return draw_type(in, family::floating, in.one_in(3) ? family::floating : family::integer);
}

inline dtype draw_unlisted_dtype(input& in) {
    return dtype{in.pick<std::int32_t>({0, 8, 21, 31, 32, 33, 64, -1, INT32_MAX, INT32_MIN})};
}

// No value is so large or so small that scaling it by a power of two rounds. Complex products have
// sums within them, so their parts are small integers.
inline double draw_real(input& in, bool is_complex) {
    const auto whole = static_cast<double>(in.between(-300, 300));
    if (is_complex) return whole;
    if (in.one_in(8))
        return in.pick<double>({0.0, -0.0, HUGE_VAL, -HUGE_VAL, NAN, 65520, 0x1p31, 0x1p63, -1e25});
    if (in.one_in(2)) return whole / 2;
    return whole * static_cast<double>(in.between(0, 65535)) / 32749;
}

// A prime number of elements, which is no period of any layout.
inline buffer make_samples(const element_type& type) {
    constexpr index_t count = 1021;
    input in(nullptr, 0);
    in.extend_with_noise();
    buffer samples(as_size(count * type.size));
    if (type.has_floats()) {
        double values[2 * count];
        for (double& value : values) value = draw_real(in, type.is_complex());
        run(reference, any_op::cast(type.number),
            any_const_view(values, type.is_complex() ? dtype::c128 : dtype::f64, {count}),
            any_view(samples, type.number, {count}))
            .check();
        return samples;
    }
    for (index_t i = 0; i < count; ++i)
        for (index_t used = type.is_number() && in.one_in(2) ? 1 : type.size; used-- > 0;)
            samples[as_size(i * type.size + used)] = type.is_bool() && in.one_in(2) ? 0 : in.byte();
    return samples;
}

inline void write_samples(input& in, const element_type& type, unsigned char* to, index_t bytes) {
    static buffer of_type[std::size(element_types)];
    buffer& samples = of_type[&type - element_types];
    if (samples.empty()) samples = make_samples(type);
    for (index_t from = in.byte() * type.size; bytes > 0; from = 0) {
        const index_t length = std::min(bytes, std::ssize(samples) - from);
        std::memcpy(to, samples.data() + from, as_size(length));
        to += length;
        bytes -= length;
    }
}

}  // namespace opslib::fuzz
