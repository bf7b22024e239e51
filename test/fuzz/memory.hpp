// The buffers of a call, and the values in them.
#pragma once

#include <cmath>
#include <complex>
#include <cstring>
#include <random>
#include <vector>

#include <opslib/half.hpp>

#include "fuzz/input.hpp"

namespace opslib::fuzz {

// Each is a heap block of its own, so the sanitizer sees an access beyond either end.
// Unlike std::byte, this type is filled and compared by memset and memcmp.
using buffer = std::vector<unsigned char>;

// An element is one or two numbers, or bytes without a meaning.
struct element_type {
    index_t size;
    index_t alignment;  // also the size of a number
    bool has_numbers;
    bool is_complex;
    void (*draw)(std::minstd_rand& random, unsigned char* number);
    bool (*is_nan)(const unsigned char* number);

    // Repeats a prime number of values.
    void fill(buffer& memory, std::minstd_rand& random) const {
        const index_t bytes = std::ssize(memory);
        const index_t period = std::min(1021 * alignment, bytes);
        for (index_t at = 0; at + alignment <= period; at += alignment)
            draw(random, memory.data() + at);
        for (index_t at = period; at < bytes; at += period)
            std::copy_n(memory.data(), std::min(period, bytes - at), memory.data() + at);
    }

    // The payload of a NaN that went through arithmetic is not specified.
    bool same_but_for_nans(const buffer& a, const buffer& b) const {
        for (index_t at = 0; at < std::ssize(a); at += alignment) {
            const index_t bytes = std::min(alignment, std::ssize(a) - at);
            if (!std::equal(a.data() + at, a.data() + at + bytes, b.data() + at) &&
                !(bytes == alignment && is_nan(a.data() + at) && is_nan(b.data() + at)))
                return false;
        }
        return true;
    }
};

// No value is so large or so small that scaling it by a power of two rounds. Complex products have
// sums within them, so their parts are small integers.
inline double draw_real(std::minstd_rand& random, bool is_complex) {
    constexpr double special[] = {0.0,   -0.0,   HUGE_VAL, -HUGE_VAL, NAN,
                                  65520, 0x1p31, 0x1p63,   -1e25};
    const double whole = static_cast<double>(random() % 601) - 300;
    if (is_complex) return whole;
    const auto kind = random() % 8;
    if (kind == 0) return special[random() % std::size(special)];
    return kind < 4 ? whole / 2 : whole * static_cast<double>(random()) / 0x1p30;
}

template <class T>
element_type element_type_of() {
    if constexpr (detail::complex_number<T>) {
        using part = typename T::value_type;
        element_type type = element_type_of<part>();
        type.size *= 2;
        type.is_complex = true;
        type.draw = [](std::minstd_rand& random, unsigned char* number) {
            const auto value = static_cast<part>(draw_real(random, true));
            std::memcpy(number, &value, sizeof value);
        };
        return type;
    } else if constexpr (detail::floating_number<T>) {
        using wide = std::conditional_t<std::same_as<T, double>, double, float>;
        return {sizeof(T),
                sizeof(T),
                true,
                false,
                [](std::minstd_rand& random, unsigned char* number) {
                    const T value(static_cast<wide>(draw_real(random, false)));
                    std::memcpy(number, &value, sizeof value);
                },
                [](const unsigned char* number) {
                    T value;
                    std::memcpy(&value, number, sizeof value);
                    return std::isnan(static_cast<wide>(value));
                }};
    } else {
        return {sizeof(T),
                alignof(T),
                detail::numeric<T>,
                false,
                [](std::minstd_rand& random, unsigned char* number) {
                    const std::size_t used = random() % 2 == 0 ? 1 : alignof(T);
                    for (std::size_t i = 0; i < alignof(T); ++i)
                        number[i] = static_cast<unsigned char>(i < used ? random() >> 8 : 0);
                },
                [](const unsigned char*) { return false; }};
    }
}

}  // namespace opslib::fuzz
