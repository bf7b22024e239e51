// One round of a cast between floats of 8 and 16 bits, which needs no wider work type.
#pragma once

#include <opslib/cpu/convert/pass.hpp>
#include <opslib/cpu/convert/rounds.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

constexpr bool skips_work_type(const pass_rule& rule) {
    if (rule.kind != formula::cast) return false;
    if (rule.from == dtype::f16) return is_float8(rule.to);
    if (rule.to == dtype::f16) return is_float8(rule.from);
    return is_signed_float8(rule.from) && rule.to == dtype::bf16;
}

// Has what `row_pass` needs of a `converter`.
template <pass_rule Rule>
class float8_converter {
public:
    static constexpr index_t in_size = size_of(Rule.from);
    static constexpr index_t out_size = size_of(Rule.to);
    static constexpr index_t round = number_width;

    using loaded = const std::byte*;
    using finished = finished_round<round * out_size>;

    OPSLIB_INLINE float8_converter(const std::byte* a, index_t /*to_b*/)
        : narrow_(narrowing_at<Rule.to>(a)) {}

    OPSLIB_INLINE static void load(const std::byte* src, loaded& x) { x = src; }

    OPSLIB_INLINE void compute(loaded src, const std::byte* /*dst*/, finished& out) const {
        const auto first = load_numbers<ints>(src);
        if constexpr (out_size == 1)
            out[0] = narrow_.from_halves(first, load_numbers<ints>(src + number_width));
        else if constexpr (Rule.to == dtype::f16)
            to_halves<Rule.from>(octets(join_lanes<2>(first)), out[0], out[1]);
        else
            to_bfloat16s<Rule.from>(octets(join_lanes<2>(first)), out[0], out[1]);
    }

private:
    narrowing<Rule.to> narrow_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
