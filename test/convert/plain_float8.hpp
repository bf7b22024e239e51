// The 8-bit floats from their definitions, without the library's conversions.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include <opslib/dtype.hpp>

namespace opslib::test::plain {

struct float8 {
    dtype type;
    int fraction_bits;
    int bias;
    int largest;  // the code of the largest finite value

    bool is_power() const { return type == dtype::f8_e8m0; }
    bool has_one_zero() const { return largest == 0x7f; }

    /// As if no code were an infinity or a NaN.
    double size_of(int code) const {
        if (is_power()) return std::ldexp(1, code - bias);
        const int field = code >> fraction_bits;
        const double fraction = std::ldexp(code % (1 << fraction_bits), -fraction_bits);
        return field == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, field - bias);
    }

    double value_of(int code) const {
        const int size = is_power() ? code : code % 128;
        const double sign = size == code ? 1 : -1;
        if (type == dtype::f8_e5m2 && size == 0x7c) return sign * HUGE_VAL;
        if (size > largest || (has_one_zero() && code == 0x80)) return NAN;
        return sign * size_of(size);
    }

    /// By a search among the values, and the tables of ONNX's Cast.
    std::uint8_t code_of(long double x, float8_mode mode = {}) const {
        const long double size = std::fabs(x);
        int code = 0;  // the last that is not above `size`
        for (int step = 128; step > 0; step /= 2)
            if (code + step <= largest && size_of(code + step) <= size) code += step;
        const long double tie = (size_of(code) + size_of(code + 1)) / 2;
        if (is_power()) {
            const bool is_outside = size < size_of(0) || size > size_of(largest);
            if (std::isnan(x) || (is_outside && !mode.saturate)) return 0xff;
            if (!is_outside && mode.rounding == e8m0_rounding::up) code += size > size_of(code);
            if (!is_outside && mode.rounding == e8m0_rounding::nearest) code += size >= tie;
            return static_cast<std::uint8_t>(code);
        }
        code += size > tie || (size == tie && code % 2 == 1);
        if (code > largest && mode.saturate) code = largest;
        if (std::isnan(x)) code = has_one_zero() ? 0x80 : 0x7f;
        if (std::signbit(x) && !(has_one_zero() && code == 0)) code |= 0x80;
        return static_cast<std::uint8_t>(code);
    }

    /// Each value and each tie between two, some beyond either end, and their negatives.
    std::vector<double> landmarks() const {
        std::vector<double> all{0,  size_of(0) * 0.75, size_of(1) / 4, 1e-300, 1e5, 1e300, HUGE_VAL,
                                NAN};
        for (int code = 0; code <= largest + 1; ++code)
            all.insert(all.end(), {size_of(code), (size_of(code) + size_of(code + 1)) / 2});
        for (std::size_t i = all.size(); i-- > 0;) all.push_back(-all[i]);
        return all;
    }

    /// Those that differ for this type.
    std::vector<float8_mode> modes() const {
        std::vector<float8_mode> all;
        for (const bool saturate : {true, false})
            for (const auto rounding :
                 {e8m0_rounding::up, e8m0_rounding::down, e8m0_rounding::nearest})
                if (is_power() || rounding == e8m0_rounding::up)
                    all.push_back({saturate, rounding});
        return all;
    }
};

inline constexpr float8 float8s[] = {{dtype::f8_e4m3fn, 3, 7, 0x7e},
                                     {dtype::f8_e4m3fnuz, 3, 8, 0x7f},
                                     {dtype::f8_e5m2, 2, 15, 0x7b},
                                     {dtype::f8_e5m2fnuz, 2, 16, 0x7f},
                                     {dtype::f8_e8m0, 0, 127, 0xfe}};

}  // namespace opslib::test::plain
