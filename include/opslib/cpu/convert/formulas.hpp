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

// Quantises to bytes without dividing, which is slow. A product with the reciprocal, in fixed point
// with 16 bits of fraction, is within `margin` of every quotient that does not saturate. So it
// rounds as that does, unless it is as near a tie. NaN looks like a tie too, and what overflows
// either does or saturates.
class fixed_point_quotient {
public:
    fixed_point_quotient() = default;
    OPSLIB_INLINE fixed_point_quotient(floats scale, floats zero_point)
        : factor_(infinity_as_nan(settled(0x1p16F / scale))),
          shift_(settled(zero_point * 0x1p16F + (0x1p15F + margin))) {}

    // Vector `k` goes by `quotients[k * Step]`. False if `x` has to be divided after all.
    template <index_t Step>
    OPSLIB_INLINE static bool quantize(const fixed_point_quotient* quotients,
                                       const round_of<float>& x, round_of<std::int32_t>& whole) {
        using halves = numbers<std::uint16_t>;
        batch_of<std::uint16_t> least;
        OPSLIB_UNROLL
        for (index_t k = 0; k < round_vectors; ++k) {
            const fixed_point_quotient& by = quotients[k * Step];
            const ints fixed = nearest_ints(x[k] * by.factor_ + by.shift_);
            const auto parts = to_batch<std::uint16_t>(halves(fixed));
            least = k == 0 ? parts : xsimd::min(least, parts);
            whole[k] = fixed >> 16;
        }
        const ints fractions = ints(from_batch(least)) & 0xffff;
        return !xsimd::any(to_batch<std::int32_t>(fractions) < batch_of<std::int32_t>(2 * margin));
    }

private:
    static constexpr int margin = 16;

    floats factor_;
    floats shift_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
