// The formulas of numeric/conversion.hpp, on a round.
#pragma once

#include <opslib/cpu/convert/rounds.hpp>
#include <opslib/numeric/conversion.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Only the formulas that can lead from `From` to `To` are compiled.
template <class From, class Work, class To>
OPSLIB_INLINE void apply_real(formula kind, round_of<Work>& x, const round_of<Work>& a,
                              const round_of<Work>& b, const std::byte* held) {
    if (integer_number<To> && kind == formula::quantize) {
        OPSLIB_UNROLL
        for (index_t k = 0; k < round_vectors; ++k) x[k] = round_to_whole<Work>(x[k] / a[k]) + b[k];
    } else if (integer_number<From> && kind == formula::dequantize) {
        OPSLIB_UNROLL
        for (index_t k = 0; k < round_vectors; ++k) x[k] = (x[k] - b[k]) * a[k];
    } else if (kind == formula::accumulate) {
        round_of<Work> y;
        load_round<To, Work>(held, y);
        OPSLIB_UNROLL
        for (index_t k = 0; k < round_vectors; ++k) x[k] = x[k] * a[k] + b[k] * y[k];
    } else {
        OPSLIB_UNROLL
        for (index_t k = 0; k < round_vectors; ++k) x[k] = x[k] * a[k] + b[k];
    }
}

// In each pair of elements, the one at `First` and the one at `Second`.
template <int First, int Second>
struct pair_pattern {
    static constexpr int at(int i, int) { return i - i % 2 + (i % 2 == 0 ? First : Second); }
};

// Negates the real parts for 0, and the imaginary parts for 1.
template <int Part, class Work>
OPSLIB_INLINE numbers<Work> negate_part(numbers<Work> x) {
    const numbers<Work> plus{}, minus = -plus;
    return numbers<Work>(ints(x) ^ ints(shuffle<sizeof(Work), zip_pattern<0>>(
                                       Part == 0 ? minus : plus, Part == 0 ? plus : minus)));
}

template <class Work>
OPSLIB_INLINE numbers<Work> complex_product(numbers<Work> x, numbers<Work> factor) {
    const auto real = shuffle<sizeof(Work), pair_pattern<0, 0>>(factor, factor);
    const auto imaginary = shuffle<sizeof(Work), pair_pattern<1, 1>>(factor, factor);
    return x * real +
           shuffle<sizeof(Work), pair_pattern<1, 0>>(x, x) * negate_part<0, Work>(imaginary);
}

// `To` is the type of an element's parts.
template <class Work, class To>
OPSLIB_INLINE void apply_complex(formula kind, round_of<Work>& x, const round_of<Work>& a,
                                 const round_of<Work>& b, const std::byte* held) {
    if (kind == formula::conjugate) {
        OPSLIB_UNROLL
        for (auto& parts : x) parts = negate_part<1, Work>(parts);
    } else if (kind == formula::accumulate) {
        round_of<Work> y;
        load_round<To, Work>(held, y);
        OPSLIB_UNROLL
        for (index_t k = 0; k < round_vectors; ++k)
            x[k] = complex_product<Work>(x[k], a[k]) + complex_product<Work>(y[k], b[k]);
    } else {
        OPSLIB_UNROLL
        for (index_t k = 0; k < round_vectors; ++k) x[k] = complex_product<Work>(x[k], a[k]) + b[k];
    }
}

}  // namespace opslib::detail::inline OPSLIB_ISA
