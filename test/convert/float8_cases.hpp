// Casts from and to the 8-bit floats, with what plain code makes of them.
#pragma once

#include "convert/plain_casts.hpp"
#include "convert/plain_float8.hpp"

namespace opslib::test::plain {

struct cast_case {
    dtype from;
    dtype to;
    float8_mode mode;
    bytes src;
    bytes expected;
};

/// The bits of the element of a wider type that is nearest to `value`, or for an integer near it.
inline std::uint64_t bits_near(dtype type, double value) {
    std::uint64_t bits = 0;
    visit(type, [&]<class T>(std::type_identity<T>) {
        if constexpr (sizeof(T) <= sizeof bits) {
            T element = truncated<T>(value, false);
            if constexpr (std::is_same_v<T, double>) element = value;
            std::memcpy(&bits, &element, sizeof element);
        }
    }).check();
    return bits;
}

inline void append_bits(bytes& all, dtype type, std::uint64_t bits) {
    const std::size_t size = *dtype_size(type);
    all.resize(all.size() + size);
    std::memcpy(&all[all.size() - size], &bits, size);
}

/// Every code.
inline cast_case widening(const float8& format, dtype to) {
    cast_case made{format.type, to, {}, {}, {}};
    for (int code = 0; code < 256; ++code) {
        append_bits(made.src, format.type, static_cast<std::uint64_t>(code));
        append_bits(made.expected, to, bits_near(to, format.value_of(code)));
    }
    return made;
}

/// Every landmark, and the elements that are 1, 2^13 and 2^16 from it in their bits: those are lost
/// on a way through a narrower float.
inline cast_case narrowing(dtype from, const float8& format, float8_mode mode) {
    cast_case made{from, format.type, mode, {}, {}};
    const std::size_t size = *dtype_size(from);
    for (const double value : format.landmarks())
        for (const int away : {0, -1, 1, 1 << 13, 1 << 16})
            if (size > 2 || away <= 1)
                append_bits(made.src, from,
                            bits_near(from, value) + static_cast<std::uint64_t>(away));
    for (std::size_t at = 0; at < made.src.size(); at += size)
        made.expected.push_back(
            std::byte{format.code_of(value_at(from, &made.src[at]).real(), mode)});
    return made;
}

inline std::vector<cast_case> float8_cases(const float8& format) {
    using enum dtype;
    std::vector<cast_case> all;
    for (const dtype to : {f16, bf16, f32, f64, boolean}) all.push_back(widening(format, to));
    for (const dtype from : {f16, bf16, f32, f64, i8, u16, i32, u32, i64, u64, boolean})
        for (const float8_mode mode : format.modes()) all.push_back(narrowing(from, format, mode));
    return all;
}

}  // namespace opslib::test::plain
