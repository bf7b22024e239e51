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

// `held` is the destination's, for `accumulate`.
template <formula Kind, class Work, bool Complex>
OPSLIB_INLINE numbers<Work> evaluate(numbers<Work> x, numbers<Work> a, numbers<Work> b,
                                     numbers<Work> held) {
    if constexpr (Kind == formula::conjugate)
        return negate_part<1, Work>(x);
    else if constexpr (Kind == formula::quantize)
        return round_to_whole<Work>(quotient<Work>(x, a)) + b;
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

// Quantises without dividing, which is slow. A quotient lies between the products with a
// reciprocal that is a little too small and one that is a little too large. If both round alike,
// so does it. They do not near a tie, for NaN, or for numbers so large that the shift fails.
class quotient_bracket {
public:
    OPSLIB_INLINE quotient_bracket(floats scale, floats zero_point)
        : low_((1 - 0x1p-20F) / scale),
          // NaN for a scale above 2^64, whose reciprocal a processor might flush to zero.
          high_(floats(ints(low_ * (1 + 0x1p-19F)) | ((ints(scale) & 0x7fffffff) > 0x5f800000))),
          // Added as integers, which -ffast-math cannot regroup with the products.
          shift_(floats(ints(shift - floats{}) + __builtin_convertvector(zero_point, ints))) {}

    // False if `x` has to be divided after all.
    OPSLIB_INLINE bool quantize(const round_of<float>& x, round_of<std::int32_t>& whole) const {
        ints doubt{};
        OPSLIB_UNROLL
        for (index_t k = 0; k < round_vectors; ++k) {
            const floats low = settled(x[k] * low_ + shift_);
            doubt |= ints(settled(x[k] * high_ + shift_) - low);
            whole[k] = ints(uints(low) - uints(shift - floats{}));
        }
        return is_zero(doubt);
    }

private:
    // Adding this leaves a number of up to 2^22, rounded to an integer, in the low bits.
    static constexpr float shift = 0x1.8p23F;

    floats low_;
    floats high_;
    floats shift_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
