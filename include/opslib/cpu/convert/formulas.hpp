// The formulas of numeric/conversion.hpp, on vectors.
#pragma once

#include <opslib/cpu/convert/rounds.hpp>
#include <opslib/numeric/conversion.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// In each pair of elements, the one at `First` and the one at `Second`.
template <int First, int Second>
struct pair_pattern {
    static constexpr int at(int i, int) { return i - i % 2 + (i % 2 == 0 ? First : Second); }
};

// Negates the real parts for 0, and the imaginary parts for 1.
template <int Part, class Work>
OPSLIB_INLINE numbers<Work> negate_part(numbers<Work> x) {
    const ints plus{}, minus = sign_bits<Work>();
    return numbers<Work>(ints(x) ^ shuffle<sizeof(Work), zip_pattern<0>>(Part == 0 ? minus : plus,
                                                                         Part == 0 ? plus : minus));
}

template <class Work>
OPSLIB_INLINE numbers<Work> complex_product(numbers<Work> x, numbers<Work> factor) {
    const auto real = shuffle<sizeof(Work), pair_pattern<0, 0>>(factor, factor);
    const auto imaginary = shuffle<sizeof(Work), pair_pattern<1, 1>>(factor, factor);
    const auto swapped = shuffle<sizeof(Work), pair_pattern<1, 0>>(x, x);
    return settled(x * real + swapped * negate_part<0, Work>(imaginary));
}

// How many times a scale goes into `x`. One of 0 does so 0 times.
template <class Work>
OPSLIB_INLINE numbers<Work> steps_of(numbers<Work> x, numbers<Work> scale) {
    return numbers<Work>(ints(quotient<Work>(x, scale)) & ints(scale != 0));
}

// `held` is the destination's, for `accumulate`.
template <formula Kind, class Work, bool Complex>
OPSLIB_INLINE numbers<Work> evaluate(numbers<Work> x, numbers<Work> a, numbers<Work> b,
                                     numbers<Work> held) {
    if constexpr (Kind == formula::conjugate)
        return negate_part<1, Work>(x);
    else if constexpr (Kind == formula::quantize)
        return round_to_whole<Work>(steps_of<Work>(x, a)) + b;
    else if constexpr (Kind == formula::dequantize)
        return (x - b) * a;
    else if constexpr (Kind == formula::affine)
        return Complex ? complex_product<Work>(x, a) + b : x * a + b;
    else if constexpr (Kind == formula::accumulate)
        return Complex ? complex_product<Work>(x, a) + complex_product<Work>(held, b)
                       : x * a + b * held;
    else
        static_assert(sizeof(Work) == 0, "Write the new formula for vectors.");
}

// Quantises to bytes without dividing, which is slow. A product with the reciprocal, in fixed point
// with 16 bits of fraction, is within 3 units of every quotient that does not saturate: 1 for the
// reciprocal, and a half for each of four roundings. So its whole part is the result, unless it is
// as near a tie. NaN looks like a tie too, and what overflows either does or saturates.
struct fixed_point_quotient {
    static constexpr int margin = 4;

    OPSLIB_INLINE static floats factor_for(floats scale) {
        return infinity_as_nan(quotient<float>(0x1p16F - floats{}, scale));
    }
    OPSLIB_INLINE static floats shift_for(floats zero_point) {
        return settled(zero_point * 0x1p16F + (0x1p15F + margin));
    }
    OPSLIB_INLINE static ints of(floats x, floats factor, floats shift) {
        return nearest_ints(x * factor + shift);
    }
};

// Tells whether any `fixed_point_quotient` is so near a tie that it has to be divided after all.
class tie_watch {
public:
    template <std::size_t Count>
    OPSLIB_INLINE void add(const ints (&fixed)[Count]) {
        ints least = fixed[0];
        OPSLIB_UNROLL
        for (std::size_t k = 1; k < Count; ++k) least = lesser_halves(least, fixed[k]);
        least_ = std::exchange(is_empty_, false) ? least : lesser_halves(least_, least);
    }

    OPSLIB_INLINE bool saw_any() const {
        return any_set((least_ & (0x10000 - 2 * fixed_point_quotient::margin)) == 0);
    }

private:
    OPSLIB_INLINE static ints lesser_halves(ints a, ints b) {
        return ints(lesser<std::uint16_t>(ushorts(a), ushorts(b)));
    }

    ints least_ = ~ints{};  // the fractions are the low halves
    bool is_empty_ = true;  // known to the compiler, which then saves a minimum
};

}  // namespace opslib::detail::inline OPSLIB_ISA
